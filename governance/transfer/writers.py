"""The sources that a file's rows are credited to."""

import re

from anyascii import anyascii

from governance.actions import sources
from governance.errors import NotFound
from governance.inputs import NAME_PATTERN
from governance.models import Source
from governance.proofs.sealing import sha256
from governance.queries.actors import Actor
from governance.queries.sources import find as find_source


class Writers:
    """A preview makes no source: it uses stand-ins."""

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
