"""One served installation that grows, and what is measured on it."""

import itertools
import json
import random
import re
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
        self.site, self.size, self._chance = site, 0, random.Random(1)
        self.agent, self.rival = self.connect("crm"), self.connect("chat")
        self.admin = self.connect("ops", role="admin")
        self._erasable = itertools.count(2000)  # the first customers have the open reviews
        site.run("user", "create", "bench", "--role", "admin", "--password-stdin", stdin=_PASSWORD)

    def connect(self, *arguments, **options):
        token = self.site.client(*arguments, **options).token
        return Connection(self.site.port, {"Authorization": f"Bearer {token}"})

    def _next(self, count):
        self.size += count
        return [corpus.memory(number) for number in range(self.size - count, self.size)]

    def _send(self, connection, writes, outcome="admitted"):
        results = json.loads(connection.call(f"{_API}/memories/batch", {"writes": writes}))["results"]
        assert {each["outcome"] for each in results} == {outcome}
        return results

    def grow_to(self, size):
        while self.size < size:
            self._send(self.agent, self._next(min(_BATCH, size - self.size)))

    def open_reviews(self, count):
        for start in range(0, count, _BATCH):
            writes = [
                corpus.memory(n) | {"text": f"It changed in week {n}."} for n in range(start, start + _BATCH)
            ]
            self.held = self._send(self.rival, writes, "quarantined")[-1]

    def write_rate(self, connections, count=1000):
        def send(connection, write):
            connection.call(f"{_API}/memories", write, 201)

        measure.per_second(send, connections, self._next(100))  # warms the threads up
        return measure.per_second(send, connections, self._next(count))

    def batch_rate(self):
        batches = [self._next(_BATCH) for _ in range(5)]
        return _BATCH * measure.per_second(self._send, [self.agent], batches)

    def _samples(self, count):
        return [self._chance.randrange(self.size // 2, self.size) for _ in range(count)]

    def recall_seconds(self):
        def ask(number):
            reply = self.agent.call(f"{_API}/recall", {"query": corpus.question(number)})
            assert corpus.memory(number)["text"].encode() in reply

        return measure.median_seconds(ask, self._samples(200))

    def latencies(self):
        """Median seconds, by what was done."""

        def read(number):
            assert b'"id"' in self.agent.call(f"{_API}/memories?key={quote(corpus.memory(number)['key'])}")

        def erase(_):
            self.admin.call(f"{_API}/erasures", {"subject": corpus.person(next(self._erasable))}, 201)

        found = {
            "write": measure.median_seconds(
                lambda w: self.agent.call(f"{_API}/memories", w, 201), self._next(500)
            ),
            "read by key": measure.median_seconds(read, self._samples(300)),
            "recall": self.recall_seconds(),
            "erase a subject": measure.median_seconds(erase, range(7)),
        }
        browser = self._signed_in()
        items = [f"reviews/{self.held['review']}/", f"memories/{self.held['memory']['id']}/", "sources/crm/"]
        for page in _PAGES + items:
            found["page /" + re.sub("[0-9a-f]{16}", "ID", page)] = measure.median_seconds(
                browser.call, [f"/{page}"] * 15
            )
        return found

    def _signed_in(self):
        with httpx.Client(base_url=self.site.url, follow_redirects=True) as browser:
            url = browser.get("/").url
            form = {
                "username": "bench",
                "password": _PASSWORD,
                "csrfmiddlewaretoken": browser.cookies["csrftoken"],
            }
            browser.post(url, data=form).raise_for_status()
            return Connection(self.site.port, {"Cookie": f"sessionid={browser.cookies['sessionid']}"})
