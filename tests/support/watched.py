"""The `memdocket` command with the fake judge. Each worker keeps a count of its cached signs in the home."""

import os
import sys
import threading
import time
from importlib.metadata import entry_points
from pathlib import Path

from governance import judges
from tests.support.judge import FakeJudge


def _report():
    home = Path(os.environ["MEMDOCKET_HOME"])
    while True:
        time.sleep(0.1)
        if kept := list(getattr(sys.modules.get("governance.queries.sign_cache"), "_kept", {}).values()):
            count = sum(len(each) for scope, _ in kept for each in scope.signs.values())
            (home / "signs.new").write_text(str(count))
            (home / "signs.new").replace(home / "signs")


def main():
    fake = FakeJudge()
    judges._start = lambda: judges.Setup(lambda urgent: fake)
    os.register_at_fork(after_in_child=lambda: threading.Thread(target=_report, daemon=True).start())
    sys.exit(entry_points(group="console_scripts")["memdocket"].load()())
