"""An installation driven from outside, through the real command and a real server."""

import atexit
import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx

from tests.support.api import Api
from tests.support.ports import free_port

COMMAND = Path(sys.executable).with_name("memdocket")
_STORAGE = ("DATABASE_URL", "MEMDOCKET_KEYRING_URL", "MEMDOCKET_MASTER_SECRET")


class Installation:
    def __init__(self, home, command=COMMAND, **environment):
        self.home, self.command = Path(home), command
        self.log = self.home.with_name(f"{self.home.name}.log")
        inherited = {name: value for name, value in os.environ.items() if name not in _STORAGE}
        self.environment = inherited | {"MEMDOCKET_HOME": str(home)} | environment
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def run(self, *arguments, check=True, stdin=""):
        command = [self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.home.parent, input=stdin, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def client(self, source, *options, role="agent", burst_limit=0):
        made = self.run("token", "create", source, "--role", role, "--burst-limit", burst_limit, *options)
        return Api(made.stdout.strip(), self.url)

    def start(self, *options, prefix=()):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*prefix, self.command, "serve", "--port", str(self.port), *options],
                env=self.environment,
                cwd=self.home.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        atexit.register(self.kill)  # in a session of its own, it gets no signal that is meant for the tests
        deadline = time.monotonic() + 180
        with httpx.Client(verify=False, trust_env=False) as http:
            while self.process.poll() is None and time.monotonic() < deadline:
                with contextlib.suppress(httpx.TransportError):
                    if http.get(f"{self.url}/healthz").is_success:
                        return self
                time.sleep(0.1)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
            atexit.unregister(self.kill)

    def files_holding(self, text):
        files = [file for file in [*self.home.rglob("*"), self.log] if file.is_file()]
        return [file.name for file in files if text.lower().encode() in file.read_bytes().lower()]
