"""The `tgvae` command."""

import logging
from typing import Any

import click

from tgvae.cli import model, own, score, study, topics
from tgvae.errors import UserError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if isinstance(error, BrokenPipeError):  # click ends quietly
                raise
            raise click.ClickException(str(error)) from error


@click.group(
    cls=Commands,
    commands=[
        own.init,
        own.corpus,
        topics.fit_topics,
        topics.topics,
        topics.infer,
        topics.typical,
        topics.topics_by,
        model.generate,
        model.encode,
        model.decode,
        model.interpolate,
        model.perplexity,
        model.summarize,
        model.caption,
        score.score,
        study.doctor,
        study.cell,
        study.publish,
        study.lineage,
        study.audit,
        study.headlines,
    ],
)
@click.version_option(package_name="tgvae")
def main() -> None:
    """Topic-guided variational autoencoders. Whole studies run with `snakemake --cores all`."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tgvae").setLevel(logging.INFO)
