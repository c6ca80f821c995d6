"""Fetching and opening a model. Weights only: neither a pickle nor a model's own code is ever run."""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers

from governance.judges.choice import Choice

_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


class Unusable(Exception):
    def __init__(self, choice: Choice, cause: str) -> None:
        super().__init__(
            f"the model {choice.source} cannot be loaded: {cause}. "
            f"Set {choice.variable} to a model's name on the hub, or to a folder that holds one."
        )


class Network:
    def __init__(self, choice: Choice, kind: Any, unused: tuple[str, ...] = ()) -> None:
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        is_folder = choice.source.startswith(("/", ".", "~"))
        if is_folder and not Path(choice.source).is_dir():
            raise Unusable(choice, "there is no such folder")
        try:
            folder = Path(choice.source) if is_folder else _from_hub(choice)
            self.model, report = kind.from_pretrained(
                folder,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
            self.tokeniser = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # the hub, the file formats and the models each raise their own kinds
            raise Unusable(choice, str(error).strip().partition("\n")[0].rstrip(".")) from error
        # Transformers makes up what a folder lacks, and the scores would then be noise.
        if lacks := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
            raise Unusable(choice, f"its weights lack {lacks[0]}")
        if len(self.tokeniser) < self.model.config.vocab_size / 2:
            raise Unusable(choice, "its tokeniser is missing; save that with `save_pretrained` too")
        self.model.eval()
        self.name = folder.name if is_folder else choice.source  # agents see the name, so not a path
        self.fingerprint = _fingerprint(folder)
        self.id = hashlib.sha256(self.fingerprint.encode()).hexdigest()[:16]


def _from_hub(choice: Choice) -> Path:
    """The local copy, if there is one: a server that has its models asks nothing of the network."""
    wanted = {"revision": choice.revision, "allow_patterns": _FILES}
    with suppress(OSError):
        folder = Path(huggingface_hub.snapshot_download(choice.source, local_files_only=True, **wanted))
        if any(folder.glob("*.safetensors")):  # the largest file, which a broken download lacks
            return folder
    size = f" ({choice.megabytes} MB)" if choice.megabytes else ""
    place = huggingface_hub.constants.HF_HUB_CACHE
    print(f"Downloading the model {choice.source}{size} from Hugging Face to {place}.", file=sys.stderr)
    return Path(huggingface_hub.snapshot_download(choice.source, **wanted))


def _fingerprint(folder: Path) -> str:
    """Of the weights, so that a copy in a folder counts as the model that it is."""
    digests = []
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return "+".join(digests)
