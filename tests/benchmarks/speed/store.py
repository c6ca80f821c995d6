"""One served installation that grows, and what is measured on it."""

import itertools
import json
import random
import re
from functools import partial
from urllib.parse import quote

import httpx

from tests.benchmarks.speed import corpus, measure
from tests.benchmarks.speed.measure import Connection

_API, _BATCH, _PASSWORD = "/api/v1", 1000, "a password for the benchmark"
_PAGES = [
    "",
    "queue/",
    "memories/",
    "memories/?q=kayak",
    "tripwires/",
    "sources/",
    "audit/",
    "erasures/",
    "settings/",
]


class Store:
    def __init__(self, site):
        self.site, self._chance = site, random.Random(1)
        self.agent, self.rival = self.connect("crm"), self.connect("chat")
        self.admin = self.connect("ops", role="admin")
        sources = json.loads(self.admin.call(f"{_API}/sources"))["items"]
        self.size = sources[0]["writes"]
        erased = json.loads(self.admin.call(f"{_API}/certificates?limit=500"))["items"]
        self._erasable = itertools.count(2000 + len(erased))  # the first customers have the open reviews
        site.run("user", "create", "bench", "--role", "admin")
        site.run("user", "password", "bench", "--password-stdin", stdin=_PASSWORD)

    def connect(self, *arguments, **options):
        token = self.site.client(*arguments, **options).token
        return Connection(self.site.port, {"Authorization": f"Bearer {token}"})

    def _next(self, count):
        self.size += count
        return [corpus.memory(number) for number in range(self.size - count, self.size)]

    def send(self, connection, writes, outcome="admitted"):
        results = json.loads(connection.call(f"{_API}/memories/batch", {"writes": writes}))["results"]
        assert {each["outcome"] for each in results} == {outcome}
        return results

    def grow_to(self, size):
        while self.size < size:
            self.send(self.agent, self._next(min(_BATCH, size - self.size)))

    def open_reviews(self, count):
        for start in range(0, count, _BATCH):
            writes = [
                corpus.memory(n) | {"text": f"It changed in week {n}."} for n in range(start, start + _BATCH)
            ]
            self.held = self.send(self.rival, writes, "quarantined")[-1]

    def write_rate(self, connections, count=1000):
        def send(connection, write):
            connection.call(f"{_API}/memories", write, 201)

        measure.per_second(send, connections, self._next(16))  # warms the threads up
        return measure.per_second(send, connections, self._next(count))

    def batch_rate(self, clients=1):
        batches = [self._next(_BATCH) for _ in range(2 * clients)]
        return _BATCH * measure.per_second(self.send, self.clients(clients), batches)

    def clients(self, count):
        return [self.agent.another() for _ in range(count)]

    def _samples(self, count):
        return [self._chance.randrange(self.size // 2, self.size) for _ in range(count)]

    def _ask(self, connection, number):
        reply = connection.call(f"{_API}/recall", {"query": corpus.question(number)})
        assert corpus.memory(number)["text"].encode() in reply

    def recall_seconds(self):
        return measure.median_seconds(partial(self._ask, self.agent), self._samples(40))

    def crowd(self):
        """Eight clients at once write, then recall, then send batches, so that every thread has done each."""
        self.write_rate(self.clients(8))
        measure.per_second(self._ask, self.clients(8), self._samples(800))
        self.batch_rate(8)

    def timings(self):
        """By what is done, a function that gives its median seconds."""

        def read(number):
            assert b'"id"' in self.agent.call(f"{_API}/memories?key={quote(corpus.memory(number)['key'])}")

        def erase(_):
            self.admin.call(f"{_API}/erasures", {"subject": corpus.person(next(self._erasable))}, 201)

        def write(each):
            self.agent.call(f"{_API}/memories", each, 201)

        found = {
            "write": lambda: measure.median_seconds(write, self._next(100)),
            "read by key": lambda: measure.median_seconds(read, self._samples(60)),
            "recall": self.recall_seconds,
            "erase a subject": lambda: measure.median_seconds(erase, range(2)),
        }
        browser = self.signed_in()
        items = [f"reviews/{self.held['review']}/", f"memories/{self.held['memory']['id']}/", "sources/crm/"]
        for page in _PAGES + items:
            name = "page /" + re.sub("[0-9a-f]{16}", "ID", page)
            found[name] = partial(measure.median_seconds, browser.call, [f"/{page}"] * 3)
        return found

    def signed_in(self):
        with httpx.Client(base_url=self.site.url, follow_redirects=True) as browser:
            url = browser.get("/").url
            form = {
                "username": "bench",
                "password": _PASSWORD,
                "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            }
            browser.post(url, data=form).raise_for_status()
            return Connection(self.site.port, {"Cookie": f"sessionid={browser.cookies['sessionid']}"})
