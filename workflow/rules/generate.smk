# Sentences from a trained model.


rule generate:
    """Sample from the prior, under each topic and under mixtures of topics."""
    input:
        model=layout.MODEL,
    output:
        samples=layout.SAMPLES,
        lineage=layout.lineage("generate", "{cell}"),
    log:
        "logs/generate/{cell}.log",
    benchmark:
        "benchmarks/generate/{cell}.tsv"
    threads: STUDY.threads
    resources:
        **needs("generate"),
    params:
        call=call("generate"),
        files=files,
    shell:
        RUN
