"""Sweeps: where a setting is a list, each of its values gives a cell or a trial."""

from collections.abc import Collection
from itertools import product
from typing import Any, NamedTuple

from tgvae.config.schema import CellSettings, Overlay
from tgvae.config.validation import validate
from tgvae.errors import UserError

# The other groups say how a model is measured, and choosing among measures would be no fair test.
SWEPT_GROUPS = (
    "network",
    "latent",
    "topic_model",
    "plus",
    "transformer",
    "training",
    "summary",
    "vision",
    "decoding",
)
LEARNING_RATE = ("training", "learning_rate")

Key = tuple[str, str]  # a group, and a setting in it


class Choice(NamedTuple):
    """One value of each list."""

    sweep: str  # names the values, as in hidden-64.dropout-0.1
    settings: CellSettings
    trial_rates: tuple[float, ...]  # the learning rates among which short trials decide, if any


def choices(overlay: Overlay, groups: Collection[str], where: str) -> list[Choice]:
    """Every combination of the lists in `groups`, which are those that a model reads."""
    found: dict[str, Choice] = {}
    keys = [key for key in _lists(overlay) if key[0] in groups]
    for settings in combinations(overlay, where):
        has_trials = LEARNING_RATE in keys and settings.training.trial_steps > 0
        named = [key for key in keys if not (has_trials and key == LEARNING_RATE)]
        sweep = ".".join(label(key, getattr(getattr(settings, group), key)) for group, key in named)
        choice = found.setdefault(sweep, Choice(sweep, settings, ()))
        if has_trials and settings.training.learning_rate not in choice.trial_rates:
            found[sweep] = choice._replace(trial_rates=(*choice.trial_rates, settings.training.learning_rate))
    return list(found.values())


def combinations(overlay: Overlay, where: str) -> list[CellSettings]:
    """The settings for every combination of all lists. Each is validated."""
    lists = _lists(overlay)
    for (group, key), values in lists.items():
        if not values:
            raise UserError(f"The setting `{where}{group}.{key}` is an empty list. Give it a value.")
    found = []
    for chosen in product(*lists.values()):
        single = {group: dict(settings) for group, settings in overlay.items()}
        for (group, key), value in zip(lists, chosen, strict=True):
            single[group][key] = value
        found.append(validate(CellSettings, single, where))
    return found


def label(key: str, value: object) -> str:
    return f"{key}-{value}".replace("_", "-").lower()


def _lists(overlay: Overlay) -> dict[Key, list[Any]]:
    return {
        (group, key): values
        for group in SWEPT_GROUPS
        for key, values in overlay[group].items()
        if isinstance(values, list)
    }
