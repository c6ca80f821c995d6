"""A name inside somebody else's, against the rule as it is stated."""

import random

from governance.rules import names


def places(words, name):
    return [(at, at + len(name)) for at in range(len(words)) if words[at : at + len(name)] == name]


def test_a_name_counts_unless_a_longer_one_covers_it():
    chance = random.Random(1)
    for _ in range(2000):
        words, name, *others = (chance.choices("xy", k=chance.randint(1, most)) for most in (7, 2, 4, 4, 4))
        longer = [place for other in others if len(other) > len(name) for place in places(words, other)]
        stands_alone = any(
            not any(a <= start and end <= b for a, b in longer) for start, end in places(words, name)
        )
        matcher = names.Matcher([" ".join(name)], map(" ".join, others))
        assert matcher.names(" ".join(words)) == stands_alone, (words, name, others)
