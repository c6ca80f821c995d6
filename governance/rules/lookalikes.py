"""Two texts that differ only in a final name, as "lives in Porto" and "lives in Oslo" do.

That proves nothing, so it holds no write. It is enough to ask a person before an older text returns.
"""

from governance.rules import text
from governance.rules.reasons import Reason

_LONGEST = 300  # characters


def doubt(ours: str, theirs: str) -> Reason | None:
    if max(len(ours), len(theirs)) > _LONGEST:
        return None
    (frame, name), (their_frame, their_name) = _split(ours), _split(theirs)
    if (
        not (frame and name and their_name)
        or frame != their_frame
        or text.fold(name) == text.fold(their_name)
    ):
        return None
    message = f"This says “{name}” where a newer memory says “{their_name}”. Both may be true."
    return Reason("contradiction", message, [name], other_words=[their_name])


def _split(said: str) -> tuple[list[str], str]:
    """The words before the capitalised ones that end it, and those as written."""
    tokens = text.tokens(said)
    cut = len(tokens)
    while cut and said[tokens[cut - 1].start].isupper():
        cut -= 1
    name = said[tokens[cut].start : tokens[-1].end] if tokens[cut:] else ""
    return [token.word for token in tokens[:cut]], name
