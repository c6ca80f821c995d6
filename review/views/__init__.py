"""Signing in, the queue, and memories."""
