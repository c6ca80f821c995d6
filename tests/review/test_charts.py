from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from review import charts

DAYS = [datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(2)]


@given(st.integers(0, 10**9))
def test_a_scale_holds_its_value_and_halves_evenly(value):
    top = charts.round_up(value)
    assert value <= top <= max(2 * value, 2)
    assert top % 2 == 0


def test_bars_are_stacked_in_proportion():
    series = [charts.Series("A", charts.GREEN, [1, 0]), charts.Series("B", charts.RED, [3, 0])]
    lower, upper = (
        each.attrib for each in ElementTree.fromstring(charts.bars("T", DAYS, series)).iter("rect")
    )
    assert float(upper["height"]) == 3 * float(lower["height"])
    assert float(upper["y"]) + float(upper["height"]) == float(lower["y"])


def test_labels_stay_text():
    markup = '"><script>'
    drawn = ElementTree.fromstring(charts.bars(markup, DAYS, [charts.Series(markup, charts.RED, [1, 1])]))
    assert drawn.attrib["aria-label"].startswith(markup)
    assert {each.tag for each in drawn.iter()} == {"svg", "line", "text", "rect", "title"}


def test_a_line_of_one_moment_can_be_drawn():
    assert "0.50" in charts.line("Trust", [(DAYS[0], 0.5)])
