"""Commands that use the service through the client."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from labelplan.cli.options import load_settings
from labelplan.errors import InvalidInput

if TYPE_CHECKING:
    from labelplan.client import Client, OnProgress
    from labelplan.jobs.schemas import JobProgress

commands = typer.Typer()
_FORMATS = ("txt", "csv", "dat", "json")
Calculator = Literal[
    "sample-size",
    "interval",
    "allocation",
    "stratified",
    "recall",
    "recall-plan",
    "stopping",
    "lift",
    "learning-curve",
    "budget",
]

Url = Annotated[
    str | None, typer.Option(envvar="LABELPLAN_URL", help="A running service; its key is LABELPLAN_API_KEY.")
]
Texts = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A ZIP of the text files.")]
Options = Annotated[str, typer.Option(help='Import options as JSON, such as {"id_column": "Name"}.')]


@commands.command()
def select(
    size: Annotated[int, typer.Option(min=1, help="How many documents to pick.")],
    file: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False, help="A load file.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", dir_okay=False, help="A .txt, .csv, .dat or .json file.")
    ] = None,
    method: str = "coverage",
    representation: str | None = None,
    seed: int | None = None,
    id_header: Annotated[str, typer.Option(help="The ID column's header in CSV and DAT.")] = "id",
    tag_column: Annotated[str | None, typer.Option(help="Add a column of this name that says Yes.")] = None,
    texts: Texts = None,
    options: Options = "{}",
    corpus: Annotated[str | None, typer.Option(help="A corpus of the service, in place of a file.")] = None,
    url: Url = None,
) -> None:
    """Pick the documents to label from a load file. With no --url, a private service does it.

    The uploaded file is deleted from the service afterwards.
    """
    if (file is None) == (corpus is None) or (corpus and not url):
        raise InvalidInput("Name a load file; or else a --corpus and the --url of its service.")
    download = {"format": _format_of(output, file, texts), "id_header": id_header}
    if tag_column:
        if download["format"] not in ("csv", "dat"):
            raise InvalidInput("--tag-column needs an --output that ends in .csv or .dat.")
        download["tag_column"] = tag_column
    import_options = _json_object(options, "--options")
    with _connected(url) as client, ExitStack() as cleanup:
        if corpus is None:
            assert file
            corpus = client.create_corpus(file.name).id
            cleanup.callback(client.delete_corpus, corpus)
            _import(client, corpus, file, texts, import_options)
        selection = client.select(corpus, size, method=method, representation=representation, seed=seed)
        overlay = client.download(selection.ids_url, **download)
    if output:
        output.write_bytes(overlay)
    else:
        sys.stdout.buffer.write(overlay)
    where = f" into {output}" if output else ""
    _say(f"Picked {size:,} of {selection.population_size:,} documents{where}, with seed {selection.seed}.")


@commands.command()
def upload(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A load file.")],
    corpus: Annotated[str | None, typer.Option(help="Add to this corpus, instead of making one.")] = None,
    texts: Texts = None,
    options: Options = "{}",
    url: Url = "http://127.0.0.1:8000",
) -> None:
    """Import a load file into a running service, and print the corpus's ID."""
    import_options = _json_object(options, "--options")
    with _connected(url) as client, ExitStack() as on_failure:
        if corpus is None:
            corpus = client.create_corpus(file.name).id
            on_failure.callback(client.delete_corpus, corpus)
        _import(client, corpus, file, texts, import_options)
        on_failure.pop_all()
    print(corpus)


@commands.command()
def calc(
    name: Annotated[Calculator, typer.Argument(help="The calculator.")],
    body: Annotated[str, typer.Argument(help='The request as JSON, such as {"margin": 0.02}.')],
    url: Url = None,
) -> None:
    """Ask a calculator, and print its answer as JSON. It needs no service."""
    request = _json_object(body, "The request")
    if url:
        with _connected(url) as client:
            answer = client.calc(name, **request)
    else:
        from labelplan.features.calc import calculators

        answer = calculators.answer(name, request)
    print(json.dumps(answer, indent=2, ensure_ascii=False))


def _import(client: "Client", corpus: str, file: Path, texts: Path | None, options: dict[str, Any]) -> None:
    result = client.upload(corpus, file, texts, **options)
    counts = (f"{count:,} {name.replace('_', ' ')}" for name, count in result.counts if count)
    _say(f"{file.name}: {', '.join(counts)}.", *result.notes)


def _format_of(output: Path | None, *inputs: Path | None) -> str:
    """Checked first, so that a slip of the pen does not show only after a long job."""
    if output is None:
        return "txt"
    if output.suffix.lower()[1:] not in _FORMATS:
        raise InvalidInput("--output must end in .txt, .csv, .dat or .json.")
    if not output.parent.is_dir():
        raise InvalidInput(f"--output: there is no folder {output.parent}.")
    if output.exists() and any(each and output.samefile(each) for each in inputs):
        raise InvalidInput("--output names the input file, which would be lost. Choose another name.")
    return output.suffix.lower()[1:]


def _json_object(text: str, name: str) -> dict[str, Any]:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return dict(json.loads(text, parse_constant=refuse).items())
    except (ValueError, AttributeError):
        raise InvalidInput(f'{name} must be a JSON object, such as \'{{"name": "value"}}\'.') from None


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)


@contextmanager
def _connected(url: str | None) -> Iterator["Client"]:
    from rich.console import Console
    from rich.progress import Progress

    # So that a `kill` also removes the uploaded texts. Windows has no SIGHUP.
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) != signal.SIG_IGN:  # As under nohup.
            signal.signal(ending, signal.default_int_handler)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        bar.add_task("starting", total=None)

        def show(progress: "JobProgress") -> None:
            [task] = bar.tasks
            # Each stage has a task of its own: only a new one can pulse, or estimate its time afresh.
            if (task.description, task.total) == (progress.stage, progress.total or None):
                bar.update(task.id, completed=progress.done)
            else:
                bar.remove_task(task.id)
                bar.add_task(progress.stage, completed=progress.done, total=progress.total or None)

        with _client(url, show) as client:
            yield client


def _client(url: str | None, on_progress: "OnProgress") -> AbstractContextManager["Client"]:
    if url:
        from labelplan.client import Client

        return Client(url, on_progress=on_progress)
    from labelplan.embedded import embedded_client

    # Only to report a bad variable in plain words.
    load_settings(None)
    return embedded_client(on_progress)
