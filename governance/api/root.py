"""The API, put together from its routers."""

from governance.api import (
    certificates,
    documents,
    erasures,
    events,
    learning,
    ledger,
    memories,
    policy,
    privacy,
    problems,
    reads,
    reviews,
    sources,
    status,
    tokens,
    transfer,
    writes,
)
from governance.api.description import DescribedAPI
from governance.api.requests import Bearer, StrictParser, checked
from governance.api.retries import answered_once

api = DescribedAPI(
    title="Memdocket",
    version="1",
    description="Agents propose memories, code adjudicates, and people decide what code cannot.",
    auth=Bearer(),
    parser=StrictParser(),
    docs_url=None,  # its page would load scripts from elsewhere
)
api.add_decorator(checked)
api.add_decorator(answered_once)
problems.install(api)
for module in (
    writes,
    memories,
    reviews,
    learning,
    sources,
    tokens,
    events,
    reads,
    documents,
    erasures,
    certificates,
    policy,
    privacy,
    ledger,
    transfer,
    status,
):
    api.add_router("", module.router, tags=[module.__name__.rpartition(".")[2]])
