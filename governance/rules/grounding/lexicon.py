"""The classes of English words that the gate tells apart."""

from governance.rules import wordlists


def _words(name: str) -> frozenset[str]:
    return wordlists.words(f"grounding/{name}")


def _rows(name: str) -> list[list[str]]:
    return [line.split() for line in wordlists.lines(f"grounding/{name}")]


ASIDES = _words("asides")
ATTITUDES = _words("attitudes")
AUXILIARIES = _words("auxiliaries")
CONNECTIVES = _words("connectives")
DETERMINERS = _words("determiners")
DOUBTS = _words("doubts")
FACTIVES = _words("factives")
FAILINGS = _words("failings")
FINDINGS = _words("findings")
BINDERS = _words("binders")
NAME_HEADS = _words("name-heads")
FILLERS = _words("fillers")
IMPLICATIVES = _words("implicatives")
LIMITERS = _words("limiters")
NEGATORS = _words("negators")
PREPOSITIONS = _words("prepositions")
PRONOUNS = _words("pronouns")
RETRACTIONS = _words("retractions")
SWEEPING = _words("sweeping")
SORTS = _words("sorts")
INSTITUTIONAL = _words("institutional")
PEOPLE = _words("people")
PLURALS = _words("plurals")
MEASURES = _words("measures")
MOVABLE = _words("movable")
FREE_ADVERBS = _words("free-adverbs")
CLOTHES = _words("clothes")
OUTDOORS = _words("outdoors")
TITLES = wordlists.words("titles")
UNNAMED = _words("unnamed")
PARTS = _words("parts")
INCOMPLETE = _words("incomplete")
MAGNITUDES = _words("magnitudes")
PARTICIPLES = _words("participles")
PADDING = _words("padding")
BINDING = BINDERS | NEGATORS | SWEEPING
GRAMMAR = AUXILIARIES | CONNECTIVES | DETERMINERS | NEGATORS | PREPOSITIONS | PRONOUNS

CONTRACTIONS = {short: full for short, *full in _rows("contractions")}
IMPLIED = {word: frozenset(weaker) for word, *weaker in _rows("implied")}
PHRASES = {tuple(row[: row.index("=")]): row[row.index("=") + 1 :] for row in _rows("phrases")}
KINDS = {general: frozenset(kinds) for general, *kinds in _rows("kinds")}
MONTHS = {name: number for number, row in enumerate(_rows("months"), 1) for name in row}
SYNONYMS = {word: row[0] for row in _rows("synonyms") for word in row}
