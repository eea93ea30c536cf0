"""Topic-guided variational autoencoders: corpus -> models -> training -> decoding -> metrics -> report.

`tgvae.load` opens a model and `tgvae.fit` trains one. PyTorch is imported only when they are first used.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tgvae.errors import UserError

if TYPE_CHECKING:
    from tgvae.api.fitting import fit, fit_topics
    from tgvae.api.trained import Trained, load
    from tgvae.api.transformer import TopicTransformer

__all__ = ["TopicTransformer", "Trained", "UserError", "fit", "fit_topics", "load", "workflow_folder"]
_MODULES = {"fit": "fitting", "fit_topics": "fitting", "TopicTransformer": "transformer"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'tgvae' has no attribute {name!r}")
    return getattr(import_module(f"tgvae.api.{_MODULES.get(name, 'trained')}"), name)


def workflow_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "workflow").is_dir() else package.parent) / "workflow"
