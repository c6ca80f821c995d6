"""The set with Meaning Memory's tool and argument names: remember, search and give feedback."""

from pydantic import Field

from .. import Client
from . import memory_tools, replies
from .tool import Acknowledgement, Evidence, Limit, Reply, Speaker, Strings, Tool


class Remember(Tool):
    """Propose one fact for long-term memory. Name whom it is about, and give `evidence` whenever you have
    it: the fact may say no more than the evidence does. To correct a memory, pass its id in `supersedes`."""

    name = "mm_remember"
    advice = replies.OUTCOMES
    destructive = True

    text: str = Field(description="The fact, as a sentence that stands alone.")
    source: str | None = Field(None, description='What kind of source it came from, such as "user".')
    supersedes: Strings = Field(None, description="Ids of the memories that this one replaces.")
    evidence: Evidence = None
    speaker: Speaker = None
    tags: Strings = None
    acknowledge_erasure: Acknowledgement = False

    def run(self, client: Client) -> Reply:
        fields = self.arguments()
        kind = fields.pop("source", None)  # only a label: the token says who is writing
        return replies.written(client.write(**fields, source_kind=kind))


class Search(memory_tools.Filtered):
    """Search the active memories by words, most relevant first."""

    name = "mm_search"
    read_only = True

    query: str = Field(min_length=1)
    limit: Limit = 10

    def run(self, client: Client) -> Reply:
        where = self.arguments()
        return replies.listed(list(client.memories(q=where.pop("query"), **where)))


class Feedback(memory_tools.Feedback):
    name = "mm_feedback"

    memory_id: str = Field(alias="mem_id")


class Provenance(memory_tools.Provenance):
    name = "mm_provenance"

    memory_id: str = Field(alias="mem_id")


class Rejections(Tool):
    """See recent feedback: what was voted up or down, archived, deleted or rejected, and why. Use it to
    learn what is worth remembering."""

    name = "mm_rejections"
    read_only = True

    window: str = Field("24h", description='How far back, such as "24h" or "7d".')

    def run(self, client: Client) -> Reply:
        feedback = client.feedback(self.window)
        counts = ", ".join(f"{signal} {count}" for signal, count in feedback.signal_counts.items())
        lines = (f"{event.memory}: {replies.event_line(event)}" for event in feedback.events)
        return Reply(replies.bullets(f"Feedback events: {feedback.total_count} ({counts}).", lines), feedback)


TOOLS: list[type[Tool]] = [Remember, Search, Feedback, Provenance, Rejections]
