"""Where a study keeps its files, relative to results/STUDY. The workflow and the commands share these."""

SOURCE = "data/{dataset}/source"
TOKENS = "data/{dataset}/tokens.npz"
FEATURES = "data/{dataset}/features.npz"
CORPUS = "data/{dataset}/corpus.npz"
EXPORT = "export/{dataset}.jsonl"

MODEL = ["models/{cell}/model.json", "models/{cell}/weights.safetensors"]
TRIAL = "cells/{cell}/trial.json"
CURVE = "cells/{cell}/training.json"
LIKELIHOOD = "cells/{cell}/likelihood.json"
FLUENCY = "cells/{cell}/fluency.json"
SAMPLES = "cells/{cell}/samples.json"
SUMMARIES = "cells/{cell}/summaries.json"
SCORES = "cells/{cell}/scores.json"
RECORD = "records/{cell}.json"

METRICS = ["metrics.csv", "metrics.json"]
REPORT = "report.html"
TABLE = "tables/{name}.{kind}"
FIGURE = "figures/{name}.{kind}"
WORK = ".work"  # locks, drafts and checkpoints; nothing in it is a result


def lineage(step: str, name: str) -> str:
    return f"lineage/{step}/{name}.json"
