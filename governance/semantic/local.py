"""The models on this machine's CPU. The only module that imports PyTorch."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from governance import semantic

_TOKENS = 256  # of a text to embed, or of a pair to judge
_CHARACTERS = 16 * _TOKENS  # spares the tokeniser the rest of a long text
_EMBEDDED_AT_ONCE = 16


class LocalModels:
    def __init__(self) -> None:
        # `serve` forks after loading, and a pool of threads does not survive a fork.
        torch.set_num_threads(1)
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        self._judge = _Network(semantic.NLI_MODEL, transformers.AutoModelForSequenceClassification)
        self._embedder = _Network(semantic.EMBEDDING_MODEL, transformers.AutoModel, unused=("pooler.",))
        self._labels = {label.lower(): at for at, label in self._judge.model.config.id2label.items()}
        if not {"contradiction", "entailment"} <= self._labels.keys():
            raise semantic.unavailable(
                f"{semantic.NLI_MODEL} names no NLI model: "
                f"{self._judge.name} lacks the labels `contradiction` and `entailment`."
            )
        self._judge.require_whole()
        self._embedder.require_whole()
        self.name = self._judge.name

    def vectors(self, texts: Sequence[str]) -> list[list[float]]:
        found: list[list[float]] = []
        for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
            tokens = self._embedder.tokens(texts[start : start + _EMBEDDED_AT_ONCE])
            words = self._embedder.run(tokens).last_hidden_state * tokens["attention_mask"].unsqueeze(-1)
            found += torch.nn.functional.normalize(words.sum(dim=1)).tolist()
        return found

    def contradiction(self, premise: str, hypothesis: str) -> float:
        return self._probability("contradiction", self._judge.tokens([premise], [hypothesis]))

    def entailment(self, premise: str, hypothesis: str) -> float:
        tokens = self._judge.tokens([premise], [hypothesis])
        # What was cut off may be the very thing that does not follow.
        if tokens["input_ids"].numel() >= _TOKENS or max(len(premise), len(hypothesis)) > _CHARACTERS:
            return 0
        return self._probability("entailment", tokens)

    def _probability(self, label: str, tokens: Any) -> float:
        return float(self._judge.run(tokens).logits[0].softmax(dim=0)[self._labels[label]])


class _Network:
    def __init__(self, variable: str, kind: Any, unused: tuple[str, ...] = ()) -> None:
        source = semantic.chosen(variable)
        folder = Path(source).expanduser()
        if folder.is_dir():
            source, self.name = str(folder), folder.resolve().name  # agents see the name, so not its path
        elif source.startswith(("/", ".", "~")):
            raise semantic.unavailable(f"{variable} names the folder {source}, which does not exist.")
        else:
            self.name = source
        self._variable, self._source = variable, source
        try:
            # Weights only: neither a pickle nor a model's own code is ever run.
            self.model, loading = kind.from_pretrained(
                source,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        except Exception as error:  # the hub, the file formats and the models each raise their own kinds
            raise self._unusable(str(error).strip().partition("\n")[0].rstrip(".")) from error
        self.model.eval()
        self._lacks = sorted(key for key in loading["missing_keys"] if not key.startswith(unused))
        self._tokenising = threading.Lock()  # a call changes the tokeniser's settings

    def require_whole(self) -> None:
        """Transformers makes up what a folder lacks, and the model's scores would then be noise."""
        if self._lacks:
            raise self._unusable(f"Its weights lack {self._lacks[0]}")
        if len(self._tokeniser) < self.model.config.vocab_size / 2:
            raise self._unusable("Its tokeniser is missing; save that with `save_pretrained` too")

    def _unusable(self, cause: str) -> Exception:
        return semantic.unavailable(
            f"the model {self._source} cannot be loaded: {cause}. "
            f"Set {self._variable} to a model's name on the hub, or to a folder that holds one."
        )

    def tokens(self, *columns: Sequence[str]) -> Any:
        cut = [[text[:_CHARACTERS] for text in texts] for texts in columns]
        with self._tokenising:
            return self._tokeniser(
                *cut, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
            )

    def run(self, tokens: Any) -> Any:
        with torch.inference_mode():
            return self.model(**tokens)
