"""The pages of rules and spot checks."""
