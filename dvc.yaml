# Snakemake owns the graph, and DVC versions what comes out. List the studies that you want versioned.
stages:
  study:
    foreach: [quick]
    do:
      cmd:
        - snakemake --cores all --config study=${item}
        - tgvae headlines results/${item}/metrics.json results/_scores/${item}
      always_changed: true  # Snakemake knows every corpus and all the code, and does only what they call for
      params:
        - config.yaml: [corpora, "studies.${item}"]
      outs:
        - results/${item}: {persist: true}  # or DVC would delete every model before Snakemake could keep it
      metrics:
        - results/_scores/${item}: {cache: false}
