"""Commands that run the service."""

import gc
import os
import shlex
import socket
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from labelplan.cli.options import DataDir, existing_service, load_settings, reporting_outages
from labelplan.errors import InvalidInput, Unavailable
from labelplan.kit import logs

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    processes: Annotated[
        int, typer.Option(min=1, max=64, envvar="LABELPLAN_PROCESSES", help="How many answer requests.")
    ] = 1,
    data_dir: DataDir = None,
) -> None:
    """Migrate and serve, with an embedded worker unless LABELPLAN_BROKER_URL is set."""
    settings = load_settings(data_dir)
    logs.configure(settings.log_level)
    with reporting_outages(), ExitStack() as running:
        if processes > 1:
            # They add up their metrics in this folder. The library looks for it when it is imported.
            folder = running.enter_context(tempfile.TemporaryDirectory(prefix="labelplan-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        from labelplan.server.serving import assembled

        service = running.enter_context(assembled(settings, host, port, processes))
        _say_what_next(service.url, service.key_file)
        # A full collection of all that has been imported would stall every request for a tenth of a second.
        gc.freeze()
        service.run()


def _say_what_next(url: str, key_file: Path | None) -> None:
    lines = [f"labelplan is serving at {url}", f"  Console: {url}/    API reference: {url}/docs"]
    if key_file:
        lines += [f"  Your API key is in {key_file}. In another terminal:", ""]
        lines += [f"    export LABELPLAN_API_KEY=$(cat {shlex.quote(str(key_file))})"]
    else:
        lines += ["  In another terminal, with your key in LABELPLAN_API_KEY:", ""]
    lines += [
        f'    curl {url}/v1/calc/sample-size -H "Authorization: Bearer $LABELPLAN_API_KEY" \\',
        """      -d '{"population": 60000, "margin": 0.02}'""",
        "",
    ]
    print("\n".join(lines), flush=True)


@commands.command()
def worker(
    queues: Annotated[str, typer.Option(help="Separated by commas.")] = "cpu,gpu", data_dir: DataDir = None
) -> None:
    """Run a Celery worker. It needs the service's database, broker and data folder."""
    from labelplan.jobs.child import GENERAL, new_worker_id
    from labelplan.tables.jobs import QUEUES

    settings = load_settings(data_dir)
    chosen = queues.replace(",", " ").split()
    if not chosen or set(chosen) - set(QUEUES):
        raise InvalidInput("--queues must be cpu, gpu or cpu,gpu.")
    if settings.broker_url is None:
        raise InvalidInput(
            "Set LABELPLAN_BROKER_URL. Without a broker, `labelplan serve` runs its own worker."
        )
    os.environ["LABELPLAN_DATA_DIR"] = str(settings.data_dir)
    program = [sys.executable, "-P", "-m", "labelplan_worker.celery_app"]
    os.execv(sys.executable, [*program, new_worker_id(), GENERAL, *chosen])


@commands.command()
def check_worker(data_dir: DataDir = None) -> None:
    """Exit with 0 if a worker on this host is alive, and none has an unusable GPU. For a health check."""
    from labelplan.jobs.workers import general_workers

    with existing_service(data_dir) as runtime, runtime.session() as db:
        live = general_workers(db, runtime.settings.lease_seconds)
    here = [each for each in live if each.host == socket.gethostname()]
    if not here:
        raise Unavailable("No worker on this host has checked in lately.")
    for each in here:
        if each.gpu and each.gpu["status"] == "unusable":
            raise Unavailable(each.gpu["detail"])


@commands.command()
def backup(
    target: Annotated[Path, typer.Argument(help="A folder that does not exist yet.")],
    data_dir: DataDir = None,
) -> None:
    """Copy the database and the files to a new folder. The service may keep running."""
    from labelplan.server.backups import back_up

    with existing_service(data_dir) as runtime:
        print(f"Backed up {back_up(runtime, target):,} corpora to {target}.")


@commands.command()
def restore(
    source: Annotated[Path, typer.Argument(help="A folder made by `backup`.")], data_dir: DataDir = None
) -> None:
    """Fill an empty deployment, of either kind, from a backup."""
    from labelplan.core.runtime import Runtime
    from labelplan.server.backups import restore_from

    with reporting_outages():
        print(f"Restored {restore_from(source, Runtime(load_settings(data_dir))):,} corpora.")
