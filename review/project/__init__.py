"""Settings, URLs, WSGI and the command line's entry point."""
