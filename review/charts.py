"""Charts as SVG. Across is in percent and down in pixels, so they fill any width and text keeps its size.

Colours come from the `series-N` classes in the style sheet, because the CSP allows no inline style.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from django.utils import timezone
from django.utils.dateformat import format as format_time
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance.rules.learning import ErrorRate

INDIGO, GREEN, AMBER, RED, BLUE, GREY = range(1, 7)

HEIGHT = 190
_TOP, _BASE = 18, 166
_LEFT = 7.0  # percent kept free for the scale


@dataclass(frozen=True)
class Series:
    label: str
    colour: int
    values: Sequence[int]
    url: str = ""

    @property
    def total(self) -> int:
        return sum(self.values)


def bars(
    title: str, starts: Sequence[datetime], series: Sequence[Series], *, hourly: bool = False
) -> SafeString:
    """Stacked counts, one bar for each of `starts`."""
    top = round_up(max(map(sum, zip(*(each.values for each in series), strict=True)), default=0))
    labels = [format_time(start, "H:i" if hourly else "j M") for start in starts]
    slot = (100 - _LEFT) / len(starts)
    marks = _scale(top, lambda value: f"{value:,.0f}")
    for step, label in enumerate(labels):
        below = 0
        for each in series:
            if value := each.values[step]:
                y = _y(below + value, top)
                place = {"x": _percent(_LEFT + (step + 0.14) * slot), "width": _percent(0.72 * slot)}
                tip = _element("title", f"{label}: {value:,} {each.label.lower()}")
                height = round(max(_y(below, top) - y, 1), 1)  # one hit among thousands still shows
                marks.append(_element("rect", tip, f"bar series-{each.colour}", y=y, height=height, **place))
                below += value
    every = math.ceil(len(labels) / 5)
    for step in range(every // 2, len(labels), every):
        marks.append(_label(labels[step], _LEFT + (step + 0.5) * slot, "middle"))
    totals = ", ".join(f"{each.total:,} {each.label.lower()}" for each in series)
    return _svg(f"{title}: {totals}", marks)


def line(
    title: str,
    points: Sequence[tuple[datetime, float]],
    dots: Sequence[tuple[datetime, float, int, str]] = (),
) -> SafeString:
    """A value between 0 and 1 over time. A dot is a moment, a value, a colour and what happened."""
    first, last = points[0][0], points[-1][0]
    span = max((last - first).total_seconds(), 1)

    def x(moment: datetime) -> str:
        return _percent(_LEFT + (99 - _LEFT) * (moment - first).total_seconds() / span)

    marks = _scale(1, lambda value: f"{value:g}")
    marks += [
        _element("line", "", "line", x1=x(before), y1=_y(old, 1), x2=x(after), y2=_y(new, 1))
        for (before, old), (after, new) in pairwise(points)
    ]
    marks += [
        _element("circle", _element("title", tip), f"dot series-{colour}", cx=x(moment), cy=_y(value, 1), r=5)
        for moment, value, colour, tip in dots
    ]
    pattern = "j M" if span > 2 * 86_400 else "j M H:i"
    for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        moment = timezone.localtime(first + (last - first) * share)
        marks.append(_label(format_time(moment, pattern), _LEFT + (99 - _LEFT) * share, anchor))
    return _svg(f"{title}: from {points[0][1]:.2f} to {points[-1][1]:.2f}", marks)


def error_rates(title: str, rates: Sequence[tuple[str, ErrorRate]]) -> SafeString:
    """A row for each: a dot at the rate, and a line across its interval."""
    top = round_up(math.ceil(100 * max((rate.high for _, rate in rates if rate.checked), default=1)))

    def x(share: float) -> str:
        return _percent(1 + 98 * 100 * share / top)

    marks, said = [], []
    for share, anchor in ((0, "start"), (0.5, "middle"), (1, "end")):
        marks.append(_label(f"{top * share:g}%", 1 + 98 * share, anchor))
    for row, (name, rate) in enumerate(rates):
        y = round((row + 0.7) * _BASE / len(rates))
        marks.append(_element("line", "", "gridline", x1=x(0), x2=x(top / 100), y1=y, y2=y))
        if rate.rate is None:
            said.append(f"{name}: none checked")
        else:
            interval = f"{rate.low:.1%} to {rate.high:.1%}"
            said.append(f"{name}: {rate.rate:.1%} ({interval}), {rate.wrong:,} wrong of {rate.checked:,}")
            colour = f"series-{row + 1}"
            marks.append(_element("line", "", f"line {colour}", x1=x(rate.low), x2=x(rate.high), y1=y, y2=y))
            marks.append(_element("circle", "", f"dot {colour}", cx=x(rate.rate), cy=y, r=6))
        marks.append(_element("text", said[-1], x=x(0), y=y - 13))
    return _svg(f"{title}. {'. '.join(said)}", marks)


def round_up(value: int) -> int:
    """The top of a scale: a round number whose half is whole."""
    unit: int = 10 ** (len(str(value)) - 1)
    return next(top for factor in (1, 2, 3, 4, 6, 8, 10) if (top := factor * unit) >= value and top % 2 == 0)


def _scale(top: float, written: Callable[[float], str]) -> list[SafeString]:
    marks = []
    for value in (0, top / 2, top):
        y = _y(value, top)
        marks.append(_element("line", "", "gridline", x1=0, x2="100%", y1=y, y2=y))
        marks.append(_element("text", written(value), x=0, y=y - 4))
    return marks


def _y(value: float, top: float) -> float:
    return round(_BASE - (_BASE - _TOP) * value / top, 1)


def _percent(value: float) -> str:
    return f"{value:.2f}%"


def _label(text: str, x: float, anchor: str) -> SafeString:
    return _element("text", text, x=_percent(x), y=HEIGHT - 6, **{"text-anchor": anchor})


def _element(tag: str, inside: str, css: str = "", /, **attributes: object) -> SafeString:
    written = format_html_join("", ' {}="{}"', (({"class": css} if css else {}) | attributes).items())
    return format_html("<{0}{1}>{2}</{0}>", tag, written, inside)


def _svg(description: str, marks: Sequence[SafeString]) -> SafeString:
    named = {"role": "img", "aria-label": description}
    return _element("svg", SafeString("".join(marks)), "chart", width="100%", height=HEIGHT, **named)
