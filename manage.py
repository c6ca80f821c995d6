#!/usr/bin/env python
"""The same as the `memdocket` command."""

from review.project.cli import main

if __name__ == "__main__":
    main()
