"""Run one step for the workflow: python -m tgvae.cli.job STEP FILES LOG, the first two as JSON."""

import json
import logging
import sys
from importlib import import_module
from pathlib import Path

from tgvae.errors import UserError


def main(call: str, files: str, log_file: str) -> int:
    description = json.loads(call)
    # The log takes everything. The screen takes progress; the workflow prints the causes of failures last.
    screen = logging.StreamHandler()
    screen.addFilter(lambda record: record.levelno < logging.ERROR)
    screen.setFormatter(logging.Formatter(f"{Path(log_file).stem}: %(message)s"))
    logging.basicConfig(
        format="%(levelname)s %(message)s", handlers=[logging.FileHandler(log_file, "w", "utf-8"), screen]
    )
    log = logging.getLogger("tgvae")
    log.setLevel(logging.INFO)
    try:
        module, name = description["step"].rsplit(".", 1)
        step = getattr(import_module(module), name)
        step(step.settings_type(**description["settings"]), Path(), **json.loads(files))
    except UserError as error:
        log.error(error)
        return 1
    except Exception as error:
        log.exception("%r. The traceback is in %s", error, Path(log_file).absolute())
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
