"""Figures of topics."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from tgvae.metrics.topics import separation
from tgvae.report.catalogue import has_topic_gaussians
from tgvae.report.figures import COLOURS, MARKERS, panel
from tgvae.report.results import TOPICS_SHOWN, Results, topics_for_users

PRIOR_SAMPLES = 100  # from each topic
NAMED = 15  # the largest topics, on a map
AREA = 5000  # of all circles together, in square points


def prior_map(results: Results) -> Figure:
    figure = Figure()
    for dataset, row, record in results.showcases(has_topic_gaussians):
        if not record:
            continue
        mean, deviation = (np.array(record.components[key][:TOPICS_SHOWN]) for key in ("mean", "deviation"))
        apart = separation({"mean": mean.tolist(), "deviation": deviation.tolist()}).value
        title = f"{dataset}: {results.label(dataset, row)}\n"
        axes = panel(figure, f"{title}{apart:.0%} under their own topic; by chance {1 / len(mean):.0%}")
        axes.set_axis_off()
        topic = np.arange(PRIOR_SAMPLES * len(mean)) % len(mean)
        z = np.random.default_rng(0).normal(mean[topic], deviation[topic])
        points = TSNE(init="random", max_iter=500, random_state=0).fit_transform(z)
        for index in range(len(mean)):
            name = f"{index}: {', '.join(record.topics[index][:2])}"[:24] if record.topics else str(index)
            own = points[topic == index]
            axes.scatter(
                own[:, 0],
                own[:, 1],
                s=14,
                color=COLOURS[index],
                marker=MARKERS[index],
                linewidths=0,
                label=name,
            )
    return figure


def topic_map(results: Results) -> Figure:
    figure = Figure()
    for dataset, row, record in topics_for_users(results):
        axes = panel(figure, f"{dataset}: {row}")
        axes.set_axis_off()
        sizes = np.array([portrait["size"] for portrait in record.portraits])
        places = np.array([portrait["place"] for portrait in record.portraits])
        axes.scatter(places[:, 0], places[:, 1], s=AREA * sizes, color=COLOURS[5], alpha=0.5, linewidths=0)
        for rank, topic in enumerate(np.argsort(-sizes)):
            name = f"{topic}\n{record.topics[topic][0][:14]}" if rank < NAMED else str(topic)
            axes.annotate(name, places[topic], ha="center", va="center")
        axes.margins(0.14)
    return figure
