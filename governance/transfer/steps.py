"""An upload's import, in requests of a few seconds each.

The server keeps nothing between them. The browser sends the file again with a signed bookmark, which says
how far the import has come, and fits only that file with those options.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.core import signing

from governance.errors import Conflict
from governance.queries.actors import ADMINS, Actor
from governance.transfer import files, formats, importer
from governance.transfer.importer import Options, Run
from governance.transfer.report import Report

SECONDS = 5.0
_CHANGED = "The file or the options have changed since the preview. Choose the file again."


@dataclass(frozen=True)
class Step:
    report: Report  # of all steps so far
    bookmark: str  # for the next; a preview's starts the import


def preview(file: files.File, name: str, options: Options, *, actor: Actor) -> Step:
    """The whole file is read, and its first batch is judged."""
    actor.require(ADMINS, "import")
    if found := formats.of_file(file, None, name):
        run = importer.begin(found, options, actor=actor, dry_run=True)
        importer.advance(run, found, options, actor=actor, seconds=0)
        report = run.report
        if report.left and run.unreadable:
            report.warnings.append(f"Rows of the whole file that cannot be read: {run.unreadable}.")
    else:
        report = importer.load(file, options, actor=actor, dry_run=True)
    return Step(report, signing.dumps(None, salt=_salt(file, options, actor)))


def carry_on(file: files.File, name: str, options: Options, bookmark: str, *, actor: Actor) -> Step:
    actor.require(ADMINS, "import")
    salt = _salt(file, options, actor)
    try:
        state = signing.loads(bookmark, salt=salt)
    except signing.BadSignature:
        raise Conflict(_CHANGED, code="file_changed") from None
    if not (found := formats.of_file(file, None, name)):
        return Step(importer.load(file, options, actor=actor, dry_run=False), "")
    if state:
        run = Run(Report.unpacked(state[0]), datetime.fromisoformat(state[1]), state[2])
    else:
        run = importer.begin(found, options, actor=actor, dry_run=False)
    importer.advance(run, found, options, actor=actor, seconds=SECONDS if state else 0)
    state = [run.report.packed(), run.began.isoformat(), run.expects_scopes]
    return Step(run.report, signing.dumps(state, salt=salt, compress=True) if run.report.left else "")


def _salt(file: files.File, options: Options, actor: Actor) -> str:
    file.seek(0)
    return f"import {actor.tenant.uid} {hashlib.sha256(file.read()).hexdigest()} {options!r}"
