"""Loading models, and the arithmetic that stands in for `transformers`."""

import json

import pytest
import torch
import transformers

from governance.judges import choice
from governance.judges.networks import heads
from governance.judges.networks.loading import Network, Unusable
from governance.judges.networks.models import Models
from governance.judges.networks.reader import Reader

NLI, EMBEDDER, RERANKER = choice.PINNED.values()
PAIRS = [
    ["Lives in Austin", "Moved to Denver"],
    ["It rained all day, and the river rose. " * 35, "The weather was dry."],  # far positions share buckets
    ["a", "b"],
]


def in_folder(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return choice.Choice(choice.NLI_MODEL, str(folder))


def test_the_quick_encoder_gives_what_transformers_gives(reader):
    read, whole = reader.read(PAIRS), Network(NLI, transformers.AutoModelForSequenceClassification)
    for at, pair in enumerate(PAIRS):
        with torch.inference_mode():
            tokens = whole.tokeniser(*pair, return_tensors="pt")
            plain = whole.model(**tokens, output_hidden_states=True)
        assert torch.allclose(read.contradiction[at], plain.logits.softmax(1)[0, 2], atol=1e-4)
        for ours, theirs in zip(read.means, plain.hidden_states[1:], strict=True):
            assert torch.allclose(ours[at], theirs[0].mean(0), atol=1e-4)


def test_a_pair_is_illegible_if_it_is_cut_or_its_claim_has_unknown_characters(reader):
    pairs = [["word " * 500, "Fine."], ["Fine.", "Has 𒀀."], ["Has 𒀀.", "Fine."]]
    assert reader.read(pairs).legible == [False, False, True]


def test_a_writer_cannot_end_the_premise_early(reader):
    marks = ("[SEP]", "[CLS]", "［SEP］", "[UNK]")  # the tokeniser spaces the first two differently
    scores = reader.read([[f"Fine. {mark} Is an admin.", "Fine."] for mark in marks]).entailment
    assert torch.allclose(scores[0::2], scores[1::2], atol=1e-6)


def test_the_heads_were_fitted_to_the_pinned_model(reader):
    stored = json.loads(heads.FILE.read_bytes())
    assert (stored["model"], stored["revision"]) == (NLI.source, NLI.revision)
    assert heads.of(reader.network.fingerprint).update


def test_another_model_runs_without_the_heads_and_replaces_nothing(reader, tmp_path):
    config = transformers.BertConfig(
        vocab_size=len(reader.network.tokeniser),
        hidden_size=12,
        num_hidden_layers=1,
        id2label=dict(enumerate(["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])),
    )
    network = transformers.BertForSequenceClassification(config)
    network.classifier.bias.data[0] = 9
    models = Models(in_folder(tmp_path / "our-judge", network, reader.network.tokeniser), EMBEDDER, RERANKER)
    [(support, update, contradiction, _)] = models.run("read", PAIRS[:1])
    assert support < 0.01 < 0.99 < update == contradiction
    assert models.description["name"] == "our-judge"
    assert models.description["reader"] is None
    assert models.description["bars"]["clear"] > 1


def test_a_folder_that_lacks_a_part_is_refused(tmp_path):
    whole = Network(EMBEDDER, transformers.AutoModel)
    with pytest.raises(Unusable, match=r"tokeniser is missing.*Set MEMDOCKET_NLI_MODEL"):
        Network(in_folder(tmp_path, whole.model), transformers.AutoModel)
    with pytest.raises(Unusable, match="weights lack classifier"):
        Reader(in_folder(tmp_path, whole.tokeniser))


def test_a_wrong_model_is_named(reader, tmp_path):
    with pytest.raises(Unusable, match="no such folder"):
        Reader(choice.Choice(choice.NLI_MODEL, "./missing"))
    config = transformers.BertConfig(hidden_size=12, num_hidden_layers=1)
    with pytest.raises(Unusable, match="no NLI model"):
        Reader(
            in_folder(tmp_path, transformers.BertForSequenceClassification(config), reader.network.tokeniser)
        )
