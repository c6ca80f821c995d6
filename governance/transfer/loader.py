"""Reading Memdocket's own export: once to see that it is whole, and once to load it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import pydantic
from django.db import DataError, IntegrityError

from governance import inputs
from governance.actions import load as loads
from governance.errors import Invalid
from governance.proofs import notes
from governance.queries import export_rows
from governance.queries.actors import Actor
from governance.rules.policy import Policy, Settings
from governance.transfer import archive, files
from governance.transfer.exporter import WHOLE
from governance.transfer.report import SAMPLE_SIZE, Report, RowResult, Sample

_PER_FLUSH = 1000
_FRAME = ("header", "end")


def load(file: files.File, *, actor: Actor, dry_run: bool, progress: Callable[[int, int], object]) -> Report:
    manifest, total = _survey(file)
    report = Report("memdocket", "line", dry_run)
    rows = ((number, record) for number, _, record in _lines(file) if record["type"] not in _FRAME)
    if loads.is_loaded(manifest.uid, actor=actor):
        for number, _ in rows:
            report.add(number, RowResult("duplicate", message="This export is loaded already."))
        return report
    done = 0
    progress(done, total)
    with loads.loading(manifest, actor=actor, rehearse=dry_run) as target:
        while batch := list(islice(rows, _PER_FLUSH)):
            _load_batch(batch, target)
            for number, record in batch:
                _account(report, number, record)
            progress(done := done + len(batch), total)
    return report


def _load_batch(batch: list[tuple[int, archive.Record]], target: loads.Load) -> None:
    rows_to_export, span = [], f"Lines {batch[0][0]} to {batch[-1][0]}"
    for number, record in batch:
        with _blaming(f"Line {number}"):
            rows_to_export.append(archive.export_row_of(record))
    with _blaming(span):
        target.prepare(rows_to_export)
    for (number, _), export_row in zip(batch, rows_to_export, strict=True):
        with _blaming(f"Line {number}"):
            target.add(export_row)
    with _blaming(span):
        target.flush()


def _account(report: Report, number: int, record: archive.Record) -> None:
    verdict = RowResult("imported", codes=(record["type"],))
    report.add(number, verdict)
    if record["type"] == "memory" and record["content"] and len(report.samples) < SAMPLE_SIZE:
        fields = {name: value for name, value in record["content"].items() if value and name != "import_id"}
        shown = RowResult("imported", record["status"])
        report.samples.append(Sample(number, "", shown, fields | {"source": record["source"]}))


def _lines(file: files.File) -> Iterator[tuple[int, str, archive.Record]]:
    for number, line in enumerate(files.lines(file), 1):
        if line := line.strip():
            record = files.json_object(line)
            if record is None or "type" not in record:
                raise Invalid(f"Line {number} is damaged, or the file was cut short. Nothing was loaded.")
            yield number, line, record


def _survey(file: files.File) -> tuple[loads.Manifest, int]:
    lines = _lines(file)
    _, first, header = next(lines)
    if header.get("version") not in archive.READABLE:
        raise Invalid(
            f"This release reads exports up to version {archive.VERSION}, and the file is of another."
        )
    if header.get("selection") != WHOLE:
        raise Invalid("The file is the export of one subject or scope. Only a whole tenant's can be loaded.")
    digest, records, events, end = hashlib.sha256(f"{first}\n".encode()), 0, 0, None
    for number, line, record in lines:
        if end:
            raise Invalid(f"Line {number} stands after the export's last line. Nothing was loaded.")
        if record["type"] == "end":
            end = record
        else:
            digest.update(f"{line}\n".encode())
            records, events = records + 1, events + (record["type"] == "event")
    if end is None:
        raise Invalid("The export lacks its last line, so it was cut short. Export again.")
    if (end.get("records"), end.get("sha256")) != (records, digest.hexdigest()):
        raise Invalid(
            "The export has changed since it was written: its checksum differs. Nothing was loaded."
        )
    with _blaming("Line 1"):
        return _manifest(header, events), records


def _manifest(header: archive.Record, events: int) -> loads.Manifest:
    policy, checkpoint = Policy.model_validate(header["policy"]), header["checkpoint"]
    for layer in (policy.tenant, *policy.sources.values(), *policy.prefixes.values()):
        Settings.model_validate(layer)
    if not all("conflict" in layer for layer in policy.prefixes.values()):
        raise ValueError("a key prefix has no policy")
    if checkpoint:
        notes.Checkpoint.parse(checkpoint)
    keys = [archive.encoded(archive.key_from(key)) for key in header["public_keys"]]
    marker_key = archive.key_from(header["marker_key"])
    settings = export_rows.Settings(policy, marker_key, str(header["origin"]), checkpoint, keys)
    uid, tenant = (inputs.checked_name(name, header[name]) for name in ("id", "tenant"))
    return loads.Manifest(uid, tenant, events, settings)


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    """A file with a right checksum can still have been made by another program."""
    try:
        yield
        return
    except pydantic.ValidationError as error:
        cause = inputs.describe(error.errors())
    except KeyError as error:
        cause = f"{error} is missing or unknown"
    except (
        Invalid,
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        IntegrityError,
        DataError,
    ) as error:
        cause = str(error).partition("\n")[0]
    raise Invalid(f"{place}: {cause.rstrip('.')}. Nothing was loaded.")
