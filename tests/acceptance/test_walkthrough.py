"""A whole matter over HTTP, by the manual's own code."""

import json
import re
from pathlib import Path

import pytest

from tests.support.deployments import deployed

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_the_walkthrough_goes_from_an_import_to_a_proof(kind, tmp_path, monkeypatch):
    with deployed(kind, tmp_path) as deployment:
        monkeypatch.setenv("LABELPLAN_URL", deployment.url)
        monkeypatch.setenv("LABELPLAN_API_KEY", deployment.key)
        story = {}
        exec("\n".join(blocks("docs/walkthrough.md", "python")), story)
        with story["client"] as client:
            proof = client.proof(story["review"].id)

    relevant = {each for each, answer in story["answers"].items() if answer}
    produced = set(re.findall(r"MAIL\d+", Path("production.dat").read_text(encoding="utf-8")))
    assert proof.produced == len(produced)
    assert proof.recall.low >= 0.8 and len(produced & relevant) >= 0.8 * len(relevant)
    assert proof.final_labels < len(story["answers"]) / 2

    [verify] = blocks("docs/walkthrough.md", "sh")
    assert proof.statement in deployment.command(*verify.split()[1:])
    report = json.loads(Path("report.json").read_text())
    report["recall"]["low"] += 0.01
    Path("report.json").write_text(json.dumps(report))
    with pytest.raises(AssertionError, match="NOT verified"):
        deployment.command(*verify.split()[1:])


def test_the_readmes_example_runs_as_written(sqlite_api, monkeypatch, capsys):
    monkeypatch.setenv("LABELPLAN_API_KEY", sqlite_api.key)
    [example] = blocks("README.md", "python")
    exec(example.replace("http://127.0.0.1:8000", sqlite_api.url), {})
    assert "The target of 80% recall is proved." in capsys.readouterr().out
