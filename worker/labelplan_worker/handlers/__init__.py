"""One module a job kind, each with `run(job: Attempt) -> Finish`. They load on first use."""

HANDLERS = {
    kind: f"{__name__}.{module}"
    for kind, module in {
        "batch": "batch",
        "counting": "counting",
        "embedding": "embedding",
        "export": "export",
        "forecast": "forecast",
        "import": "imports",
        "labels": "labels",
        "removal": "removal",
        "restore": "restore",
        "sample": "sample",
        "scores": "scores",
        "scoring": "scoring",
        "selection": "selection",
        "study": "study",
        "validation": "validation",
    }.items()
}
