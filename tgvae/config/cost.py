"""Rough costs, from the arithmetic of a cell, known before any data is read."""

from tgvae.config.study import Plan, Study

# Operations a second, as orders of magnitude: a CPU core lies within a factor of two or three of this.
CPU_CORE, GPU = 1e11, 1e14
TOKENS_PER_PIECE = 20
SLOW_HOURS = 4  # of one core, for one cell


def training_operations(study: Study, plan: Plan) -> float:
    """Six for each weight that a token passes through: a multiplication and an addition, thrice."""
    run, network = plan.run, plan.run.architecture.network
    recurrent_layers = 3 if run.architecture.latent else 1  # the encoder runs in both directions
    weights = network.hidden * study.corpora[plan.cell.dataset].rough_words
    weights += recurrent_layers * 3 * network.hidden * (network.embedding + network.hidden)
    return 6 * weights * run.steps * run.batch * TOKENS_PER_PIECE


def core_hours(study: Study, plan: Plan) -> float:
    return training_operations(study, plan) / CPU_CORE / 3600


def needs_gpu(study: Study, plan: Plan) -> bool:
    return core_hours(study, plan) > SLOW_HOURS


def describe(study: Study, plans: list[Plan]) -> str:
    operations = sum(training_operations(study, plan) for plan in plans)
    cpu, gpu = _duration(operations / CPU_CORE), _duration(operations / GPU)
    return f"roughly {cpu} of one CPU core or {gpu} of a GPU"


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.0f} hours" if seconds > 7200 else f"{max(1, seconds / 60):.0f} min"
