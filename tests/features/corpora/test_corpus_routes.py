from labelplan.features.corpora import service as corpora


def test_a_corpus_is_created_listed_and_deleted_with_its_folder(api, service):
    made = api.post("/v1/corpora", json={"name": "Matter 7"})
    corpus = made.json()
    assert made.status_code == 201
    assert (corpus["name"], corpus["version"], corpus["document_count"], corpus["fields"]) == (
        "Matter 7",
        0,
        0,
        [],
    )
    assert api.ok("GET", "/v1/corpora") == {"items": [corpus], "next_cursor": None}
    assert api.ok("GET", f"/v1/corpora/{corpus['id']}/documents") == {"items": [], "next_cursor": None}
    assert service.runtime.blobs.folder(corpus["id"]).exists()

    assert api.delete(f"/v1/corpora/{corpus['id']}").status_code == 204
    api.refused("GET", f"/v1/corpora/{corpus['id']}", 404)
    assert not service.runtime.blobs.folder(corpus["id"]).exists()


def test_a_corpus_is_renamed_and_found_by_its_external_id(api):
    api.corpus()
    made = api.ok("POST", "/v1/corpora", json={"name": "Mattre 7", "external_id": "WS-7"})
    path = f"/v1/corpora/{made['id']}"
    renamed = api.ok("PATCH", path, json={"name": "Matter 7"})
    assert renamed == made | {"name": "Matter 7"}
    assert api.ok("GET", "/v1/corpora", params={"external_id": "WS-7"})["items"] == [renamed]
    assert api.ok("PATCH", path, json={"external_id": None}) == renamed | {"external_id": None}
    assert "name" in api.refused("PATCH", path, json={"name": ""})


def test_documents_are_fetched_by_id_and_only_a_text_is_audited(api):
    corpus = api.corpus([{"id": each, "text": f"of {each}"} for each in ["a,b", "007", "7"]])
    path = f"/v1/corpora/{corpus}/documents"

    def reads():
        return [each["document_ids"] for each in api.ok("GET", "/v1/audit?action=read_text")["items"]]

    assert api.ok("GET", path, params={"id": "007"})["items"] == [{"id": "007", "text": None, "fields": {}}]
    assert reads() == []
    asked = {"id": ["7", "a,b", "7"], "include_text": True, "limit": 1}
    first = api.ok("GET", path, params=asked)
    second = api.ok("GET", path, params=asked | {"cursor": first["next_cursor"]})
    assert [page["items"][0]["text"] for page in (first, second)] == ["of a,b", "of 7"]
    assert (second["next_cursor"], reads()) == (None, [["7"], ["a,b"]])
    assert "['07']" in api.refused("GET", path, params={"id": ["7", "07"]})
    api.ok("DELETE", f"/v1/corpora/{corpus}")
    assert reads() == [None, None]


def test_a_read_that_a_deletion_overtakes_leaves_no_id_in_the_log(api, monkeypatch):
    path, read = f"/v1/corpora/{api.corpus([{'id': 'A1', 'text': 'Hello'}])}", corpora.list_documents

    def read_then_delete(*arguments):
        documents = read(*arguments)
        api.ok("DELETE", path)
        return documents

    monkeypatch.setattr(corpora, "list_documents", read_then_delete)
    api.refused("GET", f"{path}/documents?include_text=true", 404)
    assert api.ok("GET", "/v1/audit?action=read_text")["items"] == []
