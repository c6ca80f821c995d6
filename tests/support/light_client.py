"""The client as its own wheel ships it, for programs that say `import memdocket`."""

import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

SOURCE = Path(__file__).parents[2] / "governance" / "clients"


def wheel_of(project, folder):
    [wheel] = WheelBuilder(str(project)).build(directory=str(folder), versions=["standard"])
    return zipfile.ZipFile(wheel)


def unpacked(folder):
    """A folder for PYTHONPATH."""
    with wheel_of(SOURCE, folder) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"
