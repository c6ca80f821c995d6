"""Pieces of work that note what the server acknowledged, and can later tell if the store kept its word."""

import httpx


class Unanswered(Exception):
    """The change may or may not have been made."""


def answer(send, *arguments, expected, **fields):
    try:
        reply = send(*arguments, **fields)
    except httpx.TransportError:
        raise Unanswered from None
    assert reply.status_code == expected, reply.text
    return reply.json()


def invent_name(random):
    words = (
        "".join(random.choice("bdgklmnprtv") + random.choice("aiou") for _ in range(5)) for _ in range(2)
    )
    return " ".join(words).title()


class Work:
    acknowledged = False

    def __init__(self, random, crm, chat, admin):
        self.crm, self.chat, self.admin = crm, chat, admin
        self.name, self.other = invent_name(random), invent_name(random)
        self.key = f"{random.getrandbits(64):x}"

    def store_all(self, writes):
        results = answer(self.crm.post, "/memories/batch", writes=writes, expected=200)["results"]
        assert {each["outcome"] for each in results} == {"admitted"}, results
        return [each["memory"]["id"] for each in results]


class Write(Work):
    def send(self):
        answer(self.crm.post, "/memories", text=f"{self.name} rows.", key=self.key, expected=201)

    def check(self):
        live = self.admin.live(self.key)
        assert live == [f"{self.name} rows."] or not (live or self.acknowledged)


class Batch(Work):
    def send(self):
        hobbies = ("sings", "paints", "swims", "sails", "knits")
        self.store_all([{"text": f"{self.name} {each}.", "subjects": [self.name]} for each in hobbies])

    def check(self):
        assert len(self.admin.items("/memories", subject=self.name)) in ({5} if self.acknowledged else {0, 5})


class Decision(Work):
    review = None

    def send(self):
        self.old, self.new = f"{self.name} lives in Oslo.", f"{self.name} lives in Lima."
        self.store_all([{"text": self.old, "key": self.key}])
        self.review = answer(self.chat.post, "/memories", text=self.new, key=self.key, expected=202)["review"]
        path = f"/reviews/{self.review}"
        version = answer(self.admin.get, path, expected=200)["version"]
        answer(self.admin.post, f"{path}/decision", choice="new", version=version, expected=200)

    def check(self):
        if self.review:
            state = self.admin.get(f"/reviews/{self.review}").json()["status"], self.admin.live(self.key)
            assert state == ("decided", [self.new]) or (
                state == ("open", [self.old]) and not self.acknowledged
            )


class Erasure(Work):
    memories = ()

    def send(self):
        self.said = [f"{self.name} keeps bees.", f"{self.other} has a cat."]
        self.memories = self.store_all(
            [
                {"text": self.said[0]},
                {"text": f"{self.name} plays chess."},
                {"text": self.said[1], "evidence": " ".join(self.said)},
            ]
        )
        self.certificate = answer(self.admin.post, "/erasures", subject=self.name, expected=201)[
            "certificate"
        ]

    def check(self):
        if not self.memories:
            return
        *own, bystander = (self.admin.get(f"/memories/{each}").json() for each in self.memories)
        certificates = self.admin.items("/certificates", subject=self.name)
        state = [each["status"] for each in own], bystander["evidence"], len(certificates)
        erased = (["erased"] * 2, f"[redacted] {self.said[1]}", 1)
        if self.acknowledged:
            assert (state, certificates) == (erased, [self.certificate])
        else:
            assert state in (erased, (["active"] * 2, " ".join(self.said), 0))


KINDS = (Write, Batch, Decision, Erasure)
