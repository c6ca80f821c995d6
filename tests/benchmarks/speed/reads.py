"""What the record of reads costs a recall by words, on the installation in the environment.

Two copies of the application take turns in one process, one of them without the record. It counts the
process's CPU time, which includes storing the reads, and leaves out HTTP, which would flatter the ratio.
"""

import json
import os
import random
import sys
import time
from unittest import mock

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.test import RequestFactory

from tests.benchmarks.speed import corpus, measure

os.environ["DJANGO_SETTINGS_MODULE"] = "review.project.settings"
django.setup()

from governance.models.reads import Read  # noqa: E402
from governance.storage import opened, read_log  # noqa: E402

RECALLS = 200


def microseconds(application, token, numbers):
    factory = RequestFactory(HTTP_HOST="localhost", HTTP_AUTHORIZATION=token)
    bodies = [{"query": corpus.question(number)} for number in numbers]
    requests = [factory.post("/api/v1/recall", body, "application/json").environ for body in bodies]
    start = time.process_time()
    for request in requests:
        response = application(request, lambda *_: None)
        assert response.status_code == 200
        response.close()
    read_log.flush()
    return (time.process_time() - start) / len(requests) * 1e6


def main(size, token):
    numbers, recording = random.Random(1).sample(range(size), RECALLS), WSGIHandler()
    settings.MIDDLEWARE.remove("review.recording.record_reads")
    plain = WSGIHandler()

    def without():
        with mock.patch.object(opened, "note", len):
            return microseconds(plain, token, numbers)

    without()  # warms the caches up
    before = Read.objects.count()
    times = measure.in_turns(lambda: microseconds(recording, token, numbers), without)
    assert 4 * RECALLS < Read.objects.count() - before <= 5 * RECALLS
    return times


if __name__ == "__main__":
    print(json.dumps(main(int(sys.argv[1]), sys.stdin.read())))
