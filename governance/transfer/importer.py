"""Bringing a file's rows in through the write pipeline."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from governance import clock, inputs, judges, limits
from governance.actions import trust
from governance.actions.write import ImportedRow, Outcome, Result, write
from governance.errors import Invalid, NotFound
from governance.models import Status
from governance.proofs.sealing import sha256
from governance.queries import access, imported_rows, sources
from governance.queries.actors import ADMINS, Actor
from governance.rules import names, text
from governance.transfer import files, formats, loader
from governance.transfer.preview import Preview
from governance.transfer.report import SAMPLE_SIZE, Report, RowResult, Sample, no_progress
from governance.transfer.rows import Draft, Extras, Row
from governance.transfer.writers import Writers

BATCH_WITH_MODELS = 32  # a few seconds' work, which is all that a kill can cost
_LIVING = (Status.ACTIVE, Status.PENDING)
_Judge = Callable[[list[ImportedRow]], list[Result]]
_Progress = Callable[[int, int], object]
_UNSCOPED_HERE = (
    "An earlier import stored it without a scope, so every scope reads it. "
    "To move it, roll that import back and import again."
)


@dataclass(frozen=True)
class Options:
    """What the file does not say."""

    day_first: bool | None = None
    source: str | None = None  # whose memories the rows become
    scope: str | None = None  # for rows that have none
    shared: bool = False  # rows without a scope are meant for every scope


@dataclass
class Run:
    """How far an import of rows has come. It holds none of their text."""

    report: Report
    began: datetime  # what has expired decides the order of some files' rows, which must not shift
    expects_scopes: bool
    unreadable: int = 0  # rows of the whole file, by its first reading


def import_file(
    given: Path | files.File,
    *,
    actor: Actor,
    name: str = "",
    dry_run: bool = False,
    progress: _Progress = no_progress,
    **choices: Any,
) -> Report:
    """Import a file, a folder of Markdown, or an open binary file that can seek. `choices` are `Options`.

    A fault in one row costs that row, and is in the report. A fault in the whole file raises a
    `Problem` before anything is stored. `progress` is told the rows done and their total.
    """
    actor.require(ADMINS, "import")
    options = Options(**choices)

    def whole(found: formats.Format) -> Report:
        run = begin(found, options, actor=actor, dry_run=dry_run)
        advance(run, found, options, actor=actor, progress=progress)
        return run.report

    def of_file(file: files.File, path: Path | None) -> Report:
        if found := formats.of_file(file, path, path.name if path else name):
            return whole(found)
        return load(file, options, actor=actor, dry_run=dry_run, progress=progress)

    if not isinstance(given, Path):
        return of_file(given, None)
    try:
        if given.is_dir():
            return whole(formats.of_folder(given))
        with given.open("rb") as file:
            if not file.seekable():
                raise Invalid(
                    "A pipe cannot be imported, since a file is read twice. Save it to a file first."
                )
            return of_file(file, given)
    except OSError as error:
        raise Invalid(f"{error.filename or given}: {error.strerror}") from None


def load(
    file: files.File, options: Options, *, actor: Actor, dry_run: bool, progress: _Progress = no_progress
) -> Report:
    if options.source or options.scope:
        raise Invalid("A Memdocket export keeps its own sources and scopes. Give neither.")
    return loader.load(file, actor=actor, dry_run=dry_run, progress=progress)


def begin(found: formats.Format, options: Options, *, actor: Actor, dry_run: bool) -> Run:
    """A first reading, so that a bad file stores nothing."""
    if options.scope and options.shared:
        raise Invalid("shared: rows without a scope go into the given scope, or are shared, but not both.")
    extras = Extras(clock.now(), options.day_first)
    run = Run(Report(found.name, found.unit, dry_run, extras.warnings), extras.now, expects_scopes=False)
    for row in found.read(extras):
        run.report.left += 1
        run.unreadable += not (row.draft or row.skipped)
        run.expects_scopes |= bool(row.draft and row.draft.fields.get("scope"))
    if not run.report.left:
        extras.warnings.append("The file holds no memories.")
    if options.source:
        try:
            source = sources.find(inputs.checked_name("source", options.source), actor=actor)
        except NotFound:
            extras.warnings.append(
                f"The source {options.source} is new. An agent owns these rows if its token has that name."
            )
        else:
            run.expects_scopes |= imported_rows.writes_in_scopes(source)
    return run


def batch_size() -> int:
    return min(BATCH_WITH_MODELS, limits.BATCH) if judges.models() else limits.BATCH


def advance(
    run: Run,
    found: formats.Format,
    options: Options,
    *,
    actor: Actor,
    seconds: float | None = None,
    progress: _Progress = no_progress,
) -> None:
    """Go on to the end. With `seconds`, start no batch after them; a dry run then makes just one."""
    report, extras = run.report, Extras(run.began, options.day_first)
    total, dry_run = report.total + report.left, report.dry_run
    writers = Writers(actor, f"import-{found.name}", dry_run)
    is_long_preview = dry_run and seconds is None and total > limits.BATCH
    size = limits.BATCH if dry_run and seconds is None else batch_size()
    rows, started = islice(found.read(extras), report.total, None), None
    progress(report.total, total)
    with _judging(actor, dry_run, is_long_preview) as judge:
        while batch := list(islice(rows, size)):
            started = started or time.monotonic()  # finding the place again is not counted
            _write_batch(batch, run, options, writers, judge, actor)
            report.left -= len(batch)
            progress(report.total, total)
            if report.left and seconds is not None and (dry_run or time.monotonic() - started >= seconds):
                return
    if is_long_preview:
        report.warnings += _unforeseen(report, writers, actor)
    # Last, so that the record a file claims for a source does not weigh on the file's own rows.
    if not (dry_run or options.source):
        for source, (wins, losses) in extras.records.items():
            trust.import_record(writers.named(source), wins, losses, actor=actor)


@contextmanager
def _judging(actor: Actor, dry_run: bool, is_long_preview: bool) -> Iterator[_Judge]:
    if is_long_preview:
        with closing(Preview(actor)) as preview:
            yield preview.judge
    else:
        yield partial(write, actor=actor, rehearse=dry_run)


def _unforeseen(report: Report, writers: Writers, actor: Actor) -> list[str]:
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


def _write_batch(
    batch: list[Row], run: Run, options: Options, writers: Writers, judge: _Judge, actor: Actor
) -> None:
    report, now = run.report, clock.now()
    drafts = {at: row.draft for at, row in enumerate(batch) if row.draft}
    rows = {at: _as_imported_row(draft, run, options, writers, now) for at, draft in drafts.items()}
    moved = {
        rows[at].import_id
        for at, draft in drafts.items()
        if draft.was_unscoped or rows[at].fields.get("scope") != draft.fields.get("scope")
    }
    audiences = {
        access.audience_to_write(actor, row.fields.get("audience", "tenant"), row.source.name)
        for row in rows.values()
    }
    unscoped = imported_rows.stored_without_scope(moved, audiences, actor=actor)
    settled = {at: unscoped[row.import_id] for at, row in rows.items() if row.import_id in unscoped}
    asked = {at: row for at, row in rows.items() if at not in settled or not row.fields.get("scope")}
    results = dict(zip(asked, judge(list(asked.values())), strict=True))
    for at, row in enumerate(batch):
        if at in results:
            verdict = _verdict(results[at])
            if results[at].memory and len(report.samples) < SAMPLE_SIZE:
                report.samples.append(Sample(row.number, row.file, verdict, _as_read(rows[at])))
        elif at in settled:
            verdict = _unscoped_verdict(settled[at])
        else:
            verdict = RowResult("skipped" if row.skipped else "invalid", message=row.message)
        report.add(row.number, verdict, row.file)


def _as_imported_row(
    draft: Draft, run: Run, options: Options, writers: Writers, now: datetime
) -> ImportedRow:
    fields = {name: value for name, value in draft.fields.items() if value not in (None, [], {})}
    if options.scope and not fields.get("shared"):
        fields.setdefault("scope", options.scope)
    lapsed = draft.status in _LIVING and draft.expires_at is not None and draft.expires_at <= now
    return ImportedRow(
        fields,
        writers.named(options.source or draft.source),
        _identity(draft, fields | draft.known_as),
        Status.EXPIRED if lapsed else Status.SUPERSEDED if draft.shadowed else draft.status,
        draft.created_at,
        draft.expires_at,
        draft.pinned,
        draft.reason,
        expects_scope=run.expects_scopes and not options.shared,
        one_of_several="key" in draft.known_as,
    )


def _as_read(row: ImportedRow) -> dict[str, Any]:
    past = {name: getattr(row, name) for name in ("created_at", "expires_at", "pinned", "reason")}
    return row.fields | {name: value for name, value in past.items() if value} | {"source": row.source.name}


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


def _unscoped_verdict(status: str) -> RowResult:
    if status == Status.ERASED:
        return RowResult("refused", codes=("previously_erased",))
    return RowResult("duplicate", status, message=_UNSCOPED_HERE if status in _LIVING else "")
