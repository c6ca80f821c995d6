"""An upload's preview, steps and failures."""

import os

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from governance import limits
from tests.transfer.support import texts

ROWS = limits.BATCH + 2


@pytest.fixture
def page(signed_in):
    page = signed_in("admin")
    page.goto(reverse("transfer"))
    return page


def choose(page, path, content):
    path.write_text(content)
    page.get_by_label("File", exact=True).set_input_files(path)


def test_a_long_import_shows_progress_and_outlasts_a_lost_connection_and_a_reload(world, page, tmp_path):
    rows = "key,text,scope,date\n" + "".join(f"k{n},Shelf {n}.,acme,2025-04-03\n" for n in range(ROWS))
    choose(page, tmp_path / "a.csv", rows)
    expect(page.get_by_text("The first 1,000 of 1,002 rows")).to_be_visible()
    expect(page.get_by_text("3 April 2025").first).to_be_visible()
    answers = iter(["continue_", "abort"])
    page.route("**/transfer/", lambda route: getattr(route, next(answers, "continue_"))())
    page.get_by_role("button", name="Import the file").click()
    expect(page.get_by_text("1,000 of 1,002 rows are done")).to_be_visible()
    expect(page.locator("#offline")).to_be_visible()
    expect(page.get_by_role("button", name="Continue")).to_be_enabled()
    assert len(texts(world)) == limits.BATCH

    page.reload()
    choose(page, tmp_path / "a.csv", rows)
    page.get_by_role("button", name="Import the file").click()
    expect(page.get_by_text("The import is done")).to_be_visible()
    assert len(texts(world)) == ROWS


def test_a_file_that_changed_or_is_too_large_is_called_so(world, page, tmp_path):
    choose(page, file := tmp_path / "a.csv", "text\nThe gate is green.")
    expect(page.get_by_text("nothing is stored yet")).to_be_visible()
    file.write_text("text\nThe gate is red, and open.")
    os.utime(file, (0, 10**9))
    page.get_by_role("button", name="Import the file").click()
    expect(page.get_by_text("changed or moved after you chose it")).to_be_visible()
    expect(page.locator("#offline")).to_be_hidden()

    choose(page, file, "text\nThe gate is red.")
    expect(page.get_by_text("nothing is stored yet")).to_be_visible()
    choose(page, tmp_path / "b.csv", "x" * (limits.REQUEST + 1))
    expect(page.get_by_text("over the limit of 16 MiB")).to_be_visible()
    expect(page.get_by_text("nothing is stored yet")).to_be_hidden()
    assert texts(world) == []
