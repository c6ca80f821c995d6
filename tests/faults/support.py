"""How hard to try, and a view of the processes that a test has started."""

import os
from pathlib import Path

LONG = os.environ.get("FAULTS") == "long"
SEED = int(os.environ.get("FAULTS_SEED") or 1)


def processes(installation):
    """The server and its children."""
    found = [installation.process.pid]
    for parent in found:
        for children in Path(f"/proc/{parent}/task").glob("*/children"):
            found += map(int, children.read_text().split())
    return found
