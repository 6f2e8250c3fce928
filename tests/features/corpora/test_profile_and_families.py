import pytest

FAMILIES = [
    {"id": "mail", "text": "same", "Custodian": "Roe"},
    {"id": "zip", "text": "same", "Parent ID": "mail", "Custodian": "Doe; roe; ROE"},
    {"id": "inner", "text": "héllo!", "Parent ID": "zip"},
    {"id": "orphan1", "text": " ", "Parent ID": "absent"},
    {"id": "orphan2", "Parent ID": "absent"},
    {"id": "alone", "text": "0123456789", "Family ID": "mail"},
]


def test_the_profile_counts_texts_families_and_values(api):
    corpus = api.corpus(FAMILIES)
    profile = api.ok("GET", f"/v1/corpora/{corpus}/profile")
    assert [
        profile[name] for name in ("document_count", "without_text", "distinct_texts", "exact_copies")
    ] == [6, 2, 3, 1]
    assert profile["text_length"] == {"min": 4, "p10": 4, "median": 4, "p90": 10, "max": 10, "mean": 6}
    assert profile["families"] == {"count": 2, "documents": 5, "largest": 3}
    values = [{"value": "Roe", "count": 2}, {"value": "Doe", "count": 1}]
    custodian = {"name": "Custodian", "filled": 2, "blank": 4, "multi_valued": 1, "distinct": 2}
    assert profile["fields"][0] == custodian | {"values": values}
    assert api.ok("GET", f"/v1/corpora/{corpus}/profile?top=1")["fields"][0]["values"] == values[:1]


def test_the_profile_follows_the_corpus_from_empty(sqlite_api):
    corpus = sqlite_api.corpus()
    assert sqlite_api.ok("GET", f"/v1/corpora/{corpus}/profile")["text_length"] is None
    sqlite_api.add(corpus, [{"id": "a", "empty": "", "kind": "x"}])
    sqlite_api.add(corpus, [{"id": "b", "kind": "X"}, {"id": "c"}])
    empty, kind = sqlite_api.ok("GET", f"/v1/corpora/{corpus}/profile")["fields"]
    assert (empty["blank"], empty["values"], kind["values"]) == (3, [], [{"value": "x", "count": 2}])


def test_a_download_adds_each_picks_family_as_it_was_and_marks_it(api):
    corpus = api.corpus(FAMILIES[1:])
    api.add(corpus, FAMILIES[:1])
    body = {"size": 1, "method": "random", "population": {"ids": ["inner"]}}
    url = api.run(f"/v1/corpora/{corpus}/selections", json=body)["ids_url"]
    api.add(corpus, [{"id": "late", "Parent ID": "mail"}])
    assert api.ok("GET", url) == {"ids": ["inner"]}
    assert api.ok("GET", url, params={"include_family": True}) == {
        "ids": ["inner", "mail", "zip"],
        "family_of": {"mail": "inner", "zip": "inner"},
    }
    lines = api.get(url, params={"include_family": True, "format": "csv"}).text.splitlines()
    assert lines == ["id,role,family_of", "inner,pick,", "mail,family,inner", "zip,family,inner"]


def test_two_picks_of_one_family_stay_picks(sqlite_api):
    corpus = sqlite_api.corpus([{"id": name, "BEGATTACH": "a"} for name in "abc"])
    body = {"size": 2, "method": "random", "population": {"ids": ["a", "c"]}}
    url = sqlite_api.run(f"/v1/corpora/{corpus}/selections", json=body)["ids_url"]
    answer = sqlite_api.ok("GET", url, params={"include_family": True})
    assert (sorted(answer["ids"]), list(answer["family_of"])) == (["a", "b", "c"], ["b"])


@pytest.mark.parametrize(
    ("links", "largest"),
    [
        ([("", ""), ("G", "0"), ("G", "")], 3),
        ([("0", ""), ("0", ""), ("", "")], 2),
        ([("", "N/A"), ("", "n/a"), ("", "N/A")], 0),
        ([("Parent", "-1"), ("Child", "0"), ("Parent", "-1")], 2),
    ],
)
def test_both_links_count_and_placeholders_do_not(sqlite_api, links, largest):
    documents = [
        {"id": str(number), "Family": group, "Parent ID": parent}
        for number, (group, parent) in enumerate(links)
    ]
    profile = sqlite_api.ok("GET", f"/v1/corpora/{sqlite_api.corpus(documents)}/profile")
    assert profile["families"]["largest"] == largest
