# Snakemake owns the graph; DVC versions what comes out, one stage for each study: dvc repro STUDY.
# Outputs persist, or DVC would delete every checkpoint before Snakemake could reuse it.
stages:
  quick:
    cmd: snakemake --cores all --config study=quick
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora.news, defaults, models, studies.quick]
    outs:
      - results/quick: {persist: true}
  open:
    frozen: true  # hours of a GPU, so a bare `dvc repro` leaves it out: dvc unfreeze open
    cmd: snakemake --cores all --config study=open
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora.imdb, defaults, models, studies.open]
    outs:
      - results/open: {persist: true}
