# One training job for each cell.


rule train:
    """Train a cell's model. Its previous model stays until the new one is whole."""
    input:
        corpus=corpus_of,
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
