# Scores, and the record that keeps them.


rule perplexity:
    """Perplexity, its bound and the KL term on held-out text."""
    input:
        corpus=corpus_of,
        model=layout.MODEL,
    output:
        likelihood=layout.LIKELIHOOD,
        lineage=layout.lineage("perplexity", "{cell}"),
    log:
        "logs/perplexity/{cell}.log",
    benchmark:
        "benchmarks/perplexity/{cell}.tsv"
    threads: STUDY.threads
    resources:
        **needs("perplexity"),
    params:
        call=call("perplexity"),
        files=files,
    shell:
        RUN


rule score:
    """BLEU of the samples; coherence, diversity and steering of the topics."""
    input:
        corpus=corpus_of,
        samples=layout.SAMPLES,
        reference=npmi_reference,
    output:
        scores=layout.SCORES,
        lineage=layout.lineage("score", "{cell}"),
    log:
        "logs/score/{cell}.log",
    benchmark:
        "benchmarks/score/{cell}.tsv"
    resources:
        **needs("score"),
    params:
        call=call("score"),
        files=files,
    shell:
        RUN


rule score_real_text:
    """BLEU of held-out sentences, as a yardstick for the samples."""
    input:
        corpus=corpus_of,
    output:
        scores=layout.SCORES,
        lineage=layout.lineage("score_real_text", "{cell}"),
    log:
        "logs/score_real_text/{cell}.log",
    benchmark:
        "benchmarks/score_real_text/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(TEXT_CELLS - PLANS.keys()),
    resources:
        **needs("score_real_text"),
    params:
        call=call("score_real_text"),
        files=files,
    shell:
        RUN


rule record:
    """Gather a cell's scores, topics, samples, curve and lineage."""
    input:
        parts=lambda wildcards: parts_of(STUDY, wildcards.cell),
    output:
        record=layout.RECORD,
        lineage=layout.lineage("record", "{cell}"),
    log:
        "logs/record/{cell}.log",
    benchmark:
        "benchmarks/record/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(CELLS),
    resources:
        **needs("record"),
    params:
        call=call("record"),
        files=files,
    shell:
        RUN
