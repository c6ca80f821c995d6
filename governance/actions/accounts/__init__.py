"""A console user's own account: second factors, the identity provider, and sessions."""
