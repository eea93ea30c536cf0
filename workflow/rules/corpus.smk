# From a source archive to arrays of word ids.

# A copy in TGVAE_DATA is no input of Snakemake's. It counts by content and not by path, so that results can
# move to a machine that keeps it elsewhere, or not at all.


def downloaded(wildcards):
    return (
        [] if LOCAL[wildcards.dataset] or ONCE_READ[wildcards.dataset] else layout.SOURCE.format(**wildcards)
    )


def copy_digests(wildcards):
    return list(map(sha256, LOCAL[wildcards.dataset])) or ONCE_READ[wildcards.dataset]


def with_source(wildcards, input, output):
    return files(wildcards, {"source": [*map(str, LOCAL[wildcards.dataset]), *input]}, output)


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
        **needs("download"),
    params:
        call=call("download"),
        files=files,
    shell:
        RUN


rule tokenise:
    """Find sentences and words with NLTK, and split the documents."""
    input:
        downloaded,
    output:
        tokens=layout.TOKENS,
        lineage=layout.lineage("tokenise", "{dataset}"),
    log:
        "logs/tokenise/{dataset}.log",
    benchmark:
        "benchmarks/tokenise/{dataset}.tsv"
    threads: 4
    resources:
        **needs("tokenise"),
    params:
        call=call("tokenise"),
        files=with_source,
        digests=copy_digests,
    shell:
        RUN


rule filter_vocabulary:
    """Choose the words of the language model and of the topic model."""
    input:
        tokens=layout.TOKENS,
        features=lambda wildcards: features_of(STUDY, wildcards.dataset),
    output:
        corpus=layout.CORPUS,
        lineage=layout.lineage("filter_vocabulary", "{dataset}"),
    log:
        "logs/filter_vocabulary/{dataset}.log",
    benchmark:
        "benchmarks/filter_vocabulary/{dataset}.tsv"
    resources:
        **needs("filter_vocabulary"),
    params:
        call=call("filter_vocabulary"),
        files=files,
    shell:
        RUN
