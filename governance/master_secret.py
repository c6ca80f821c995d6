"""Where the master secret comes from: the home, a variable, a file or a command."""

import base64
import os
import re
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from governance import home
from governance.errors import Invalid, Unavailable
from governance.proofs import sealing

VARIABLE = "MEMDOCKET_MASTER_SECRET"
NEW_VARIABLE = "MEMDOCKET_NEW_MASTER_SECRET"
FILE_NAME = "master.secret"
COMMAND_SECONDS = 30
_FORMS = ("", "_FILE", "_COMMAND")
_SHORTEST = 32
_MAY_BE_A_SECRET = re.compile(r"[A-Za-z0-9+/=]{40,}")


@dataclass(frozen=True, repr=False)
class Secret:
    raw: bytes
    in_home: bool  # any other is never written to a disk

    @cached_property
    def check(self) -> str:
        """Tells secrets apart, and gives none away."""
        return sealing.derive(self.raw, "check").hex()

    def save(self, path: Path) -> None:
        assert self.in_home
        home.write_private(path, base64.b64encode(self.raw).decode() + "\n")


_in_use: Secret | None = None


def file() -> Path:
    return home.folder() / FILE_NAME


def new_file() -> Path:
    """Holds the new secret during a rotation, from before the keyring's commit until after it."""
    return home.folder() / f"{FILE_NAME}.new"


def set_by(variable: str) -> str | None:
    """Which of the variable's three forms is set."""
    names = [variable + form for form in _FORMS if os.environ.get(variable + form)]
    if names[1:] and names[-1].endswith("_COMMAND"):
        raise Invalid(f"{names[0]} and {names[-1]} are both set. Keep one.")
    return names[-1] if names else None


def exists() -> bool:
    return bool(set_by(VARIABLE) or set_by(NEW_VARIABLE)) or file().exists()


def generate() -> Secret:
    return Secret(os.urandom(_SHORTEST), in_home=True)


def configured() -> Secret:
    return from_variable(VARIABLE) or from_file(file())


def in_use() -> Secret:
    return _in_use or configured()


def use(secret: Secret) -> None:
    global _in_use
    _in_use = secret


def session_key() -> str:
    """Unlike `home.derived_key` it changes with the secret: a rotation ends sessions and password links."""
    return sealing.derive(in_use().raw, "django").hex()


def find(check: str) -> Secret:
    """The secret that a keyring was sealed with, in use from now on. A rotation leaves two to try."""
    if _in_use and _in_use.check == check:
        return _in_use
    # The new file first: it may be renamed at any moment.
    sources: list[Callable[[], Secret | None]] = [
        lambda: _if_there(new_file()),
        lambda: from_variable(VARIABLE) or _if_there(file()),
        lambda: from_variable(NEW_VARIABLE),
    ]
    failure = None
    for source in sources:
        try:
            if (secret := source()) and secret.check == check:
                use(secret)
                return secret
        except Unavailable as error:
            failure = failure or error
    raise failure or Unavailable(
        "The master secret is not the one that the keys were sealed with. "
        "After a rotation the keyring needs the new one, and an older copy of the keyring the old one.",
        code="wrong_secret",
    )


def settle(secret: Secret) -> None:
    """Once the keyring has taken the new file's secret, that file replaces the old."""
    if (waiting := _if_there(new_file())) and waiting.check == secret.check:
        new_file().replace(file())
        home.sync_folder(home.folder())


def from_file(path: Path) -> Secret:
    return Secret(_decoded(path.read_bytes(), str(path)), in_home=True)


def _if_there(path: Path) -> Secret | None:
    with suppress(FileNotFoundError):
        return from_file(path)
    return None


def from_variable(variable: str) -> Secret | None:
    if not (name := set_by(variable)):
        return None
    value = os.environ[name]
    if name.endswith("_COMMAND"):
        written = _output_of(value, name)
    elif name.endswith("_FILE"):
        try:
            written = Path(value).read_bytes()
        except OSError as error:
            raise Unavailable(f"{name}: {value}: {error.strerror}", code="missing_secret") from None
    else:
        written = os.fsencode(value)
    return Secret(_decoded(written, name), in_home=False)


def _decoded(written: bytes, source: str) -> bytes:
    with suppress(ValueError):
        raw = base64.b64decode("".join(written.decode("utf-8-sig").split()), validate=True)
        if len(raw) >= _SHORTEST:
            return raw
    raise Unavailable(
        f"{source}: The master secret must be at least {_SHORTEST} bytes in base64, with nothing around it.",
        code="bad_secret",
    )


def _output_of(command: str, name: str) -> bytes:
    """No message repeats the command or its output, as either may hold a credential."""
    with subprocess.Popen(  # noqa: S602  # the operator's own command, which may be a pipeline
        command,
        shell=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={key: value for key, value in os.environ.items() if key not in (VARIABLE, NEW_VARIABLE)},
        start_new_session=True,  # so that the time limit ends its children too
    ) as process:
        try:
            output, complaint = process.communicate(timeout=COMMAND_SECONDS)
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(error, subprocess.TimeoutExpired):
                raise
            raise Unavailable(
                f"{name} did not finish in {COMMAND_SECONDS} seconds.", code="missing_secret"
            ) from None
    if process.returncode or not output.strip():
        said = _MAY_BE_A_SECRET.sub("[hidden]", " ".join(complaint.decode(errors="replace").split()))
        fault = f"ended with status {process.returncode}" if process.returncode else "printed no secret"
        raise Unavailable(f"{name} {fault}. {said[-500:]}".strip(), code="missing_secret")
    return output
