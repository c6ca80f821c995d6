"""Bringing a file's rows in through the write pipeline."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from anyascii import anyascii

from governance import clock, judges, limits
from governance.actions import sources, trust
from governance.actions.write import ImportedRow, Outcome, Result, write
from governance.errors import Invalid, NotFound
from governance.inputs import NAME_PATTERN
from governance.models import Source, Status
from governance.proofs.sealing import sha256
from governance.queries.actors import ADMINS, Actor
from governance.queries.sources import find as find_source
from governance.rules import names, text
from governance.transfer import files, formats, loader
from governance.transfer.preview import Preview
from governance.transfer.report import SAMPLE_SIZE, Report, RowResult, Sample, no_progress
from governance.transfer.rows import Draft, Extras, Row

_LIVING = (Status.ACTIVE, Status.PENDING)
_Judge = Callable[[list[ImportedRow]], list[Result]]


def import_file(
    given: Path | files.File,
    *,
    actor: Actor,
    name: str = "",
    dry_run: bool = False,
    day_first: bool | None = None,
    progress: Callable[[int, int], object] = no_progress,
) -> Report:
    """Import a file, a folder of Markdown, or an open binary file that can seek.

    A fault in one row costs that row, and is in the report. A fault in the whole file raises a
    `Problem` before anything is stored. `progress` is told the rows done and their total.
    """
    actor.require(ADMINS, "import")
    if not isinstance(given, Path):
        found = formats.of_file(given, None, name)
        return _run(found, given, actor, dry_run, day_first, progress)
    try:
        if given.is_dir():
            return _kept_row(formats.of_folder(given), actor, dry_run, day_first, progress)
        with given.open("rb") as file:
            if not file.seekable():
                raise Invalid(
                    "A pipe cannot be imported, since a file is read twice. Save it to a file first."
                )
            return _run(formats.of_file(file, given, given.name), file, actor, dry_run, day_first, progress)
    except OSError as error:
        raise Invalid(f"{error.filename or given}: {error.strerror}") from None


def _run(
    found: formats.Format | None,
    file: files.File,
    actor: Actor,
    dry_run: bool,
    day_first: bool | None,
    progress: Callable[[int, int], object],
) -> Report:
    if found is None:
        return loader.load(file, actor=actor, dry_run=dry_run, progress=progress)
    return _kept_row(found, actor, dry_run, day_first, progress)


def _kept_row(
    found: formats.Format,
    actor: Actor,
    dry_run: bool,
    day_first: bool | None,
    progress: Callable[[int, int], object],
) -> Report:
    extras = Extras(day_first)
    total = sum(1 for _ in found.read(extras))  # a first reading, so that a bad file stores nothing
    report = Report(found.name, found.unit, dry_run, extras.warnings)
    if not total:
        report.warnings.append("The file holds no memories.")
    writers, rows, done = _Writers(actor, f"import-{found.name}", dry_run), found.read(Extras(day_first)), 0
    progress(done, total)
    with _judging(actor, dry_run, total) as judge:
        while batch := list(islice(rows, limits.BATCH)):
            _write_batch(batch, writers, report, judge)
            progress(done := done + len(batch), total)
    if dry_run and total > limits.BATCH:
        report.warnings += _unforeseen(report, writers, actor)
    # Last, so that the record a file claims for a source does not weigh on the file's own rows.
    for source, (wins, losses) in extras.records.items():
        if not dry_run:
            trust.import_record(writers.named(source), wins, losses, actor=actor)
    return report


@contextmanager
def _judging(actor: Actor, dry_run: bool, total: int) -> Iterator[_Judge]:
    if dry_run and total > limits.BATCH:
        with closing(Preview(actor)) as preview:
            yield preview.judge
    else:
        yield partial(write, actor=actor, rehearse=dry_run)


def _unforeseen(report: Report, writers: "_Writers", actor: Actor) -> list[str]:
    """Where the import may differ from a dry run of several batches."""
    warnings = []
    room = min(
        (actor.policy.for_source(name).open_review_limit for name in writers.names), default=report.total
    )
    if report.counts.get("held", 0) > room:
        warnings.append(f"The import refuses rows that would take a source past {room} open reviews.")
    if judges.models():
        warnings.append(
            f"In a dry run the models compare rows only within each {limits.BATCH}. The import may hold more."
        )
    return warnings


def _write_batch(batch: list[Row], writers: "_Writers", report: Report, judge: _Judge) -> None:
    now = clock.now()
    imported_rows = [
        _as_imported_row(row.draft, writers.named(row.draft.source), now) for row in batch if row.draft
    ]
    judged = zip(imported_rows, judge(imported_rows), strict=True)
    for row in batch:
        if row.draft is None:
            verdict = RowResult("skipped" if row.skipped else "invalid", message=row.message)
        else:
            imported, result = next(judged)
            verdict = _verdict(result)
            if result.memory and len(report.samples) < SAMPLE_SIZE:
                fields = imported.fields | {"source": imported.source.name}
                report.samples.append(Sample(row.number, row.file, verdict, fields))
        report.add(row.number, verdict, row.file)


def _as_imported_row(draft: Draft, source: Source, now: datetime) -> ImportedRow:
    fields = {name: value for name, value in draft.fields.items() if value not in (None, [], {})}
    lapsed = draft.status in _LIVING and draft.expires_at is not None and draft.expires_at <= now
    status = Status.EXPIRED if lapsed else draft.status
    identity = _identity(draft, fields)
    return ImportedRow(
        fields, source, identity, status, draft.created_at, draft.expires_at, draft.pinned, draft.reason
    )


def _identity(draft: Draft, fields: dict[str, Any]) -> str:
    """The same for a row however its file was saved, and for living rows that are duplicates.

    So once such a memory is deleted here, no second import brings it back, by its own row or a twin's.
    """
    key = text.normalise(str(fields.get("key", "")))
    subjects = sorted(names.key(str(name)) for name in fields.get("subjects", ()))
    parts = [text.canonical(str(fields.get("text", ""))), key or subjects]
    if draft.status not in _LIVING:
        parts += [draft.status, draft.former_id]
    return sha256(json.dumps(parts).encode()).hex()


def _verdict(result: Result) -> RowResult:
    codes = tuple(dict.fromkeys(reason.code for reason in result.reasons))
    if result.problem:
        outcome: Any = "invalid" if result.problem.code == Invalid.code else "refused"
        return RowResult(outcome, codes=codes, message=result.problem.message)
    if result.memory is None:
        return RowResult("refused", codes=codes)
    if result.outcome == Outcome.DUPLICATE:
        return RowResult("duplicate", result.memory.status)
    return RowResult(
        "held" if result.outcome == Outcome.QUARANTINED else "imported", result.memory.status, codes
    )


class _Writers:
    """The sources that rows are credited to. A preview makes none: it uses stand-ins."""

    def __init__(self, actor: Actor, default: str, dry_run: bool) -> None:
        self._actor, self._default, self._dry_run = actor, default, dry_run
        self._found: dict[str, Source] = {}

    @property
    def names(self) -> list[str]:
        return list(self._found)

    def named(self, given: str | None) -> Source:
        name = _source_name(given) if given else self._default
        if name not in self._found:
            try:
                self._found[name] = find_source(name, actor=self._actor)
            except NotFound:
                stand_in = Source(id=-1 - len(self._found), tenant=self._actor.tenant, name=name)
                self._found[name] = stand_in if self._dry_run else sources.ensure(name, actor=self._actor)
        return self._found[name]


def _source_name(given: str) -> str:
    """A name that does not fit is respelled, with a suffix that keeps two such names apart."""
    if re.fullmatch(NAME_PATTERN, given):
        return given
    words = re.findall("[A-Za-z0-9]+", anyascii(given))
    return f"{'-'.join(words)[:55] or 'source'}-{sha256(given.encode()).hex()[:8]}"
