"""The ordinary days: customers' details, orders, and the disagreements that earn a source its trust."""

import random
from typing import Any

from governance.demo.stage import DAYS, Stage

CUSTOMERS = (
    "Amara Okafor",
    "Bruno Lindqvist",
    "Chloé Marchand",
    "Dmitri Volkov",
    "Esther Adeyemi",
    "Farid Haddad",
    "Greta Hoffmann",
    "Hana Sato",
    "Isabel Quintero",
    "Jonas Petrauskas",
    "Kavya Raman",
    "Liam Gallagher",
    "Marta Kowalczyk",
    "Nuno Teixeira",
    "Olga Brandt",
    "Pavel Horák",
    "Rania Mansour",
    "Sven Aalto",
)
CITIES = ("Lisbon", "Utrecht", "Leeds", "Graz", "Lyon", "Turin", "Malmö", "Ghent")
PLANS = ("Basic", "Commuter", "Touring")
GOODS = ("a chain", "brake pads", "a rear rack", "winter tyres", "a saddle", "mudguards", "a dynamo light")
PARTS = ("gears", "brakes", "wheels", "headset", "battery")
REASONS = {
    "old": (
        "The account record is current.",
        "Taken from an old forum profile.",
        "No support for the change.",
    ),
    "new": ("Confirmed with the customer.", "Matches the latest invoice."),
}


def key(customer: str, fact: str) -> str:
    return f"customer/{CUSTOMERS.index(customer) + 1041}/{fact}"


def lives(customer: str, city: str) -> dict[str, Any]:
    return {"text": f"{customer} lives in {city}.", "key": key(customer, "city"), "category": "profile"}


def plan(customer: str, name: str) -> dict[str, Any]:
    return {"text": f"{customer} is on the {name} plan.", "key": key(customer, "plan"), "category": "billing"}


def script(stage: Stage) -> None:
    chance = random.Random(7)  # noqa: S311 - the same demo every time
    for first in range(0, len(CUSTOMERS), 6):
        numbered = list(enumerate(CUSTOMERS))[first : first + 6]
        facts = [lives(name, CITIES[n % len(CITIES)]) for n, name in numbered]
        facts += [plan(name, PLANS[n % len(PLANS)]) for n, name in numbered]
        stage.writes(DAYS - 0.2 - first / 7, "crm-sync", facts)
    for day in range(DAYS - 2):
        _trade(stage, day, chance)
    _disagreements(stage, chance)


def _trade(stage: Stage, day: int, chance: random.Random) -> None:
    quiet = day % 7 in (5, 6)
    orders = [
        {
            "text": f"Order {number} for {chance.choice(GOODS)} was shipped to {chance.choice(CITIES)}.",
            "key": f"order/{number}",
            "subjects": [f"Order {number}"],
            "category": "orders",
            "importance": 0.3,
        }
        for number in range(7600 - 20 * day, 7600 - 20 * day + chance.randint(1, 3 if quiet else 9))
    ]
    stage.writes(day + chance.uniform(0.05, 0.6), "billing-agent", orders)
    if not quiet:
        customer, part = CUSTOMERS[day % len(CUSTOMERS)], PARTS[day % len(PARTS)]
        asked = f"{customer} asked about servicing the {part}."
        tickets = [{"text": asked, "evidence": asked, "category": "support", "tags": [part]}]
        if day % 4 == 1:  # more than the customer said, so it is refused
            claim = f"{customer} bought a new bicycle."
            tickets.append({"text": claim, "evidence": f"{customer} might buy a new bicycle."})
        stage.writes(day + chance.uniform(0.05, 0.6), "support-bot", tickets)


def _disagreements(stage: Stage, chance: random.Random) -> None:
    """The account records are nearly always right, and what is found on the web nearly never."""
    for n, customer in enumerate(CUSTOMERS[:14]):
        days_ago = 24 - n * 1.65
        if n % 4 == 1:
            source, fact = "billing-agent", plan(customer, PLANS[(n + 1) % len(PLANS)])
        else:
            source = "support-bot" if n % 4 == 3 else "web-researcher"
            fact = lives(customer, CITIES[(n + 3) % len(CITIES)])
        choice = "new" if n in (1, 3) else "old"
        held = stage.writes(days_ago, source, [fact])
        stage.decide(days_ago - chance.uniform(0.02, 0.3), held, choice, chance.choice(REASONS[choice]))
