"""Rules made from decisions, and spot checks of what was settled without a person."""
