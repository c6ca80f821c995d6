"""What is true, and who decides."""
