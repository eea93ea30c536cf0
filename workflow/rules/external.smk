# Models from outside the package.


localrules:
    export,


rule export:
    """The tokenised splits of every dataset, with ids: snakemake -c1 export"""
    input:
        expand(layout.EXPORT, dataset=DATASETS),


rule export_dataset:
    input:
        corpus=layout.CORPUS,
    output:
        exported=layout.EXPORT,
        lineage=layout.lineage("export", "{dataset}"),
    log:
        "logs/export/{dataset}.log",
    resources:
        **needs("export"),
    params:
        call=call("export"),
        files=files,
    shell:
        RUN


rule external:
    """Run an outside model or read its files, check them against the corpus, and score them."""
    input:
        corpus=corpus_of,
        given=lambda wildcards: [os.path.relpath(path) for path in GIVEN[wildcards.cell]],
    output:
        scores=layout.SCORES,
        lineage=layout.lineage("external", "{cell}"),
    log:
        "logs/external/{cell}.log",
    benchmark:
        "benchmarks/external/{cell}.tsv"
    wildcard_constraints:
        cell=one_of(GIVEN.keys() & CELLS.keys()),
    resources:
        **needs("external"),
    params:
        call=call("external"),
        files=files,
    shell:
        RUN
