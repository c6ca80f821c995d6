"""Which memories answer a question, or why none does.

`read` a question, look its terms and possible names up in the index, `focus` it on whom it is about,
open the `shortlist`, and `judge`.
"""

from governance.rules.recall.focusing import Focus, Found, focus, shortlist
from governance.rules.recall.judging import Abstention, Candidate, Ranking, judge, rival_subjects
from governance.rules.recall.question import Query, read

__all__ = [
    "Abstention",
    "Candidate",
    "Focus",
    "Found",
    "Query",
    "Ranking",
    "focus",
    "judge",
    "read",
    "rival_subjects",
    "shortlist",
]
