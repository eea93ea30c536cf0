# Tables, figures and the report, from records alone.


def records(wildcards):
    """The cells that were asked for, and every other one of the study that is finished."""
    paths = {name: layout.RECORD.format(cell=name) for name in STUDY.cells}
    return [path for name, path in paths.items() if name in CELLS or Path(path).exists()]


def with_pictures(wildcards, input, output):
    return files(
        wildcards,
        {**input, "pictures": [str(p) for name in dict.fromkeys(VISUAL) for p in LOCAL[name]]},
        output,
    )


rule tables:
    """metrics.csv, and each table as Markdown, CSV and LaTeX."""
    input:
        records=records,
    output:
        metrics=layout.METRICS,
        tables=layout.TABLES,
        lineage=layout.lineage("tables", "study"),
    log:
        "logs/tables/study.log",
    benchmark:
        "benchmarks/tables/study.tsv"
    resources:
        **needs("tables"),
    params:
        call=call("tables"),
        files=files,
    shell:
        RUN


rule figures:
    """Each figure as PNG and PDF."""
    input:
        records=records,
    output:
        figures=layout.FIGURES,
        lineage=layout.lineage("figures", "study"),
    log:
        "logs/figures/study.log",
    benchmark:
        "benchmarks/figures/study.tsv"
    resources:
        **needs("figures"),
    params:
        call=call("figures"),
        files=files,
    shell:
        RUN


rule page:
    """report.html: the whole study in one offline file, beside the published records."""
    input:
        records=records,
        figures=[path for path in layout.FIGURES if path.endswith(".png")],
        reference=[f"../reference/{STUDY.name}/{layout.RECORD.format(cell=name)}" for name in PUBLISHED],
    output:
        page=layout.REPORT,
        lineage=layout.lineage("page", "study"),
    log:
        "logs/page/study.log",
    benchmark:
        "benchmarks/page/study.tsv"
    resources:
        **needs("page"),
    params:
        call=call("page"),
        files=with_pictures,
    shell:
        RUN
