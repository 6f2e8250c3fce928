"""A whole matter over HTTP, by the manual's own code."""

import json
import re
from pathlib import Path

import pytest

from tests.support.deployments import deployed

ROOT = Path(__file__).parents[2]


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / "walkthrough.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_the_walkthrough_goes_from_an_import_to_a_passed_validation(kind, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    with deployed(kind, tmp_path) as deployment:
        monkeypatch.setenv("LABELPLAN_URL", deployment.url)
        monkeypatch.setenv("LABELPLAN_API_KEY", deployment.key)
        story = {}
        exec("\n".join(blocks("python")), story)
        with story["client"] as client:
            labeled = client.request("GET", f"/v1/reviews/{story['review'].id}").json()["counts"]["labeled"]

    verdict, answers = story["verdict"], story["answers"]
    relevant = {each for each, code in answers.items() if code == "Responsive"}
    produced = set(re.findall(r"MAIL\d+", Path("production.dat").read_text(encoding="utf-8")))
    assert (verdict.status, verdict.stale, verdict.found) == ("passed", False, len(produced))
    assert produced <= relevant
    assert 0.75 <= verdict.recall.low <= len(produced) / len(relevant)
    assert labeled + verdict.size < 0.6 * len(answers)
    assert verdict.plan.expected_recall == story["forecast"].planning_recall

    [verify] = blocks("sh")
    assert verdict.statement in deployment.command(*verify.split()[1:])
    report = json.loads(Path("report.json").read_text())
    report["verdict"]["counts"][1]["negative"] += 1
    Path("report.json").write_text(json.dumps(report))
    with pytest.raises(AssertionError, match=r"NOT verified\. verdict\.counts\[1\]\.negative"):
        deployment.command(*verify.split()[1:])
