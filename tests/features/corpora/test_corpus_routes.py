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
