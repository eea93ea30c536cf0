# From a source archive to arrays of word ids.


def source_of(wildcards):
    """A copy in TGVAE_DATA is read where it lies, and nothing is downloaded."""
    return list(map(str, LOCAL[wildcards.dataset])) or [layout.SOURCE.format(**wildcards)]


localrules:
    download,


rule download:
    """Fetch a corpus and check its digest."""
    output:
        source=layout.SOURCE,
        lineage=layout.lineage("download", "{dataset}"),
    log:
        "logs/download/{dataset}.log",
    benchmark:
        "benchmarks/download/{dataset}.tsv"
    resources:
        mem_mb=500,
        runtime="30m",
    params:
        call=call("download"),
        files=files,
    shell:
        RUN


rule tokenise:
    """Find sentences and words with NLTK, and split the documents."""
    input:
        source=source_of,
    output:
        tokens=layout.TOKENS,
        lineage=layout.lineage("tokenise", "{dataset}"),
    log:
        "logs/tokenise/{dataset}.log",
    benchmark:
        "benchmarks/tokenise/{dataset}.tsv"
    threads: 4
    resources:
        mem_mb=4000,
        runtime="30m",
    params:
        call=call("tokenise"),
        files=files,
    shell:
        RUN


rule filter_vocabulary:
    """Choose the words of the language model and of the topic model."""
    input:
        tokens=layout.TOKENS,
    output:
        corpus=layout.CORPUS,
        lineage=layout.lineage("filter_vocabulary", "{dataset}"),
    log:
        "logs/filter_vocabulary/{dataset}.log",
    benchmark:
        "benchmarks/filter_vocabulary/{dataset}.tsv"
    resources:
        mem_mb=4000,
        runtime="10m",
    params:
        call=call("filter_vocabulary"),
        files=files,
    shell:
        RUN
