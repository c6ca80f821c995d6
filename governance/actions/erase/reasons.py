"""An erasure's reasons outlive it, so what it erases is cut out of them, and so is any secret."""

import re
from collections.abc import Iterable

from governance import inputs, limits
from governance.actions.change import Change
from governance.models import UNSCOPED, ErasureKind, Memory, Note, NoteContent, Sentence
from governance.queries import markers
from governance.queries.closure import Closure
from governance.rules import frozen, names
from governance.rules.names import REDACTED, Matcher
from governance.rules.tripwires.secrets import secrets_in

_PIECE = re.compile(r"[^\s\"'“”‘’`=:(),;]*[^\s\"'“”‘’`=:(),;.!?]")
_CUTS_IN_A_ROW = re.compile(r"\[redacted\](?: \[redacted\])+")
_SHORTEST_CODE = 5  # characters: "Article 17" and "in 2026" stay, whatever the record holds


def note(change: Change, reason: str, scope: int, known: Iterable[str] = ()) -> Note | None:
    """Never refused for a name: one that was erased before is cut out, as those that are `known`."""
    inputs.checked_text("reason", reason, limits.REASON, blank=True)
    trials = [_trial(reason, each) for each in {UNSCOPED, scope}]
    marked = markers.matches(trials, change.tenant, change.head.marker_lengths, names.possible_forms)
    erased = [" ".join(form) for _, form, _ in marked if form]
    left = Matcher([*known, *erased]).without_names(without_secrets(reason))
    left = inputs.fitted(_CUTS_IN_A_ROW.sub(REDACTED, left), limits.REASON)  # a cut may lengthen it
    if markers.erased_in([_trial(left, UNSCOPED)], change.tenant, change.head.marker_lengths):
        left = REDACTED
    return change.note(left)


def note_on(change: Change, closure: Closure, reason: str) -> Note | None:
    """The reason for erasing this closure."""
    target, memories = closure.target, closure.erased_of(Memory)
    if not reason:
        return None
    if closure.person:
        return note(change, reason, closure.scope, closure.person.names)
    subjects = {name for memory in memories for name in memory.content.subjects}
    if target.kind == ErasureKind.SCOPE:
        # A scope may have thousands of subjects, and one word of each would leave no reason.
        known = [str(target.scope), *(name for name in subjects if Matcher([name]).names(reason))]
        return note(change, reason, closure.scope, known)
    records = [*memories, *closure.erased_of(Sentence)]
    reason = _without_quotes(reason, [piece for row in records for _, piece in row.content.texts()])
    return note(change, inputs.fitted(reason, limits.REASON), closure.scope, subjects)


def _trial(reason: str, scope: int) -> Note:
    trial = Note(scope=scope)
    trial.content = NoteContent(reason)
    return trial


def without_secrets(reason: str) -> str:
    kept, position = [], 0
    for found in sorted(secrets_in(reason), key=lambda each: each.start):
        if found.start >= position:
            kept += [reason[position : found.start], REDACTED]
        position = max(position, found.end)
    return "".join([*kept, reason[position:]])


def _without_quotes(reason: str, erased: list[str]) -> str:
    """Cuts the codes, addresses and names that it shares with the erased text. Its plain words stay."""
    telling = {
        frozen.fold(found[0])
        for passage in erased
        for found in _PIECE.finditer(passage)
        if _is_telling(found[0], found.start())
    }
    return _PIECE.sub(lambda found: REDACTED if frozen.fold(found[0]) in telling else found[0], reason)


def _is_telling(piece: str, position: int) -> bool:
    if piece.isalpha():
        return position > 0 and piece[0].isupper() and bool(names.parts(piece))
    return len(piece) >= _SHORTEST_CODE
