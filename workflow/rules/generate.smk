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
        mem_mb=3000,
        runtime="30m",
        gpu=int(HAS_GPU),
    params:
        call=call("generate"),
        files=files,
    shell:
        RUN
