"""Real generators, with their default options, on the document that the service serves."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.everything import EXAMPLE, one_of_everything
from tests.support.operations import operations
from tests.support.servers import need

HERE, TOOLS = Path(__file__).parent, Path(sys.prefix) / "generators"
pytestmark = pytest.mark.slow


@pytest.fixture
def run(sqlite_api, tmp_path):
    need((TOOLS / "installed").exists(), "`make generators`")
    (tmp_path / "openapi.json").write_bytes(sqlite_api.get("/openapi.json").content)
    path = os.pathsep.join([str(TOOLS / "bin"), str(TOOLS / "node_modules" / ".bin"), os.environ["PATH"]])

    def run(command, *arguments):
        options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "capture_output": True, "text": True}
        done = subprocess.run([*command.split(), *arguments], **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_python_client_runs_a_matter_and_parses_every_read(run, sqlite_api, tmp_path):
    options = "--path openapi.json --meta none --output-path generated --fail-on-warning"
    run(f"openapi-python-client generate {options}")
    shutil.copy(HERE / "matter.py", tmp_path)
    known = json.dumps(one_of_everything(sqlite_api))
    read = run("python matter.py", sqlite_api.url, sqlite_api.key, EXAMPLE, known).split()
    reads = [each for each in operations(sqlite_api.ok("GET", "/openapi.json")) if each.method == "GET"]
    assert set(read) == {each.name for each in reads}


def test_a_typescript_client_passes_tsc_and_proves_a_review(run, sqlite_api, tmp_path):
    with EXAMPLE.open(newline="") as file:
        codes = {row["Control Number"]: row["Responsive"] for row in csv.DictReader(file)}
    texts = {"url": sqlite_api.url, "key": sqlite_api.key, "mail": EXAMPLE.read_text()}
    lines = [f"export const {name} = {json.dumps(text)};" for name, text in texts.items()]
    lines.append(f"export const codes: Record<string, string> = {json.dumps(codes)};")
    (tmp_path / "input.mts").write_text("\n".join(lines))
    (tmp_path / "node_modules").symlink_to(TOOLS / "node_modules")
    shutil.copy(HERE / "matter.mts", tmp_path)
    run("openapi-typescript openapi.json --output schema.d.ts")
    run("tsc --strict --skipDefaultLibCheck --module nodenext --target es2022 matter.mts")
    found = json.loads(run("node matter.mjs"))
    assert (found["size"], found["refusal"]) == (2353, 422) and found["recall"] >= 0.8
    assert found["overlay"].startswith("id\r\nMAIL")
