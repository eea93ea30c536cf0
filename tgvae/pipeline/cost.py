"""Costs, known before any data is read: as measured where records say, and else from a cell's arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass

from tgvae.pipeline.measured import Measured
from tgvae.pipeline.plan import Plan
from tgvae.pipeline.step import step_named
from tgvae.pipeline.study import Study

# Operations a second. The core's is fitted to timings on an AMD EPYC with bfloat16; the GPU's is a guess.
CPU_CORE = 5.5e11
GPU = 3e13
HALF_SPEED_WIDTH = 300  # with this many hidden units, a core spends half its time outside matrix products
TOKENS_PER_PIECE = 19
TOKENS_PER_SUMMARY = 10
DISTINCT_TARGETS = 0.25  # the share of a step's targets that are candidates only because they are targets
TOKENS_PER_DOCUMENT = 270
PRETRAINED_WEIGHTS = 135_000_000  # of the default model
PRETRAINED_TOKENS = 70  # with the prefix


@dataclass(frozen=True)
class Cost:
    study: Study
    plan: Plan
    device: str = "cpu"

    @property
    def training_seconds(self) -> float:
        """Six operations for each weight that a token meets: a multiplication and an addition, thrice."""
        if self.plan.cell.name in self.study.bases:
            return 0
        run = self.plan.run
        if run.architecture.pretrained:  # its weights get no gradient
            return 4 * PRETRAINED_WEIGHTS * PRETRAINED_TOKENS * run.steps * run.batch / self._speed
        tokens = TOKENS_PER_SUMMARY if run.architecture.summary else TOKENS_PER_PIECE
        words: float = self._words
        if drawn := run.words_to_sample(self._words, self.device):
            words = min(words, drawn + DISTINCT_TARGETS * tokens * run.batch)
        weights = self._encoder_weights + tokens * self._decoder_weights(words)
        return 6 * weights * run.steps * run.batch / self._speed

    @property
    def scoring_seconds(self) -> float:
        """Two operations for each weight, over the whole vocabulary: validation, perplexity and samples."""
        plan = self.plan
        run = self.plan.run
        if run.architecture.pretrained:
            return self.training_seconds / 2
        if plan.task.searches:
            return 0.1 * self.training_seconds
        likelihood = plan.likelihood
        sampling = plan.settings.sampling
        passes = likelihood.samples
        if run.architecture.ignores_flow or (likelihood.shuffled_topics and plan.cell.topics):
            passes *= 2
        whole_split = self.study.corpora[plan.cell.dataset].rough_test_documents
        documents = passes * sum(likelihood.documents_of(name) or whole_split for name in ("valid", "test"))
        documents += run.validations * run.validation_documents
        sentences = sampling.sentences + plan.cell.topics * sampling.per_topic
        sentences += len(sampling.temperatures) * sampling.per_temperature
        tokens = documents * TOKENS_PER_DOCUMENT + sentences * TOKENS_PER_PIECE
        return 2 * self._decoder_weights(self._words) * tokens / self._speed

    @property
    def weights(self) -> int:
        """Embeddings, output layer, topic model and three GRUs, whether or not the model has them all."""
        if self.plan.run.architecture.pretrained:
            return PRETRAINED_WEIGHTS // 3  # frozen ones need less memory
        network = self.plan.run.architecture.network
        return (network.embedding + network.hidden) * (3 * self._words // 2 + 9 * network.hidden)

    @property
    def _words(self) -> int:
        return self.study.corpora[self.plan.cell.dataset].rough_words

    @property
    def _gru_weights(self) -> int:
        network = self.plan.run.architecture.network
        return 3 * network.hidden * (network.embedding + network.hidden)

    @property
    def _encoder_weights(self) -> float:
        """For one piece. An encoder is a GRU in both directions."""
        architecture = self.plan.run.architecture
        if architecture.summary:
            return 2 * self._gru_weights * architecture.summary.source_length
        if architecture.latent and not architecture.plus:
            return 2 * self._gru_weights * TOKENS_PER_PIECE
        return 0

    def _decoder_weights(self, words: float) -> float:
        """For one token. A summariser's decoder also takes in the attention's context."""
        architecture = self.plan.run.architecture
        if transformer := architecture.transformer:
            width = architecture.network.embedding
            layer = width * (4 * width + 2 * architecture.network.hidden + transformer.span)
            return transformer.layers * layer + (width + architecture.topics) * words
        grus = 3 if architecture.summary else 1
        return grus * self._gru_weights + architecture.network.hidden * words

    @property
    def _speed(self) -> float:
        architecture = self.plan.run.architecture
        hidden = architecture.network.embedding if architecture.transformer else architecture.network.hidden
        return CPU_CORE * hidden / (hidden + HALF_SPEED_WIDTH) if self.device == "cpu" else GPU


def needs_gpu(study: Study, plan: Plan) -> bool:
    trained = study.plans[study.bases.get(plan.cell.name, plan.cell.name)]
    return Cost(study, trained).training_seconds > 3600 * study.cpu_hours


def describe(study: Study, plans: list[Plan], measured: Measured) -> str:
    """The time to train and score all of `plans`, with their trials."""
    trials = {name for plan in plans for name in plan.trials}

    def seconds(steps: Sequence[str], name: str, device: str) -> float | None:
        entries = [entry for step in steps if (entry := measured.entry(step, name, device))]
        if len(entries) < len(steps):
            return None
        cores = (entry["hardware"].get("threads", 1) if device == "cpu" else 1 for entry in entries)
        return sum(entry["seconds"] * count for entry, count in zip(entries, cores, strict=True))

    def duration(device: str, unit: str, otherwise: str) -> str:
        total = 0.0
        known = 0
        for plan in plans:
            steps = [step for step in plan.steps if step_named(step).resources.gpu]
            cost = Cost(study, plan, device)
            if found := seconds(steps, plan.cell.name, device):
                known += 1
            total += found or cost.training_seconds + cost.scoring_seconds
        for name in trials:
            total += (
                seconds(["trial"], name, device) or Cost(study, study.trials[name], device).training_seconds
            )
        time = f"{total / 3600:,.0f} hours" if total > 7200 else f"{max(1, total / 60):.0f} min"
        if known == len(plans):
            return f"{time} of {unit} (as measured)"
        return f"{time} of {unit} ({f'measured for {known} cells, and else ' if known else ''}{otherwise})"

    on_cpu = duration("cpu", "one CPU core", "an estimate; up to five times that without bfloat16")
    return f"{on_cpu}, or {duration('cuda', 'a GPU', 'a guess')}"
