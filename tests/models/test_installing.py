"""The heads and word lists are data, which a distribution could leave out."""

import pytest

from governance.clients import Client
from tests.support.distributions import git_url, installed_from, wheel


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_server_judges_and_recalls_with_the_models(origin, tmp_path, agent):
    site = installed_from(origin, tmp_path, "[semantic]")
    del site.environment["MEMDOCKET_SEMANTIC"]
    claim = {"text": "Has two children", "evidence": "I've got two kids.", "scope": origin.__name__}
    try:
        token = site.start().run("token", "create", "assistant").stdout
        with Client(site.url, token, scope=claim["scope"], timeout=120) as client:
            assert client.me().judge == "models"
            memory = client.write(**claim).memory
            # Without its heads the model would score otherwise than in the checkout.
            expected = agent.post("/memories", **claim).json()["memory"]["support"]["score"]
            assert memory.support.score == pytest.approx(expected, abs=0.002)
            client.write("Is allergic to peanuts")
            recalled = client.recall("Suggest a snack for me")
            assert recalled.searched_by == "reranker"
            assert recalled.results[0].memory.text == "Is allergic to peanuts"
    finally:
        site.kill()
