# Snakemake owns the graph; DVC versions what comes out, one stage for each study: dvc repro STUDY.
# Outputs persist, or DVC would delete every checkpoint before Snakemake could reuse it.
stages:
  quick:
    cmd: snakemake --cores all --config study=quick
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.quick]
      - tgvae/config/defaults.yaml:
    outs:
      - results/quick: {persist: true}
  flow:
    frozen: true  # costly, so a bare `dvc repro` leaves it out: dvc unfreeze STUDY
    cmd: snakemake --cores all --config study=flow
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.flow]
      - tgvae/config/defaults.yaml:
    outs:
      - results/flow: {persist: true}
  ablation:
    frozen: true
    cmd: snakemake --cores all --config study=ablation
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.ablation]
      - tgvae/config/defaults.yaml:
    outs:
      - results/ablation: {persist: true}
  laptop:
    frozen: true
    cmd: snakemake --cores all --config study=laptop
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.laptop]
      - tgvae/config/defaults.yaml:
    outs:
      - results/laptop: {persist: true}
  desktop:
    frozen: true
    cmd: snakemake --cores all --config study=desktop
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.desktop]
      - tgvae/config/defaults.yaml:
    outs:
      - results/desktop: {persist: true}
  open:
    frozen: true
    cmd: snakemake --cores all --config study=open
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.open]
      - tgvae/config/defaults.yaml:
    outs:
      - results/open: {persist: true}
  paper:
    frozen: true
    cmd: snakemake --cores all --config study=paper
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.paper]
      - tgvae/config/defaults.yaml:
    outs:
      - results/paper: {persist: true}
  visual:
    frozen: true
    cmd: snakemake --cores all --config study=visual
    deps: [tgvae, workflow]
    params:
      - config.yaml: [corpora, variants, studies.visual]
      - tgvae/config/defaults.yaml:
    outs:
      - results/visual: {persist: true}
metrics:
  - results/quick/metrics.json
  - results/flow/metrics.json
  - results/ablation/metrics.json
  - results/laptop/metrics.json
  - results/desktop/metrics.json
  - results/open/metrics.json
  - results/paper/metrics.json
  - results/visual/metrics.json
