"""Building a model by name, and its folder on disk: model.json and weights.safetensors."""

from importlib import import_module
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.device import best_device
from tgvae.errors import UserError
from tgvae.files import read_json, write_json
from tgvae.models.base import Model

FORMAT = 2
DESCRIPTION = "model.json"
WEIGHTS = "weights.safetensors"
DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    AssertionError,
    ImportError,
    RuntimeError,
    SafetensorError,
)


def build(architecture: Architecture, lexicon: Lexicon) -> Model:
    if architecture.topics > len(lexicon.topic_words):
        raise UserError(
            f"{architecture.topics} topics cannot be made of {len(lexicon.topic_words)} topic words. "
            "Ask for fewer `topics`, or lower the corpus's `vocabulary.topic_min_documents`."
        )
    return import_module(architecture.module).MODEL(architecture, lexicon)


def save(model: Model, folder: Path) -> None:
    description = {"architecture": model.architecture.model_dump(), "lexicon": model.lexicon.stored()}
    write_json(folder / DESCRIPTION, {"format": FORMAT, **description, "sizes": model.sizes}, indent=None)
    # Copies, since safetensors refuses shared memory: tied weights, and cuDNN's flat buffer for a GRU.
    weights = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
    (folder / WEIGHTS).write_bytes(safetensors.torch.save(weights))


def load(folder: Path, device: torch.device | None = None) -> Model:
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format"] > FORMAT:
            raise UserError(f"{folder} was saved by a newer tgvae. Upgrade tgvae to open it.")
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        if description["format"] == 1:
            _upgrade_format_1(description, weights)
        model = build(Architecture(**description["architecture"]), Lexicon(**description["lexicon"]))
        model.load_state_dict(weights)
        model.sizes = description.get("sizes", [])
    except DAMAGE as error:
        reason = str(error).partition("\n")[0] or "settings are missing"
        raise UserError(
            f"{folder} is not a whole model folder ({reason}). "
            "Name a folder under results/STUDY/models, or train the model again."
        ) from error
    return model.to(device or best_device()).eval()


def _upgrade_format_1(description: dict[str, Any], weights: dict[str, torch.Tensor]) -> None:
    """There a model's name decided its cell, and `topic-rnn` took its topics straight from its biases."""
    architecture = description["architecture"]
    architecture["network"]["cell"] = "lstm" if architecture["model"] in ("lda-lstm", "tdlm") else "gru"
    if architecture["model"] == "topic-rnn":
        del weights["document_length"]
        bias = weights["decoder.output.topic_bias"][description["lexicon"]["topic_words"]]
        weights["fitted"] = bias.T.softmax(1)
