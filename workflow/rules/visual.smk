# Pictures and clips: their features, and captions.


rule extract_features:
    """One vector for each picture or clip of a source, from a pretrained network."""
    output:
        features=layout.FEATURES,
        lineage=layout.lineage("extract_features", "{dataset}"),
    log:
        "logs/extract_features/{dataset}.log",
    benchmark:
        "benchmarks/extract_features/{dataset}.tsv"
    threads: 4
    resources:
        **needs("extract_features"),
    params:
        call=call("extract_features"),
        files=with_source,
        digests=copy_digests,
    shell:
        RUN


rule caption:
    """Beam search over the held-out pictures, and a few of them with edited tags."""
    input:
        corpus=corpus_of,
        model=layout.MODEL,
    output:
        summaries=layout.SUMMARIES,
        lineage=layout.lineage("caption", "{cell}"),
    log:
        "logs/caption/{cell}.log",
    benchmark:
        "benchmarks/caption/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(CAPTION_CELLS),
    threads: STUDY.threads
    resources:
        **needs("caption"),
    params:
        call=call("caption"),
        files=files,
    shell:
        RUN


rule score_captions:
    """BLEU, ROUGE-L and CIDEr-D."""
    input:
        corpus=corpus_of,
        summaries=layout.SUMMARIES,
    output:
        scores=layout.SCORES,
        lineage=layout.lineage("score_captions", "{cell}"),
    log:
        "logs/score_captions/{cell}.log",
    benchmark:
        "benchmarks/score_captions/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(CAPTION_CELLS),
    resources:
        **needs("score_captions"),
    params:
        call=call("score_captions"),
        files=files,
    shell:
        RUN
