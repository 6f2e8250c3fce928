"""Without a service, the calculators give the answers and the errors of their routes."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

from labelplan.cli.work import Calculator
from labelplan.errors import InvalidInput
from labelplan.features.calc.calculators import answer

MANUAL = (Path(__file__).parents[3] / "docs" / "calculators.md").read_text("utf-8")


def variations(body):
    yield from (body, {}, body | {"confidence": 95}, body | {"confidence": 0.1}, body | {"colour": "red"})
    for name, value in body.items():
        yield from (body | {name: wrong} for wrong in (True, -1, "other", [value]))


@pytest.mark.parametrize("name", get_args(Calculator))
def test_answers_and_errors_are_those_of_the_route(sqlite_api, name):
    section = MANUAL.partition(f"\n## {name}\n")[2]
    for body in variations(json.loads(re.search(r"```json\n(.*?)```", section, re.DOTALL)[1])):
        try:
            local = answer(name, body)
        except InvalidInput as error:
            local = error.problem()
        assert local == sqlite_api.post(f"/v1/calc/{name}", json=body).json()
