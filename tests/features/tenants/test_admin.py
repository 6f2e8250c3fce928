from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import select

from labelplan.access.keys import create_key, ensure_first_key
from labelplan.errors import Unavailable
from labelplan.features.corpora import service as corpora
from labelplan.features.tenants import deletion
from labelplan.tables.corpora import Corpus
from labelplan.tables.idempotency import StoredResponse
from labelplan.tables.tenants import Tenant
from tests.support.api import Api
from tests.support.documents import documents
from tests.support.inprocess import ADMIN_KEY, running_service
from tests.support.servers import eventually


@pytest.fixture
def admin(service):
    with service.admin() as client:
        yield client


def test_a_key_is_made_listed_and_revoked_and_its_tenant_sees_who_did_it(service, admin, api):
    made = admin.ok("POST", "/v1/admin/keys", json={"tenant": api.tenant, "name": "ops"})
    with Api(service.url, made["key"]) as new:
        assert new.ok("GET", "/v1/me") == {"tenant": api.tenant, "role": "write", "key_id": made["id"]}
        admin.ok("DELETE", f"/v1/admin/keys/{made['id']}")
        new.refused("GET", "/v1/me", 401)
    listed = admin.get("/v1/admin/keys", params={"tenant": api.tenant})
    states = [(each["id"], bool(each["revoked_at"])) for each in listed.json()["items"]]
    assert states == [(made["id"], True), (api.key_id, False)]
    assert made["key"] not in listed.text
    events = [(each["action"], each["key_id"]) for each in api.ok("GET", "/v1/audit?limit=2")["items"]]
    assert events == [("revoke_key", "admin"), ("create_key", "admin")]


def test_racing_repeats_make_one_key_which_is_stored_nowhere(service, admin):
    def create(_):
        return admin.ok(
            "POST", "/v1/admin/keys", json={"tenant": "Ng & Co"}, headers={"Idempotency-Key": "k"}
        )

    with ThreadPoolExecutor(4) as pool:
        [key] = {each["key"] for each in pool.map(create, range(4))}
    assert len(admin.ok("GET", "/v1/admin/keys", params={"tenant": "Ng & Co"})["items"]) == 1
    assert admin.ok("GET", "/v1/admin/tenants/Ng & Co")["corpora"] == []
    with service.runtime.session() as db:
        assert key.encode() not in b"".join(db.scalars(select(StoredResponse.body)))


@pytest.mark.parametrize("name", ["(restoring)", "(admin)", "a/../b", "..", "acme ", "a\nb", ""])
def test_a_name_that_is_reserved_or_unfit_for_a_path_makes_no_tenant(admin, name):
    assert admin.refused("POST", "/v1/admin/keys", json={"tenant": name}).startswith("tenant: ")


def test_a_name_from_before_those_rules_can_still_be_managed(service, admin):
    with service.runtime.transaction() as db:
        db.add(Tenant(name="acme/emea"))
    assert service.client("acme/emea").ok("GET", "/v1/usage")["documents"] == 0
    admin.ok("DELETE", "/v1/admin/tenants/acme%2Femea")


def test_a_post_that_only_reads_is_never_replayed(api):
    corpus = api.corpus(documents(1))
    request = {"json": {"population": {}}, "params": {"format": "txt"}, "headers": {"Idempotency-Key": "k"}}
    api.post(f"/v1/corpora/{corpus}/ids", **request)
    api.add(corpus, documents(2))
    assert api.post(f"/v1/corpora/{corpus}/ids", **request).text.split() == ["DOC000000", "DOC000001"]


def test_pages_cover_the_tenants_once(service, admin):
    made = {service.client().tenant for _ in range(3)}
    everyone = [each["tenant"] for each in admin.ok("GET", "/v1/admin/tenants?limit=1000")["items"]]
    first = admin.ok("GET", "/v1/admin/tenants?limit=2")
    rest = admin.ok("GET", "/v1/admin/tenants", params={"limit": 1000, "cursor": first["next_cursor"]})
    assert [each["tenant"] for each in first["items"] + rest["items"]] == everyone
    assert made <= set(everyone) and rest["next_cursor"] is None


def test_the_admin_key_reads_nothing_even_if_it_was_a_tenants_and_is_off_by_default(tmp_path):
    with running_service(tmp_path, work=False, admin_key=None) as service, service.admin() as admin:
        admin.refused("GET", "/v1/admin/tenants", 401)
        with service.runtime.transaction() as db:
            create_key(db, "acme", "", ADMIN_KEY)
        assert "LABELPLAN_ADMIN_KEY" in admin.refused("GET", "/v1/admin/tenants", 403)
    with running_service(tmp_path, work=False) as service, service.admin() as admin:
        admin.refused("GET", "/v1/corpora", 403)


def test_a_request_that_its_tenants_deletion_overtakes_stores_nothing(service, admin, api, monkeypatch):
    create_corpus = corpora.create_corpus

    def delete_then_create(*arguments):
        admin.ok("DELETE", f"/v1/admin/tenants/{api.tenant}")
        return create_corpus(*arguments)

    folders = set(service.runtime.blobs.corpora.iterdir())
    monkeypatch.setattr(corpora, "create_corpus", delete_then_create)
    api.refused("POST", "/v1/corpora", 401, json={"name": "late"})
    assert set(service.runtime.blobs.corpora.iterdir()) <= folders
    assert service.client(api.tenant).ok("GET", "/v1/corpora")["items"] == []


def test_a_deletion_amid_writes_leaves_no_corpus(service, admin, api):
    def write_until_refused(_):
        while (answer := api.post("/v1/corpora", json={"name": "a"})).is_success:
            api.post(f"/v1/corpora/{answer.json()['id']}/imports", json={"documents": documents(2)})
        return answer.status_code

    with ThreadPoolExecutor(3) as pool:
        refusals = pool.map(write_until_refused, range(3))
        eventually(lambda: api.ok("GET", "/v1/usage")["documents"])
        admin.ok("DELETE", f"/v1/admin/tenants/{api.tenant}")
        assert list(refusals) == [401] * 3
    with service.runtime.session() as db:
        assert db.scalar(select(Corpus).where(Corpus.tenant == api.tenant)) is None


def test_a_deletion_that_was_cut_short_can_be_sent_again(admin, api, monkeypatch):
    def fail(*_):
        raise Unavailable("The database did not answer.")

    api.corpus()
    path = f"/v1/admin/tenants/{api.tenant}"
    with monkeypatch.context() as patch:
        patch.setattr(deletion, "delete_corpus", fail)
        admin.refused("DELETE", path, 503)
    api.refused("GET", "/v1/corpora", 401)
    assert admin.ok("GET", path)["deleting"]
    admin.refused("POST", "/v1/admin/keys", 409, json={"tenant": api.tenant})
    admin.ok("DELETE", path)
    admin.refused("GET", path, 404)


def test_no_key_takes_the_name_that_a_restart_would_revoke(admin):
    asked = {"tenant": "acme", "name": "LABELPLAN_API_KEY"}
    assert admin.refused("POST", "/v1/admin/keys", json=asked).startswith("name: ")


def test_a_restart_does_not_revive_the_first_key_of_a_deleted_tenant(tmp_path):
    with running_service(tmp_path, work=False, api_key="a" * 32) as service, service.admin() as admin:
        ensure_first_key(service.runtime)
        admin.ok("DELETE", "/v1/admin/tenants/default")
        ensure_first_key(service.runtime)
        Api(service.url, "a" * 32).refused("GET", "/v1/corpora", 401)
        assert admin.ok("GET", "/v1/admin/keys")["items"] == []


def test_the_audit_log_is_filtered_by_matter_and_time(api):
    corpus, other = api.corpus(), api.corpus()
    review = api.review(corpus)
    between = datetime.now(UTC)
    api.ok("PATCH", f"/v1/reviews/{review}", json={"name": "Privilege"})
    api.review(other)
    api.ok("DELETE", f"/v1/corpora/{corpus}")

    def actions(**filters):
        return [each["action"] for each in api.ok("GET", "/v1/audit", params=filters)["items"]][::-1]

    assert actions(corpus_id=corpus) == ["create_corpus", "create_review", "change_review", "delete_corpus"]
    for time in (between.astimezone(timezone(timedelta(hours=9))), between.replace(tzinfo=None)):
        assert actions(corpus_id=corpus, since=time.isoformat()) == ["change_review", "delete_corpus"]
        assert actions(corpus_id=other, until=time.isoformat()) == ["create_corpus"]
    assert actions(until="2020-01-01") == actions(corpus_id="") == []
    assert actions(until="29990101") == actions()
    for time in ("yesterday", "2027", "0001-01-01T00:00:00+09:00"):
        assert api.refused("GET", "/v1/audit", params={"since": time}).startswith("since: ")
