"""Reaching the model process, and starting it when nobody has."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.metadata import version
from multiprocessing.connection import Client, Connection
from typing import Any

from governance import home
from governance.judges import choice
from governance.judges.base import TooSlow, unavailable
from governance.proofs.sealing import sha256

_PROTOCOL = 2  # raise it when a task or its answer changes: the process may outlive an upgrade
_GREETING_SECONDS = 10
_LONGEST_ADDRESS = 100  # bytes; a socket's path is limited to little more
_ENDED = "the model process ended. It starts again with the next request."
_WITHHELD = ("MEMDOCKET_", "DATABASE_URL")  # the model process needs no secret
_SETTINGS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
    # Even a brief spin, which is quicker on an idle host, is slower once a web worker has a core.
    "OMP_WAIT_POLICY": "PASSIVE",
    # PyTorch keeps compiled products for each length of text: 700 MB at its own limit of 1,024.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "32",
    "LRU_CACHE_CAPACITY": "32",
}


class ModelProcess:
    def __init__(self) -> None:
        self._choices = json.dumps([choice.chosen(each) for each in choice.PINNED])
        # Another release, or other models, get a process of their own.
        served = f"{version('memdocket')} {_PROTOCOL} {self._choices}"
        self._name = f"models-{sha256(served.encode()).hex()[:8]}.sock"
        # An idle connection keeps the process alive for as long as this one, or a fork of it, lives.
        self._anchor: Connection | None = None
        self.description: dict[str, Any] = {}
        self._attach()

    def ask(self, task: str, items: list[list[str]], *, urgent: bool, seconds: float) -> list[Any]:
        if not items:
            return []
        try:
            with self._connect() as connection:
                connection.send_bytes(json.dumps({"task": task, "items": items, "urgent": urgent}).encode())
                if not connection.poll(seconds):
                    raise TooSlow("The models did not answer in time.", retry_after=5)
                reply = json.loads(connection.recv_bytes())
        except (EOFError, OSError) as error:
            raise unavailable(_ENDED) from error
        if reply["failure"]:
            raise unavailable(f"a model failed with {reply['failure']}.")
        answers: list[Any] = reply["answers"]
        return answers

    def ping(self) -> None:
        """Starts it again if it has ended."""
        try:
            self._connect().close()
        except (EOFError, OSError) as error:
            raise unavailable(_ENDED) from error

    def _connect(self) -> Connection:
        with suppress(EOFError, FileNotFoundError, ConnectionError):
            return self._dial()
        self._attach()
        return self._dial()

    def _attach(self) -> None:
        with home.lock("models"):
            try:
                self._anchor = self._dial()
            except (EOFError, FileNotFoundError, ConnectionError):
                self._start()
                self._anchor = self._dial()

    def _dial(self) -> Connection:
        folder = os.open(home.folder(), os.O_RDONLY)
        try:
            address = str(home.folder() / self._name)
            too_long = len(os.fsencode(address)) > _LONGEST_ADDRESS
            connection = Client(f"/proc/self/fd/{folder}/{self._name}" if too_long else address, "AF_UNIX")
        finally:
            os.close(folder)
        if not connection.poll(_GREETING_SECONDS):
            raise TooSlow("The model process does not answer.", retry_after=5)
        self.description = json.loads(connection.recv_bytes())
        return connection

    def _start(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)}
        process = subprocess.Popen(  # noqa: S603
            [sys.executable, "-P", "-m", "governance.judges.server", self._name, self._choices],
            cwd=home.folder(),
            env=_SETTINGS | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()
        assert process.stdout is not None
        with process.stdout as report:
            if (line := report.readline()) != "\n":
                raise unavailable(line.strip() or "the model process ended as it started. Is memory short?")
