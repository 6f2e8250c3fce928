import pytest

PILE = {"population": 100, "sample": 10, "hits": 20}


def refusal(api, calculator, body):
    return api.post(f"/v1/calc/{calculator}", json=body).json()


def test_limit_comes_as_a_value(sqlite_api):
    problem = refusal(sqlite_api, "budget", {"documents": 100, "richness": 0.1, "reviewers": 0})
    [fault] = problem["errors"]
    assert problem["field"] == fault["field"] == "reviewers"
    assert (fault["code"], fault["values"]) == ("greater_than_equal", {"ge": 1})


def test_cause_keeps_its_code_inside_a_request_or_outside(sqlite_api):
    [nested] = refusal(sqlite_api, "recall", {"design": "elusion", "found": 1, "discarded": PILE})["errors"]
    for fault in (nested, refusal(sqlite_api, "interval", PILE)):
        assert (fault["code"], fault["values"]) == ("hits-above-sample", {"hits": 20, "sample": 10})


def test_message_about_one_field_names_it(sqlite_api):
    problem = refusal(sqlite_api, "budget", {"documents": 10, "richness": 0.01})
    assert (problem["code"], problem["field"]) == ("invalid-input", "richness")


@pytest.mark.parametrize("body", [{"design": "a secret"}, {"design": "elusion", "found": "a secret"}])
def test_values_never_echo_text(sqlite_api, body):
    assert "secret" not in str(refusal(sqlite_api, "recall", body))
