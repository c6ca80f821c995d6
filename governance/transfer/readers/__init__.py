"""One small reader per format. Each turns a file into numbered rows, and stores nothing."""
