"""Rough costs, from the arithmetic of a cell, known before any data is read."""

from tgvae.config.plan import Plan
from tgvae.config.study import Study

# Operations a second, as orders of magnitude: a CPU core lies within a factor of two or three of this.
CPU_CORE, GPU = 1e11, 1e14
TOKENS_PER_PIECE, TOKENS_PER_SUMMARY = 20, 10
SLOW_HOURS = 4  # of one core, for one cell


def training_operations(study: Study, plan: Plan) -> float:
    """Six for each weight that a token passes through: a multiplication and an addition, thrice."""
    architecture, network = plan.run.architecture, plan.run.architecture.network
    output = network.hidden * study.corpora[plan.cell.dataset].rough_words
    gru = 3 * network.hidden * (network.embedding + network.hidden)
    if architecture.summary:  # the encoder runs in both directions, and the decoder also takes its context
        weights = 2 * gru * architecture.summary.source_length + (3 * gru + output) * TOKENS_PER_SUMMARY
    else:
        weights = ((3 if architecture.latent else 1) * gru + output) * TOKENS_PER_PIECE
    return 6 * weights * plan.run.steps * plan.run.batch


def weights(study: Study, plan: Plan) -> int:
    """Embeddings, output layer, topic model and three GRUs, whether or not the model has them all."""
    network, words = plan.run.architecture.network, study.corpora[plan.cell.dataset].rough_words
    return (network.embedding + network.hidden) * (3 * words // 2 + 9 * network.hidden)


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
