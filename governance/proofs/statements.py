"""What an installation signs for a witness: all of its logs at one moment, and each change of signing key.

Neither text can be read as a checkpoint or a certificate, so a caller's nonce gets nothing else signed.
"""

import base64
import re
from dataclasses import dataclass
from typing import Self

from governance.proofs import notes
from governance.proofs.sealing import sha256

NONCE = "[0-9a-f]{32}"
_TITLE = "memdocket witness statement 1"
_HANDOVER = "memdocket key handover 1\nto "
_HEAD = re.compile(rf"{_TITLE}\nnonce ({NONCE})\nsince (\S+)\n(.*)", re.DOTALL)
_LOG = re.compile(r"([0-9a-f]{16}) (?:damaged|([0-9a-f]{16}) ([1-9][0-9]{0,18}) ([A-Za-z0-9+/]{43}=))")


@dataclass(frozen=True)
class Log:
    origin: str  # its alias
    size: int
    root: bytes


@dataclass(frozen=True)
class Statement:
    nonce: str
    since: str  # when this witness first looked. Each statement takes it from the one before
    logs: dict[str, Log | None]  # by the tenant's alias; None for one that the server refuses to sign

    @property
    def text(self) -> str:
        lines = [
            f"{name} {log.origin} {log.size} {base64.b64encode(log.root).decode()}"
            if log
            else f"{name} damaged"
            for name, log in self.logs.items()
        ]
        return "\n".join([_TITLE, f"nonce {self.nonce}", f"since {self.since}", *lines, ""])

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a statement's text or its whole note. This checks no signature: `notes.open_note` does."""
        if not (head := _HEAD.fullmatch(text.partition("\n\n")[0])):
            raise notes.BadNote("It is no statement for a witness.")
        logs: dict[str, Log | None] = {}
        for line in head[3].splitlines():
            if not (found := _LOG.fullmatch(line)) or found[1] in logs:
                raise notes.BadNote("A statement has one line for each log.")
            logs[found[1]] = Log(found[2], int(found[3]), base64.b64decode(found[4])) if found[2] else None
        return cls(head[1], head[2], logs)


def alias(name: str) -> str:
    """Of a tenant's id or an origin. Both hold 64 random bits, so an alias confirms no guess at a name."""
    return sha256(f"witness/{name}".encode()).hex()[:16]


def handover(successor: bytes) -> str:
    """The text that a retired key signs."""
    return f"{_HANDOVER}{base64.b64encode(successor).decode()}\n"


def latest_key(trusted: bytes, handovers: list[str]) -> bytes:
    """Where the handovers, oldest first, lead from a trusted key."""
    for note in handovers:
        try:
            text = notes.open_note(note, trusted)
        except notes.BadNote:
            continue  # from before the trusted key, or nobody's
        if text.startswith(_HANDOVER):
            trusted = notes.public_key_from(text.removeprefix(_HANDOVER))
    return trusted
