"""Peak memory of import, export and load at two sizes, given in rows as arguments."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.installation import Installation


def peak_mib(installation, *arguments):
    command = [installation.command, *map(str, arguments)]
    process = subprocess.Popen(command, env=installation.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_maxrss / 1024


def write_rows(path, count):
    """A row at a time, since a child's peak starts from its parent's."""
    with path.open("w") as file:
        for n in range(count):
            row = {"id": n, "memory": f"Order {n} ships by rail.", "user_id": f"customer-{n // 5}"}
            file.write(("," if n else "[") + json.dumps(row))
        file.write("]")


def measure(count):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        first, second = Installation(folder / "first"), Installation(folder / "second")
        write_rows(folder / "mem0.json", count)
        return {
            "import": peak_mib(first, "import", folder / "mem0.json"),
            "export": peak_mib(first, "export", folder / "out.jsonl"),
            "load": peak_mib(second, "import", folder / "out.jsonl"),
        }


if __name__ == "__main__":
    small, large = (measure(int(count)) for count in sys.argv[1:3])
    for step, peak in small.items():
        print(f"{step}: {peak:.0f} MiB, then {large[step]:.0f} MiB: {large[step] / peak:.2f} times")
