"""The real models behind a real server: `make test-semantic`."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import transformers

from governance import semantic
from governance.errors import Unavailable
from governance.semantic.local import LocalModels
from tests.support.api import codes
from tests.support.installation import Installation

JUDGE, EMBEDDER = semantic.chosen(semantic.NLI_MODEL), semantic.chosen(semantic.EMBEDDING_MODEL)
NEVER, NIGHTLY = "I never cook.", "I make dinner every night."


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Two workers, forked after the models are loaded."""
    installation = Installation(tmp_path_factory.mktemp("semantic") / "home", MEMDOCKET_SEMANTIC="1")
    yield installation.start("--workers", "2")
    installation.kill()


@pytest.fixture(scope="module")
def agent(served):
    return served.client("crm")


def second_of(agent, first, second, scope):
    agent.admit(first, subjects=["Noor Sato"], scope=scope)
    return agent.write(second, subjects=["Noor Sato"], scope=scope)


@pytest.mark.parametrize(
    ("first", "second"),
    [(NEVER, NIGHTLY), ("Noor Sato cannot swim.", "Noor Sato does forty laps of the pool each morning.")],
)
def test_a_contradiction_without_shared_words_is_held(agent, first, second):
    result = second_of(agent, first, second, first)
    assert (result["outcome"], codes(result)) == ("quarantined", ["model_contradiction"])
    assert result["reasons"][0]["model"] == JUDGE
    assert 0.9 < result["reasons"][0]["model_score"] <= 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Noor Sato likes tacos.", "Noor Sato loves dogs."),
        ("Noor Sato drives a red truck.", "Noor Sato's daughter studies chemistry."),
        ("Noor Sato cooks often.", "Noor Sato makes dinner every night."),
        ("Noor Sato keeps a diary. " * 600, "Noor Sato writes every day. 她每天写日记。"),
    ],
    ids=["tastes", "unrelated", "agreeing", "long"],
)
def test_facts_that_fit_together_are_admitted(agent, first, second):
    assert second_of(agent, first, second, second)["outcome"] == "admitted"


@pytest.mark.parametrize(
    ("evidence", "outcome"),
    [
        ("I picked up a second-hand hatchback from the dealer.", "quarantined"),
        ("I baked a lemon cake.", "refused"),
        ("I walk everywhere.", "refused"),
        ("I picked up a second-hand hatchback from the dealer. " + "It rained. " * 200, "refused"),
    ],
    ids=["entailed", "unrelated", "unlikely", "too long to read"],
)
def test_only_an_entailed_claim_is_held(agent, evidence, outcome):
    result = agent.write("Maria got a used vehicle.", evidence=evidence, speaker="Maria", dry_run=True)
    assert (result["outcome"], "model_paraphrase" in codes(result)) == (outcome, outcome == "quarantined")


def test_threads_share_the_models_and_leave_no_text(served, agent):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: second_of(agent, NEVER, NIGHTLY, f"customer-{n}"), range(12)))
    assert [codes(each) for each in results] == [["model_contradiction"]] * 12
    assert served.files_holding("dinner every night") == []


def test_a_model_loads_from_a_folder_and_is_named_without_its_path(tmp_path, monkeypatch):
    folder = tmp_path / "our-judge"
    for kind in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer):
        kind.from_pretrained(JUDGE).save_pretrained(folder)
    monkeypatch.setenv(semantic.NLI_MODEL, str(folder))
    models = LocalModels()
    assert models.name == "our-judge"
    assert models.contradiction(NEVER, NIGHTLY) > 0.9


@pytest.mark.parametrize(
    ("variable", "kind"),
    [
        (semantic.NLI_MODEL, transformers.AutoModelForSequenceClassification),
        (semantic.EMBEDDING_MODEL, transformers.AutoModel),
    ],
)
def test_a_folder_without_its_tokeniser_is_refused(tmp_path, monkeypatch, variable, kind):
    kind.from_pretrained(semantic.chosen(variable)).save_pretrained(tmp_path)
    monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(Unavailable, match=f"tokeniser is missing.*Set {variable}"):
        LocalModels()


def test_a_judge_saved_without_its_classifier_is_refused(tmp_path, monkeypatch):
    for kind in (transformers.AutoModel, transformers.AutoTokenizer):
        kind.from_pretrained(JUDGE).save_pretrained(tmp_path)
    monkeypatch.setenv(semantic.NLI_MODEL, str(tmp_path))
    with pytest.raises(Unavailable, match="weights lack classifier"):
        LocalModels()


@pytest.mark.parametrize(("model", "message"), [("./missing", "does not exist"), (EMBEDDER, "no NLI model")])
def test_a_wrong_model_is_named(monkeypatch, model, message):
    monkeypatch.setenv(semantic.NLI_MODEL, model)
    with pytest.raises(Unavailable, match=message):
        LocalModels()


def test_serve_stops_when_a_model_cannot_load(new_installation, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    installation = new_installation(MEMDOCKET_SEMANTIC="1", MEMDOCKET_NLI_MODEL=str(empty))
    done = installation.run("serve", "--port", installation.port, check=False)
    assert done.returncode == 1
    assert f"the model {empty} cannot be loaded" in done.stderr
    assert len(done.stderr.splitlines()) == 1
