"""Which memories answer a question, or why none does.

`read` a question, look its terms and possible names up in the index, and `focus` it on whom it is about.
By words alone, open the `shortlist` and `judge`. With the models, open the `shortlist_with_meaning` for a
`Weighing`, have it `consult` them, and take its `verdict`.
"""

from governance.rules.recall.abstaining import verdict
from governance.rules.recall.focusing import Focus, Found, focus, parties, shortlist
from governance.rules.recall.judging import Abstention, Ranking, judge
from governance.rules.recall.nearness import READ_WHOLE, shortlist_with_meaning, to_embed
from governance.rules.recall.question import Query, read
from governance.rules.recall.reading import Candidate, rival_subjects
from governance.rules.recall.weighing import Weighing
from governance.rules.recall.why import Near, Reranked, Why

__all__ = [
    "READ_WHOLE",
    "Abstention",
    "Candidate",
    "Focus",
    "Found",
    "Near",
    "Query",
    "Ranking",
    "Reranked",
    "Weighing",
    "Why",
    "focus",
    "judge",
    "parties",
    "read",
    "rival_subjects",
    "shortlist",
    "shortlist_with_meaning",
    "to_embed",
    "verdict",
]
