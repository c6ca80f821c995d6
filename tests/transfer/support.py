import hashlib
import io
import json
from pathlib import Path

from governance import transfer
from governance.models import Event, Memory
from governance.queries import unseal

SAMPLES = Path(__file__).with_name("samples")


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


def bring(world, content, **options):
    """Import text, bytes, a JSON value or a path."""
    if isinstance(content, dict | list):
        content = json.dumps(content)
    if isinstance(content, str):
        content = content.encode()
    given = io.BytesIO(content) if isinstance(content, bytes) else content
    return transfer.import_file(given, actor=world.operator, **options)


def stored(world, **conditions):
    return unseal.memories(Memory.objects.filter(tenant=world.tenant, **conditions).order_by("id"))


def texts(world, **conditions):
    return [memory.content.text for memory in stored(world, **conditions)]


def events(world, **conditions):
    return Event.objects.filter(tenant=world.tenant, **conditions).order_by("id")


def accounts(report):
    return {group.numbers: (group.verdict.outcome, group.verdict.detail) for group in report.groups}


def exported(world, **options):
    return b"".join(transfer.export(actor=world.operator, **options))


def records(export, kind=None):
    return [each for each in map(json.loads, export.splitlines()) if kind in (None, each["type"])]


def rewritten(export, change):
    """As another program might write it: changed, and with a checksum that fits."""
    kept = records(export)[:-1]
    change(kept)
    body = "".join(json.dumps(each) + "\n" for each in kept).encode()
    end = {"type": "end", "records": len(kept) - 1, "sha256": hashlib.sha256(body).hexdigest()}
    return body + json.dumps(end).encode()
