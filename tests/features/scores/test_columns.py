import numpy as np
import pyarrow as pa
import pytest

from labelplan.features.scores.columns import are_positions, choose, could_hold, may_be_reversed


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("score", range(40), True),
        ("score", [*range(1, 20), *range(21, 41)], True),
        ("score", [1, 2, 2, 4], True),
        ("asreview_ranking", [3, 170, 4200, 9000], True),
        ("Rank", [1, 2.5, 2.5, 4], True),
        ("Position", [1, 1, 1, 2, 2, 3], True),
        ("n", [101, 102, 110, 140], True),
        ("Rank", [-1, -2, -3], False),
        ("Rank", [12.37, 80.02, 55], False),
        ("score", [91, 85, 12, 40], False),
        ("CSR", [*range(101)] * 5, False),
        ("score", [0, 1, 1, 0, np.nan], False),
    ],
)
def test_positions_are_told_from_scores(name, values, expected):
    assert are_positions(name, np.array(values, float)) == expected


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"prediction": "1 0", "proba": "0.55 0.01"}, ["prediction", "proba"]),
        ({"prediction": "1 0", "p1": "0.55 0.01"}, ["prediction", "p1"]),
        ({"label": "Yes No", "score": "0.61 0.2"}, ["score", "label"]),
        ({"Call": "Yes No", "score": "0.61 0.99"}, ["score", "Call"]),
        ({"prediction": "1 -1", "decision_function": "0.4 -1.2"}, ["prediction", "decision_function"]),
        ({"Call": "Yes No", "score": "61.5 99"}, ["score", "Call"]),
        ({"Responsive": "Yes No", "score": "0.61 0.02"}, ["score"]),
        ({"Problem": "a b", "Size": "1.5 3", "prob": "0.61 0.02"}, ["prob"]),
        ({"Custodian": "Roe Kim", "Size": "1.5 3"}, []),
    ],
)
def test_a_score_beside_a_class_is_asked_about(columns, chosen):
    cells = {name: pa.array(text.split()) for name, text in columns.items()}
    assert choose({name: each for name, each in cells.items() if could_hold(name, each)}) == chosen


def test_the_chance_of_not_being_relevant_is_asked_about():
    assert all(map(may_be_reversed, ["prob_not_relevant", "Non-Responsive Score", "proba_0", "distance"]))
    assert not any(map(may_be_reversed, ["prob_relevant", "Responsive Score", "proba_1", "Round 10"]))
