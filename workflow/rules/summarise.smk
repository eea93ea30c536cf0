# Summaries of the held-out sources, and their scores.


rule summarise:
    """Beam search over the held-out sources."""
    input:
        corpus=corpus_of,
        model=layout.MODEL,
    output:
        summaries=layout.SUMMARIES,
        lineage=layout.lineage("summarise", "{cell}"),
    log:
        "logs/summarise/{cell}.log",
    benchmark:
        "benchmarks/summarise/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(SUMMARY_CELLS & PLANS.keys()),
    threads: STUDY.threads
    resources:
        **needs("summarise"),
    params:
        call=call("summarise"),
        files=files,
    shell:
        RUN


rule lead:
    """The first words of each source, as many as validation data favours."""
    input:
        corpus=corpus_of,
    output:
        summaries=layout.SUMMARIES,
        lineage=layout.lineage("lead", "{cell}"),
    log:
        "logs/lead/{cell}.log",
    benchmark:
        "benchmarks/lead/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(SUMMARY_CELLS - PLANS.keys()),
    resources:
        **needs("lead"),
    params:
        call=call("lead"),
        files=files,
    shell:
        RUN


rule score_summaries:
    """ROUGE, and the coherence of any topics."""
    input:
        corpus=corpus_of,
        summaries=layout.SUMMARIES,
        reference=npmi_reference,
    output:
        scores=layout.SCORES,
        lineage=layout.lineage("score_summaries", "{cell}"),
    log:
        "logs/score_summaries/{cell}.log",
    benchmark:
        "benchmarks/score_summaries/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(SUMMARY_CELLS),
    resources:
        **needs("score_summaries"),
    params:
        call=call("score_summaries"),
        files=files,
    shell:
        RUN
