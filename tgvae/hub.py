"""Pretrained language models, from the Hugging Face hub or a folder. They need the extra `pretrained`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tgvae.errors import UserError
from tgvae.files import sha256


def require_extra() -> None:
    if not find_spec("transformers"):
        raise UserError("A pretrained model needs the extra `pretrained`: pip install '.[pretrained]'")


def pinned(name: str) -> dict[str, str]:
    """The settings that name this model as it is today."""
    if (folder := Path(name).expanduser()).is_dir():
        return {"name": str(folder.resolve()), "revision": sha256(folder)}
    with _opening(name):
        from huggingface_hub import hf_hub_download

        return {"name": name, "revision": Path(hf_hub_download(name, "config.json")).parent.name}


@cache
def tokeniser(name: str, revision: str) -> Any:
    with _opening(name):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(name, **_at(name, revision))


def width(name: str, revision: str) -> int:
    """Of its embeddings. This reads no weights."""
    with _opening(name):
        from transformers import AutoConfig

        return int(AutoConfig.from_pretrained(name, **_at(name, revision)).hidden_size)


@cache
def language_model(name: str, revision: str, device: Any, dtype: Any) -> Any:
    """Frozen. Only safetensors are read, and no code that comes with a model is run."""
    with _opening(name):
        from transformers import AutoModelForCausalLM

        options = {"dtype": dtype, "use_safetensors": True, **_at(name, revision)}
        model: Any = AutoModelForCausalLM.from_pretrained(name, **options)
    return model.to(device).eval().requires_grad_(False)


@cache
def _at(name: str, revision: str) -> dict[str, Any]:
    if not Path(name).is_dir():
        return {"revision": revision, "trust_remote_code": False}
    if (digest := sha256(Path(name))) != revision:
        raise UserError(f"{name} has changed: its digest is {digest}, and its `revision` says {revision}.")
    return {"trust_remote_code": False}


@contextmanager
def _opening(name: str) -> Iterator[None]:
    require_extra()
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Cannot open the pretrained model {name} ({reason}). Name a causal language model with "
            "safetensors on the Hugging Face hub, or a folder that holds one."
        ) from error
