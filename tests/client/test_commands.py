import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from labelplan.cli.work import Calculator
from tests.support.deployments import LABELPLAN

EXAMPLE = Path(__file__).parents[2] / "examples" / "mail.csv"


@pytest.fixture
def labelplan(tmp_path):
    (tmp_path / "temporary").mkdir()

    def run(*arguments, api=None, status=0):
        environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
        if api:
            environment |= {"LABELPLAN_URL": api.url, "LABELPLAN_API_KEY": api.key}
        command = [LABELPLAN, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if status else done.stdout

    return run


def test_select_gives_the_same_ids_with_and_without_a_service_and_keeps_no_text(
    labelplan, sqlite_api, tmp_path
):
    labelplan("select", EXAMPLE, "--size", 20, "--seed", 3, "-o", "ids.csv", "--id-header", "Control Number")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["ids.csv", "temporary"]
    header, *ids = (tmp_path / "ids.csv").read_text(encoding="utf-8-sig").splitlines()
    assert (header, len(set(ids))) == ("Control Number", 20)

    assert labelplan("select", EXAMPLE, "--size", 20, "--seed", 3, api=sqlite_api).split() == ids
    assert sqlite_api.ok("GET", "/v1/corpora")["items"] == []


def test_an_uploaded_corpus_stays_for_later_selections(labelplan, sqlite_api):
    corpus = labelplan("upload", EXAMPLE, api=sqlite_api).strip()
    assert len(labelplan("select", "--corpus", corpus, "--size", 4, api=sqlite_api).split()) == 4
    assert sqlite_api.ok("GET", f"/v1/corpora/{corpus}")["document_count"] == 600


def test_calc_prints_the_answer(labelplan, sqlite_api):
    printed = labelplan("calc", "sample-size", '{"population": 60000, "margin": 0.02}', api=sqlite_api)
    assert json.loads(printed)["size"] == 2353


def test_calc_without_a_service_loads_no_part_of_one():
    script = """
import sys
from labelplan.cli import app
app(["calc", "budget", '{"documents": 50000, "richness": 0.03}'], standalone_mode=False)
heavy = {"fastapi", "starlette", "sqlalchemy", "httpx", "pyarrow", "scipy.stats", "scipy.optimize"}
assert not heavy & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["read_everything"]["documents"]["expected"] == 50_000


def test_a_refusal_is_one_line_and_leaves_nothing_behind(labelplan, sqlite_api, tmp_path):
    said = labelplan("select", EXAMPLE, "--size", 601, "-o", "ids.txt", api=sqlite_api, status=1)
    assert "600" in said.splitlines()[-1]
    assert not (tmp_path / "ids.txt").exists()
    assert sqlite_api.ok("GET", "/v1/corpora")["items"] == []


def test_the_output_may_not_overwrite_the_input(labelplan, tmp_path):
    (tmp_path / "export.csv").write_text("id,text\nA,one\n")
    assert "input file" in labelplan("select", "export.csv", "--size", 1, "-o", "./export.csv", status=1)
    assert (tmp_path / "export.csv").read_text() == "id,text\nA,one\n"


def test_calc_offers_every_calculator(sqlite_service):
    paths = sqlite_service.app.openapi()["paths"]
    served = {path.rpartition("/")[2] for path in paths if path.rpartition("/")[0] == "/v1/calc"}
    assert set(get_args(Calculator)) == served


@pytest.mark.parametrize(("prefix", "finishes"), [([], False), (["nohup"], True)])
def test_a_hang_up_ends_select_cleanly_but_not_under_nohup(sqlite_api, tmp_path, prefix, finishes):
    command = [*prefix, LABELPLAN, "select", EXAMPLE, "--size", "20", "-o", tmp_path / "ids.txt"]
    environment = os.environ | {"LABELPLAN_URL": sqlite_api.url, "LABELPLAN_API_KEY": sqlite_api.key}
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        # The tests themselves may be running under nohup.
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        assert b"600 added" in process.stderr.readline()
        process.send_signal(signal.SIGHUP)
        assert (process.wait() == 0) == finishes == (tmp_path / "ids.txt").exists()
    assert sqlite_api.ok("GET", "/v1/corpora")["items"] == []


def test_upload_needs_nothing_that_windows_lacks(sqlite_api):
    program = "import signal, sys; del signal.SIGHUP; sys.modules['fcntl'] = None; "
    program += "from labelplan.cli import main; main()"
    command = [sys.executable, "-c", program, "upload", EXAMPLE, "--url", sqlite_api.url]
    corpus = subprocess.check_output(
        command, env=os.environ | {"LABELPLAN_API_KEY": sqlite_api.key}, text=True
    )
    assert sqlite_api.ok("GET", f"/v1/corpora/{corpus.strip()}")["document_count"] == 600
