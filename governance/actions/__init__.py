"""The only writers. Each takes its actor by keyword and leaves an event."""
