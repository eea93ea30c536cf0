# Snakemake reads this with no flag.
keep-going: true  # one failed cell does not stop the others
rerun-incomplete: true
scheduler: greedy
max-checksum-file-size: 100GB  # so that content decides what is out of date, not modification times
resources: [gpu=1]
set-resource-scopes: [gpu=local]
