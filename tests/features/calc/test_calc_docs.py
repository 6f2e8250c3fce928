"""The manual's examples give the answers that it prints."""

import json
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"


def test_each_calculator_gives_the_quoted_statement(sqlite_api):
    asked = set()
    for section in (DOCS / "calculators.md").read_text("utf-8").split("\n## "):
        name = section.partition("\n")[0]
        for body, statement in re.findall(r"```json\n(.*?)```\n\n> ([^\n]*)", section, re.DOTALL):
            assert sqlite_api.ok("POST", f"/v1/calc/{name}", json=json.loads(body))["statement"] == statement
            asked.add(name)
    assert len(asked) == 10


@pytest.mark.parametrize("page", ["calculators.md", "formulas.md"])
def test_python_examples_hold(page):
    [code] = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert "assert" in code
    exec(code, {})
