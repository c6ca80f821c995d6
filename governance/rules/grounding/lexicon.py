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
ACTIVITIES = _words("activities")
AIMING = _words("aiming")
DATIVES = _words("datives")
ERGATIVES = _words("ergatives")
APPRAISALS = _words("appraisals")
ASPECTS = _words("aspects")
COLOURS = _words("colours")
COURTESIES = _words("courtesies")
ING_NOUNS = _words("ing-nouns")
LABELS = _words("labels")
MODALS = _words("modals")
NAME_PARTICLES = wordlists.words("name-particles")
NATIONALITIES = _words("nationalities")
QUALITIES = _words("qualities") | COLOURS | NATIONALITIES
SPANS = _words("spans")
LASTING = _words("lasting")
PLACES = _words("places")
SENTENCE_ADVERBS = _words("sentence-adverbs") | FREE_ADVERBS
ROLES = _words("roles")
UNINFLECTED = _words("uninflected")
BINDING = BINDERS | NEGATORS | SWEEPING
GRAMMAR = AUXILIARIES | CONNECTIVES | DETERMINERS | NEGATORS | PREPOSITIONS | PRONOUNS

CONTRACTIONS = {short: full for short, *full in _rows("contractions")}
IMPLIED = {word: frozenset(weaker) for word, *weaker in _rows("implied")}
PHRASES = {tuple(row[: row.index("=")]): row[row.index("=") + 1 :] for row in _rows("phrases")}
DOERS = {row[0]: row[1] for row in _rows("doers")}
MONTHS = {name: number for number, row in enumerate(_rows("months"), 1) for name in row}
SYNONYMS = {word: row[0] for row in _rows("synonyms") for word in row}


def _taxonomy(rows: list[list[str]]) -> dict[str, frozenset[str]]:
    """For the key of each general word, the keys of everything under it."""
    below: dict[str, set[str]] = {}
    for row in rows:
        general, *kinds = (SYNONYMS.get(word, word) for word in row)
        below.setdefault(general, set()).update(kinds)
    for middle, under_middle in below.items():
        for kinds_of_other in below.values():
            if middle in kinds_of_other:
                kinds_of_other |= under_middle
    return {general: frozenset(kinds) for general, kinds in below.items()}


KINDS = _taxonomy([*_rows("kinds"), ["person", *ROLES]])
MANNERS = _taxonomy(_rows("manners"))
ANIMATE = KINDS["person"] | KINDS["animal"] | PEOPLE | {"person", "animal"}
