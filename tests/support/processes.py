"""Finding an installation's processes."""

from contextlib import suppress
from pathlib import Path


def model_processes(installation):
    """Their ids. One runs in its installation's home."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_ours = (folder / "cwd").readlink() == installation.home.resolve()
            if is_ours and b"governance.judges.server" in (folder / "cmdline").read_bytes():
                found.append(int(folder.name))
    return found
