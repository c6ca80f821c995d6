"""Pure rules: typed values in, a verdict out. No Django and no I/O."""
