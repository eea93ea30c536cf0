# One training job for each cell, after any trials of its learning rate.


rule trial:
    """Train briefly with one learning rate, and keep only the validation perplexity."""
    input:
        corpus=corpus_of,
    output:
        trial=layout.TRIAL,
        lineage=layout.lineage("trial", "{cell}"),
    log:
        "logs/trial/{cell}.log",
    benchmark:
        "benchmarks/trial/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(STUDY.trials),
    retries: NEEDS.training_retries
    threads: STUDY.threads
    resources:
        **needs("trial"),
    params:
        call=call("trial"),
        files=files,
    shell:
        RUN


rule train:
    """Train a cell's model. Its previous model stays until the new one is whole."""
    input:
        corpus=corpus_of,
        trials=lambda wildcards: trials_of(STUDY, wildcards.cell),
        base=lambda wildcards: base_of(STUDY, wildcards.cell),
    output:
        model=[update(path) for path in layout.MODEL],
        curve=update(layout.CURVE),
        lineage=layout.lineage("train", "{cell}"),
    log:
        "logs/train/{cell}.log",
    benchmark:
        "benchmarks/train/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(PLANS),
    priority: 1
    retries: NEEDS.training_retries
    threads: STUDY.threads
    resources:
        **needs("train"),
    params:
        call=call("train"),
        files=files,
    shell:
        RUN
