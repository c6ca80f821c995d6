"""`memdocket witness`: hold an installation to what it signed before. It needs no home and no database."""

import argparse
import base64
import codecs
import fcntl
import json
import secrets
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from enum import IntEnum
from pathlib import Path
from typing import Literal

import httpx
from pydantic import Base64Bytes, BaseModel, ValidationError

from governance import home
from governance.proofs import merkle, notes, statements
from governance.proofs.statements import Log, Statement

_SECONDS = 120
_LARGEST_ANSWER = 64 * 2**20


class Exit(IntEnum):
    CONSISTENT = 0
    CANNOT_RUN = 2  # as argparse's
    UNREACHED = 3
    INCONSISTENT = 4
    UNTRUSTED = 5


class Failure(Exception):
    def __init__(self, status: Exit, message: str) -> None:
        super().__init__(message)
        self.status = status


class Answer(BaseModel):
    statement: str
    proofs: dict[str, list[Base64Bytes]]
    handovers: list[str]


class Alarm(BaseModel):
    findings: list[str]
    statement: str  # that raised it
    evidence: Path


class State(BaseModel):
    version: Literal[1] = 1
    given_key: str
    trusted_key: str  # where the handovers have led from the given one
    last: str | None = None
    alarm: Alarm | None = None


def main(arguments: list[str]) -> Exit:
    parser = argparse.ArgumentParser(
        prog="memdocket witness",
        description="Check that every tenant's ledger extends what this witness last saw.",
        epilog="Exit status: 0 consistent, 2 cannot run, 3 no answer, 4 fork or rewind, 5 wrong signature.",
    )
    parser.add_argument("url", metavar="URL", help="the server's address")
    parser.add_argument("--public-key", required=True, type=Path, metavar="FILE", help="from /api/v1/keys")
    parser.add_argument(
        "--state", type=Path, metavar="FILE", help="(default: beside the key, KEY.witness.json)"
    )
    parser.add_argument(
        "--accept",
        action="store_true",
        help="go on from the fork or rewind last reported, as after a restore",
    )
    options = parser.parse_args(arguments)
    file = options.state or options.public_key.with_name(f"{options.public_key.name}.witness.json")
    try:
        key = _key_in(options.public_key)
        with file.with_name(f"{file.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # or a slow run could put an older statement over a newer
            print(_look(options.url, _state_in(file, key), file, options.accept))
    except Failure as failure:
        print(f"{parser.prog}: {failure}", file=sys.stderr)
        return failure.status
    except OSError as error:
        print(f"{parser.prog}: {error.filename or file}: {error.strerror}", file=sys.stderr)
        return Exit.CANNOT_RUN
    return Exit.CONSISTENT


def _look(url: str, state: State, file: Path, accept: bool) -> str:
    if state.alarm and not accept:  # it stands even if the server has gone back to the old history
        raise _raised(state.alarm)
    if state.alarm:
        state.last, state.alarm = state.alarm.statement, None
    nonce = secrets.token_hex(16)
    answer = _ask(url, nonce, state.last)
    key, now = _opened(answer, state.trusted_key, nonce)
    before = Statement.parse(state.last).logs if state.last else {}
    findings = [
        f"Log {name}: {found}"
        for name in sorted(before.keys() | now.logs.keys())
        if (found := _finding(name, before.get(name), now, answer.proofs.get(name, [])))
    ]
    if findings:
        evidence = _keep_evidence(file, url, state, answer, findings)
        state.alarm = Alarm(findings=findings, statement=answer.statement, evidence=evidence)
        _save(file, state)
        raise _raised(state.alarm)
    lines = [f"The signing key was handed over to {key}."] if key != state.trusted_key else []
    verdict = "Consistent with the last look." if state.last else f"First look, kept in {file}."
    state.last, state.trusted_key = answer.statement, key
    _save(file, state)
    events = sum(log.size for log in now.logs.values() if log)
    return "\n".join([*lines, f"{verdict} Logs {len(now.logs)}, events {events}."])


def _finding(name: str, old: Log | None, now: Statement, proof: list[bytes]) -> str | None:
    if name not in now.logs:
        return f"rewind. It had {old.size} events, and is gone." if old else None
    if (new := now.logs[name]) is None:
        return "fork or rewind. The server says that it no longer matches what was signed."
    if old is None:
        return None
    restarted = " It has a new origin, as after a restore." if new.origin != old.origin else ""
    if new.size < old.size:
        return f"rewind. It had {old.size} events, and now has {new.size}.{restarted}"
    if not merkle.verify_consistency(old.size, new.size, proof, old.root, new.root):
        return f"fork. Its first {old.size} events are not shown to be the ones seen before.{restarted}"
    return None


def _raised(alarm: Alarm) -> Failure:
    advice = f"The evidence is in {alarm.evidence}. Once it is explained, go on with --accept."
    return Failure(Exit.INCONSISTENT, "\n".join([*alarm.findings, advice]))


def _opened(answer: Answer, trusted: str, nonce: str) -> tuple[str, Statement]:
    try:
        key = statements.latest_key(base64.b64decode(trusted), answer.handovers)
        statement = Statement.parse(notes.open_note(answer.statement, key))
    except notes.BadNote as error:
        raise Failure(
            Exit.UNTRUSTED,
            f"The answer is not signed by the key {trusted}, or by one that it handed over to. {error}",
        ) from None
    if statement.nonce != nonce:
        raise Failure(Exit.UNTRUSTED, "The answer was signed for another look, and is being replayed.")
    return base64.b64encode(key).decode(), statement


def _ask(url: str, nonce: str, last: str | None) -> Answer:
    token = home.setting("MEMDOCKET_WITNESS_TOKEN")
    address = url.rstrip("/").removesuffix("/api/v1") + "/api/witness"
    body, deadline = bytearray(), time.monotonic() + _SECONDS
    try:
        with httpx.stream(
            "POST",
            address,
            json={"nonce": nonce, "last": last},
            headers={b"Authorization": f"Bearer {token}".encode()} if token else None,
            timeout=_SECONDS,
        ) as reply:
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > _LARGEST_ANSWER or time.monotonic() > deadline:
                    raise Failure(Exit.UNREACHED, "Could not reach the ledger: the answer does not end.")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        raise Failure(Exit.CANNOT_RUN, "URL must look like https://memdocket.example.com.") from None
    except httpx.LocalProtocolError:  # its message would repeat the header
        raise Failure(Exit.CANNOT_RUN, "MEMDOCKET_WITNESS_TOKEN must be one line of text.") from None
    except httpx.HTTPError as error:
        raise Failure(
            Exit.UNREACHED, f"Could not reach the server: {str(error) or type(error).__name__}"
        ) from None
    with suppress(ValidationError):
        return Answer.model_validate_json(body)
    hint = " Set MEMDOCKET_WITNESS_TOKEN as the server has it." if reply.status_code == 401 else ""
    raise Failure(
        Exit.UNREACHED,
        f"Could not reach the ledger: the answer (HTTP {reply.status_code}) is no statement.{hint}",
    )


def _key_in(file: Path) -> str:
    """A bare key, a verifier key, or the whole reply of /api/v1/keys."""
    raw = file.read_bytes()
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = raw.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    with suppress(ValueError, LookupError, TypeError):
        text = str(json.loads(text)["keys"][0]["public_key"])
    try:
        return base64.b64encode(notes.public_key_from(text.strip().strip('"'))).decode()
    except notes.BadNote as error:
        raise Failure(Exit.CANNOT_RUN, f"{file}: {error}") from None


def _state_in(file: Path, key: str) -> State:
    try:
        state = State.model_validate_json(file.read_bytes())
        if state.last:
            Statement.parse(state.last)
    except FileNotFoundError:
        return State(given_key=key, trusted_key=key)
    except ValueError:
        raise Failure(
            Exit.CANNOT_RUN,
            f"{file} is damaged, or no witness's state. Put it back, or move it to start anew.",
        ) from None
    if state.given_key != key:  # the operator's choice. The logs must still extend what was seen
        state.given_key = state.trusted_key = key
    return state


def _save(file: Path, state: State) -> None:
    home.write_private(file, state.model_dump_json(indent=2) + "\n")


def _keep_evidence(file: Path, url: str, state: State, answer: Answer, findings: list[str]) -> Path:
    """Both statements are signed, so a stranger can check them with the public key."""
    now = datetime.now(UTC)
    path = file.resolve().with_name(f"{file.stem}.evidence-{now:%Y%m%dT%H%M%S.%fZ}.json")
    evidence = {
        "version": 1,
        "at": now.isoformat(),
        "server": str(httpx.URL(url).copy_with(userinfo=b"")),
        "public_key": state.trusted_key,
        "findings": findings,
        "before": state.last,
        "after": answer.model_dump(mode="json"),
    }
    home.write_private(path, json.dumps(evidence, indent=2, ensure_ascii=False) + "\n")
    return path
