# The study that the config names, the part of it that this run takes on, and the machine.

import sys

from tgvae.gpus import gpus, unusable
from tgvae.cluster.needs import Needs
from tgvae.cluster.site import has_gpu, read_site
from tgvae.errors import UserError
from tgvae.pipeline.resolving import check, resolve
from tgvae.pipeline.selection import Selection

DRY_RUN = workflow.output_settings.dryrun
SITE = read_site()
HAS_GPU = has_gpu(SITE)
try:
    CONFIG = check(config)
    STUDY = resolve(CONFIG, CONFIG.study)
    SELECTION = Selection(CONFIG, STUDY, HAS_GPU, with_slow=DRY_RUN)  # a dry run lists the whole study
except UserError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(1)

GRAPH = SELECTION.graph
EXPORTS = [GRAPH.job("export", dataset) for dataset in SELECTION.datasets]
NEEDS = Needs(STUDY, SITE, HAS_GPU, SELECTION.measured)
SLURMS_REASONS = []
if SITE:
    from tgvae.cluster import slurm

    SLURMS_REASONS = slurm.watch()
elif HAS_GPU and "gpu" not in workflow.global_resources:
    workflow.register_resource("gpu", len(gpus()) * CONFIG.jobs_per_gpu)
