"""Steering at matched fluency. Guidance buys steering with BLEU, so only equally fluent samples compare."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from tgvae.metrics.record import Record
from tgvae.metrics.score import Score, rounded
from tgvae.report.results import Results

MATCHED = {"steering": "steering_matched", "label": "steering_matched_label"}
FLUENCY = "test_bleu4"

Point = dict[str, Score]  # the scores at one strength of guidance


def with_matched_steering(results: Results) -> Results:
    """Add each guided model's steering midway in the range of test-BLEU-4 that all of its T and seed span."""
    rivals = defaultdict(list)
    for record in results.all:
        if record.by_guidance and record.cell.variant == "default":
            rivals[record.cell.dataset, record.cell.topics, record.cell.seed].append(record)
    matched = {}
    for records in rivals.values():
        curves = [curve(record, results.split) for record in records]
        fluencies = [[point[FLUENCY].value for point in points] for points in curves]
        highest = min(map(max, fluencies))
        lowest = min(max(map(min, fluencies)), highest)
        level = (lowest + highest) / 2
        for record, points in zip(records, curves, strict=True):
            if len(records) > 1:
                scores = record.scores + _at_level(points, level)
                matched[record.cell] = record.model_copy(update={"scores": scores})
    return Results(results.report, [matched.get(record.cell, record) for record in results.all])


def curve(record: Record, split: str) -> list[Point]:
    """By rising guidance."""
    ordered = (record.by_guidance[guidance] for guidance in sorted(record.by_guidance))
    return [{s.metric: s for s in scores if s.split in (split, "")} for scores in ordered]


def _at_level(points: list[Point], level: float) -> list[Score]:
    """The best steering that is at least this fluent. A sampler can alternate between two strengths."""
    options = [(point, point, 1.0) for point in points if point[FLUENCY].value >= level]
    for first, second in pairwise(points):
        before = first[FLUENCY].value
        after = second[FLUENCY].value
        if min(before, after) < level < max(before, after):
            options.append((first, second, (level - after) / (before - after)))
    blends = [{m: _blend(a[m], b[m], share) for m in MATCHED if m in a} for a, b, share in options]
    best = max(blends, key=lambda blend: blend["steering"].value)
    recipe = f"{FLUENCY}:{level:.3f}"
    return [score._replace(metric=MATCHED[metric], signature=recipe) for metric, score in best.items()]


def _blend(first: Score, second: Score, share: float) -> Score:
    parts = share * np.array(first.parts) + (1 - share) * np.array(second.parts)
    return first._replace(value=share * first.value + (1 - share) * second.value, parts=rounded(parts))
