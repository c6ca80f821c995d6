"""Which models to run: the pinned ones, unless the environment names others."""

from pathlib import Path
from typing import NamedTuple

from governance import home

NLI_MODEL = "MEMDOCKET_NLI_MODEL"
EMBEDDING_MODEL = "MEMDOCKET_EMBEDDING_MODEL"
RERANK_MODEL = "MEMDOCKET_RERANK_MODEL"


class Choice(NamedTuple):
    variable: str
    source: str  # a name on the hub, or a folder
    revision: str | None = None
    megabytes: int | None = None


PINNED = {
    NLI_MODEL: Choice(
        NLI_MODEL,
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        378,
    ),
    EMBEDDING_MODEL: Choice(
        EMBEDDING_MODEL,
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        92,
    ),
    RERANK_MODEL: Choice(
        RERANK_MODEL,
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        92,
    ),
}


def chosen(variable: str) -> Choice:
    source = home.setting(variable)
    if source in (None, PINNED[variable].source):
        return PINNED[variable]
    folder = Path(str(source)).expanduser()
    return Choice(variable, str(folder.resolve() if folder.is_dir() else source))
