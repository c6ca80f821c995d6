"""An endless, repeatable stream of memories about made-up customers, and questions on them."""

import random
from functools import cache

_SYLLABLES = (  # noqa: SIM905
    "ba be bri ca cor da del el fa fen ga hal is jo ka ki la len "
    "ma mir na no or pa qui ra ros sa sel ta tor ul va wen ya zo"
).split()
_WORDS = {
    "city": "Porto Oslo Lyon Kyoto Accra Quito Perth Tartu Leeds Pune Malmo Graz Cork Lima Hanoi Tunis",
    "thing": "kayak piano camera telescope bicycle greenhouse loom drone cello tent kiln scooter sailboat",
    "food": "peanuts shellfish gluten sesame celery mustard soy eggs walnuts strawberries",
    "topic": "invoices shipping refunds onboarding security backups exports pricing latency permissions",
    "channel": "email phone chat video letter",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday",
    "job": "nurse architect teacher accountant chemist pilot translator baker surveyor librarian",
    "mood": "pleased worried confused relieved frustrated curious",
}
# (key, sentence, question)
_FACTS = [
    ("home", "{name} lives in {city}, near the {word} market.", "Where does {name} live?"),
    ("job", "{name} works as a {job} at {company}.", "Where does {name} work?"),
    ("hobby", "{name} bought a second-hand {thing} for {number} euros last spring.", "What did {name} buy?"),
    ("allergy", "{name} is allergic to {food}.", "What is {name} allergic to?"),
    ("contact", "{name} prefers {channel} on {day} mornings.", "What does {name} prefer?"),
    (
        "ticket",
        "{name} opened ticket {number} about {topic} and sounded {mood}.",
        "Which ticket did {name} open?",
    ),
    ("project", "{name} leads the {word} project, which covers {topic}.", "Which project does {name} lead?"),
    ("trip", "{name} visited {city} with a colleague from {company}.", "Which city did {name} visit?"),
]
PER_PERSON = len(_FACTS)


def _word(number, syllables):
    base = len(_SYLLABLES)
    return "".join(_SYLLABLES[number // base**place % base] for place in range(syllables))


@cache
def _choices():
    return {name: words.split() for name, words in _WORDS.items()}


def person(number):
    return f"{_word(number * 7 % 1291, 2).title()} {_word(number * 7919 % 36**4, 4).title()}"


def memory(number):
    chance, (key, sentence, _) = random.Random(number), _FACTS[number % PER_PERSON]
    words = {name: chance.choice(words) for name, words in _choices().items()}
    text = sentence.format(
        name=person(number // PER_PERSON),
        word=_word(chance.randrange(20_000), 3),
        company=f"{_word(chance.randrange(5000), 3).title()} Ltd",
        number=chance.randrange(100, 99_999),
        **words,
    )
    return {"key": f"customer{number // PER_PERSON}.{key}", "text": text}


def question(number):
    return _FACTS[number % PER_PERSON][2].format(name=person(number // PER_PERSON))
