"""Word lists, kept as data files beside the rules."""

from functools import cache
from importlib.resources import files


@cache
def lines(name: str) -> tuple[str, ...]:
    """The lines of `data/NAME.txt`, without blank ones and `#` comments."""
    content = files(__package__).joinpath("data", f"{name}.txt").read_text("utf-8")
    return tuple(kept for line in content.splitlines() if (kept := line.strip()) and not kept.startswith("#"))


@cache
def words(*names: str) -> frozenset[str]:
    """Every space-separated word in `data/NAME.txt`, for each of the names."""
    return frozenset(word for name in names for line in lines(name) for word in line.split())
