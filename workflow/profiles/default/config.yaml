# Snakemake reads this with no flag. Where there is a site.yaml, it is the Slurm profile: see docs/cluster.md.
__use_yte__: true
__definitions__:
  - from tgvae.cluster.needs import GROUPS
  - from tgvae.cluster.site import read_site
__variables__:
  site: ?read_site()

keep-going: true  # one failed cell does not stop the others
rerun-triggers: mtime  # which the workflow sets by content: see rules/steps.smk
ignore-incomplete: true  # a job's outputs appear whole or not at all
nolock: true  # the workflow has a lock of its own
scheduler: greedy

?if site:
  executor: slurm
  jobs: ?site.jobs  # this, and not --cores, limits how many are in the queue
  retries: ?site.retries
  groups: ?GROUPS
  group-components: {report: 2}  # tables, and figures with the page
  precommand: ?site.precommand
  latency-wait: 60  # for a shared file system to show what a node wrote
  slurm-status-command: ?"sacct" if site.accounting else "squeue"
  slurm-init-seconds-before-status-checks: ?site.poll_seconds
  seconds-between-status-checks: ?site.poll_seconds
?else:
  set-resource-scopes: [gpu=local]
