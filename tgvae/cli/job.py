"""Run one job for the workflow: python -m tgvae.cli.job JSON always|unless-current none|wanted|needed LOG

The third argument says whether the job was given a GPU, and whether it would take too long without.
"""

import errno
import logging
import os
import sys
from contextlib import nullcontext
from pathlib import Path

from tgvae.errors import UserError
from tgvae.gpus import least_used_gpu, unusable
from tgvae.pipeline import paths
from tgvae.pipeline.job import Job
from tgvae.pipeline.running import run

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(job: str, when: str, gpu: str, log_file: str) -> int:
    os.environ["TQDM_DISABLE"] = "1"
    # The log takes everything. The screen takes progress; the workflow prints the causes of failures last.
    screen = logging.StreamHandler()
    screen.addFilter(lambda record: logging.DEBUG < record.levelno < logging.ERROR)
    screen.setFormatter(logging.Formatter(f"{Path(log_file).stem}: %(message)s"))
    logging.raiseExceptions = False  # a full disk fails the log too
    log = logging.getLogger("tgvae")
    log.setLevel(logging.DEBUG)
    log.addHandler(screen)
    try:
        logging.basicConfig(
            format="%(levelname)s %(message)s", filename=log_file, filemode="w", encoding="utf-8"
        )
        with least_used_gpu(Path(paths.WORK, "gpus")) if gpu != "none" else nullcontext():
            if gpu != "none":
                _look_for_gpu(is_needed=gpu == "needed")
            run(Job.from_json(job), Path(), force=when == "always")
    except UserError as error:
        log.error(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            log.warning(message := "The disk is full. Make room, and run the same command again.")
            log.error(message)
        else:
            log.exception("%r. The traceback is in %s", error, Path(log_file).absolute())
    else:
        log.debug("done")  # a log that ends in neither this nor an error is that of a killed job
        return 0
    return 1


def _look_for_gpu(is_needed: bool) -> None:
    """On a cluster, only the job itself can see its card."""
    import torch

    if torch.cuda.is_available() and not unusable():
        return
    cause = unusable() or "The job asked for a GPU, and sees none."
    if is_needed:
        raise UserError(f"{cause} On a CPU this job would take too long, unless you set `allow_slow: true`.")
    if not unusable():  # or choosing the device says so
        logging.getLogger("tgvae").warning(f"{cause} It runs on the CPU.")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
