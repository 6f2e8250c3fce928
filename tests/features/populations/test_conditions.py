import pytest

from tests.support.documents import documents


def ids_of(api, corpus, **population):
    return api.ok("POST", f"/v1/corpora/{corpus}/ids", json={"population": population})["ids"]


def test_imports_name_the_documents_that_they_added(api):
    mails = documents(9)
    corpus = api.corpus()
    first = api.add(corpus, mails[:5])["id"]
    second = api.add(corpus, mails[3:])["id"]
    repeat = api.add(corpus, mails[3:])["id"]
    update = api.add(corpus, [{"id": "DOC000000", "custodian": "Z"}], update=True)["id"]
    assert sorted(ids_of(api, corpus, imports=[first])) == [each["id"] for each in mails[:5]]
    assert ids_of(api, corpus, imports=[second]) == [each["id"] for each in mails[5:]]
    assert ids_of(api, corpus, imports=[repeat, update]) == []


def test_a_document_is_left_out_only_if_all_its_values_are(api):
    cells = {"a": "Roe", "b": "roe; Doe", "c": "Doe", "d": "", "e": "Poe;Roe"}
    corpus = api.corpus([{"id": id_, "text": "x", "custodian": cell} for id_, cell in cells.items()])
    assert ids_of(api, corpus, exclude_where={"Custodian": "ROE"}) == ["b", "c", "d", "e"]
    assert ids_of(api, corpus, exclude_where={"custodian": ["Roe", "Poe", ""]}) == ["b", "c"]


def test_a_population_downloads_with_its_families(api):
    corpus = api.corpus([{"id": id_, "text": "x", "family_id": id_[0]} for id_ in ("a1", "a2", "b1")])
    download = api.ok(
        "POST", f"/v1/corpora/{corpus}/ids?include_family=true", json={"population": {"ids": ["a2"]}}
    )
    assert download == {"ids": ["a2", "a1"], "family_of": {"a1": "a2"}}


def test_a_result_keeps_the_coding_that_it_was_made_from(api):
    corpus = api.corpus(documents(10))
    review = api.review(corpus)
    api.label(review, {"DOC000001": "positive", "DOC000002": "negative", "DOC000003": "neutral"})
    assert len(ids_of(api, corpus, coded={review: ["unlabeled", "neutral"]})) == 8
    body = {"size": 1, "method": "random", "population": {"coded": {review: ["positive"]}}}
    selection = api.run(f"/v1/corpora/{corpus}/selections", json=body)

    api.label(review, {"DOC000001": "negative", "DOC000004": "positive", "DOC000005": "positive"})
    assert ids_of(api, corpus, **body["population"]) == ["DOC000004", "DOC000005"]
    assert ids_of(api, corpus, **selection["parameters"]["population"]) == ["DOC000001"]
    spread = api.ok("GET", f"/v1/selections/{selection['id']}/spread?field=topic")
    assert [(each["value"], each["picks"]) for each in spread["values"]] == [("safety", 1)]


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ({"imports": ["import_1"]}, "population.imports: this corpus has no import"),
        ({"coded": {"review_1": ["positive"]}}, "population.coded: this corpus has no review"),
        ({"coded": {"review_1": ["Responsive"]}}, "unlabeled"),
        ({"ledger_positions": {"review_1": 0}}, "`coded` does not"),
        ({"exclude_where": {"custodian": ["Nobody"]}}, "no document has the value"),
    ],
)
def test_a_slip_is_refused(api, population, message):
    path = f"/v1/corpora/{api.corpus(documents(3))}/ids"
    assert message in api.refused("POST", path, json={"population": population})


def test_another_tenants_review_or_import_is_as_if_it_did_not_exist(service, api):
    with service.client() as other:
        theirs = other.corpus()
        imported = other.add(theirs, documents(3))["id"]
        review = other.review(theirs)
    corpus = api.corpus(documents(3))
    for population in ({"imports": [imported]}, {"coded": {review: ["unlabeled"]}}):
        for route, body in (("ids", {}), ("reviews", {"name": "x"}), ("samples", {"size": 1})):
            detail = api.refused(
                "POST", f"/v1/corpora/{corpus}/{route}", json=body | {"population": population}
            )
            assert "this corpus has no" in detail
