"""Writing a tenant, or all that it holds on one subject, as a stream of JSON lines."""

import hashlib
from collections.abc import Callable, Generator

from governance import clock, inputs
from governance.actions import reads
from governance.actions.export import record_export
from governance.queries import export_rows
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import Target
from governance.transfer import archive
from governance.transfer.report import no_progress

MEDIA_TYPE = "application/x-ndjson"
WHOLE = "tenant"


def export(
    *,
    actor: Actor,
    subject: str | None = None,
    scope: str | None = None,
    target: Target | None = None,
    progress: Callable[[int, int], object] = no_progress,
) -> Generator[bytes, None, None]:
    """The file's bytes, a chunk at a time. A `scope` without a `subject` selects all of that scope.
    A `target` selects as an erasure's does, with its aliases or its chosen candidate.

    Refusals are raised, and the event recorded, by this call, before anything is read from the stream.
    The stream holds a read transaction open: use the database for nothing else until it ends or is closed.
    """
    actor.require(OVERSEERS, "export")
    chosen, selection = None, WHOLE
    if subject is not None or scope is not None:
        target = inputs.parse(Target, {"subject": subject, "scope": scope, "whole_scope": subject is None})
    if target:
        chosen, selection = export_rows.on_subject(target, actor=actor), str(target.kind)
    header = {
        "type": "header",
        "format": archive.FORMAT,
        "version": archive.VERSION,
        "id": record_export(selection, actor=actor),
        "tenant": actor.tenant.name,
        "exported_at": clock.rfc3339(clock.now()),
        "selection": selection,
    }
    reads.record_export(chosen, actor=actor)
    return _stream(header, chosen, actor, progress)


def _stream(
    header: archive.Record,
    chosen: export_rows.Selection | None,
    actor: Actor,
    progress: Callable[[int, int], object],
) -> Generator[bytes, None, None]:
    with export_rows.at_one_moment(actor=actor):
        whole = chosen is None
        chunk = archive.line(header | (_settings(actor) if whole else {}))
        digest, done, total = hashlib.sha256(chunk), 0, export_rows.count(chosen, actor=actor)
        yield chunk
        for rows_to_export in export_rows.rows_to_export(chosen, actor=actor):
            chunk = b"".join(archive.line(archive.record_of(each, with_key=whole)) for each in rows_to_export)
            digest.update(chunk)
            progress(done := done + len(rows_to_export), total)
            yield chunk
    yield archive.line({"type": "end", "records": done, "sha256": digest.hexdigest()})


def _settings(actor: Actor) -> archive.Record:
    settings = export_rows.settings(actor=actor)
    return {
        "origin": settings.origin,
        "checkpoint": settings.checkpoint,
        "public_keys": settings.public_keys,
        "marker_key": archive.encoded(settings.marker_key),
        "policy": settings.policy.model_dump(mode="json"),
    }
