"""Pictures and clips as features. Only this package needs the extra `visual`."""

from importlib.util import find_spec

from tgvae.errors import UserError


def require_extra() -> None:
    if not all(map(find_spec, ("av", "transformers"))):
        raise UserError("Pictures and clips need the extra `visual`: pip install '.[visual]'")
