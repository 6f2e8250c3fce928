import pytest

MAIL = [
    {"id": "a", "Custodian": "Roe", "Date Sent": "5/21/2001 3:48 PM", "year": 2001},
    {"id": "b", "Custodian": ["Doe", "ROE"], "Date Sent": "6/1/2001"},
    {"id": "c", "Custodian": "Monroe", "Date Sent": "2001-07-04; 2003-01-01"},
    {"id": "d"},
]


def path(corpus):
    return f"/v1/corpora/{corpus}/selections"


def members(api, corpus, expected, **population):
    """A selection of the expected size has to be the whole population."""
    body = {"size": len(expected), "method": "random", "population": population}
    selection = api.run(path(corpus), json=body)
    assert selection["population_size"] == len(expected)
    assert sorted(api.ok("GET", selection["ids_url"])["ids"]) == list(expected)


def refusal(api, corpus, **population):
    return api.refused("POST", path(corpus), json={"size": 1, "method": "random", "population": population})


def sent(**dates):
    return {"Date Sent": {name.rstrip("_"): value for name, value in dates.items()}}


def test_a_value_matches_whole_in_any_case_and_in_a_list(sqlite_api):
    corpus = sqlite_api.corpus(MAIL)
    members(sqlite_api, corpus, "ab", where={"custodian": ["roe"]})
    members(sqlite_api, corpus, "bd", where={"Custodian": ["Doe; Roe", ""]})
    members(sqlite_api, corpus, "a", where={"Custodian": "Roe", "year": [2001]})


def test_a_value_matches_however_its_accents_and_spaces_are_encoded(sqlite_api):
    spellings = {"a": "Jo O'Müller", "b": "Jo\u00a0O\u2019Mu\u0308ller", "c": "Jo O'Muller"}
    corpus = sqlite_api.corpus([{"id": id_, "Custodian": name} for id_, name in spellings.items()])
    members(sqlite_api, corpus, "ab", where={"Custodian": ["JO O'MÜLLER"]})


def test_a_date_range_includes_both_ends(sqlite_api):
    corpus = sqlite_api.corpus(MAIL)
    members(sqlite_api, corpus, "ab", dates=sent(from_="2001-05-21", to="2001-06-01"))
    members(sqlite_api, corpus, "cd", dates=sent(from_="2002-01-01", undated="include"))


def test_an_ambiguous_day_and_month_is_an_error_until_the_order_is_given(sqlite_api):
    corpus = sqlite_api.corpus(MAIL)
    sqlite_api.add(corpus, [{"id": "e", "Date Sent": "01/02/1999"}])
    assert "1999-01-02 or 1999-02-01" in refusal(sqlite_api, corpus, dates=sent(to="1999-01-31"))
    members(sqlite_api, corpus, "e", dates=sent(to="1999-01-31", order="month_first"))


def test_each_import_shows_its_own_order(sqlite_api):
    corpus = sqlite_api.corpus(MAIL)
    sqlite_api.add(corpus, [{"id": "e", "Date Sent": "1/6/2001"}, {"id": "f", "Date Sent": "30/6/2001"}])
    members(sqlite_api, corpus, "be", dates=sent(from_="2001-06-01", to="2001-06-01"))


def test_an_impossible_date_is_an_error_until_told_what_to_do(sqlite_api):
    corpus = sqlite_api.corpus([*MAIL, {"id": "e", "Date Sent": "13/21/2001"}])
    assert "no date, such as ['e']" in refusal(sqlite_api, corpus, dates=sent(to="2001-05-31"))
    members(sqlite_api, corpus, "a", dates=sent(to="2001-05-31", undated="exclude"))


@pytest.mark.parametrize(
    ("population", "cause"),
    [
        ({"where": {"Author": ["Roe"]}}, "no field 'Author'. Its fields are 'Custodian'"),
        ({"where": {"Custodian": ["Roe", "Deo"]}}, "no document has the value 'Deo'"),
        ({"dates": sent(from_="01/02/2001")}, "2001-05-21"),
        ({"dates": sent(from_="2002-01-01", to="2001-01-01")}, "swap"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(sqlite_api, population, cause):
    assert cause in refusal(sqlite_api, sqlite_api.corpus(MAIL), **population)
