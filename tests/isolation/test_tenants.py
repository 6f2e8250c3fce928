"""Routes are found from the application, so a new one is walked without a change here."""

import re
from contextlib import closing
from unittest.mock import patch

import pytest
from fastapi.routing import iter_route_contexts

from labelplan.access.keys import revoke_key
from labelplan_worker.ml.representations import lsa
from tests.support.api import Api
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.operations import every_operation, names_a_record, operations

OPEN = {
    "/",
    "/console/example.csv",
    "/console/{name}",
    "/docs",
    "/healthz",
    "/openapi.json",
    "/readyz",
    "/static-offline-docs/{path}",
}
# The members that name a resource, besides those that end in `_id`.
REFERENCES = {
    "extends": "sample_id",
    "exclude_samples": "sample_id",
    "exclude_selections": "selection_id",
    "scores": "review_id",
}


@pytest.fixture(scope="module")
def tenants(service):
    """Two tenants with the same documents, and one of everything each."""
    with service.client() as owner, service.client() as stranger:
        for api in (owner, stranger):
            with patch.object(lsa, "represent", wraps=lsa.represent) as fit:
                api.values, api.fits = one_of_everything(api), fit.call_count
        owner.stored = stored(owner)
        yield owner, stranger


def stored(api):
    """Less what the tests' own keys and reads add to the audit log."""
    urls = stored_urls(api, api.values)
    return {url: read(api, url) for url in urls if not url.startswith("/v1/audit")}


@pytest.fixture
def owner(tenants):
    """Whatever a test tries, nothing of this tenant's changes."""
    yield tenants[0]
    assert stored(tenants[0]) == tenants[0].stored


@pytest.fixture
def stranger(tenants):
    return tenants[1]


@pytest.fixture(scope="module")
def described(service):
    return operations(service.app.openapi())


def outcome(api, request, *ids):
    """The answer, less the IDs that the request itself gave."""
    answer = api.request(**request)
    if answer.status_code == 202:
        api.post(f"/v1/jobs/{answer.json()['id']}/cancel")
    return answer.status_code, re.sub("|".join(ids), "ID", answer.text)


def never_made(resource_id):
    return f"{resource_id[:-10]}{'0' * 10}"


def closed_routes(service):
    routes = [route for route in iter_route_contexts(service.app.routes) if route.path_format not in OPEN]
    return {(method, route.path_format) for route in routes for method in route.methods}


def filled(path, api):
    return path.format_map(api.values | {"tenant": api.tenant, "key_id": api.key_id})


def session_of(api):
    signed_in = api.put("/console/session")
    session = Api(api.url, None)
    session.cookies, session.headers["x-csrf-token"] = signed_in.cookies, signed_in.json()["csrf_token"]
    return session


def test_only_the_open_routes_answer_without_a_live_key(service, owner):
    described = every_operation(service.app.openapi())
    revoked = service.client(owner.tenant)
    session = session_of(revoked)
    assert session.get(f"/v1/corpora/{owner.values['corpus_id']}").status_code == 200
    with service.runtime.transaction() as db:
        revoke_key(db, revoked.key_id)

    walked = closed_routes(service)
    assert walked >= {(each.method, each.path) for each in described if each.path not in OPEN}
    assert {path for _, path in walked if path.startswith("/v1/")} == {
        each.path for each in described if each.path.startswith("/v1/")
    }
    for api in (Api(service.url, None), Api(service.url, owner.key[:-1]), revoked, session):
        with closing(api):
            for method, path in sorted(walked):
                api.refused(method, filled(path, owner), 401, json={})


def test_the_admin_key_and_tenants_keys_open_none_of_each_others_routes(service, owner):
    with service.admin() as admin:
        for method, path in sorted(closed_routes(service)):
            if path != "/metrics":
                api = owner if path.startswith("/v1/admin/") else admin
                api.refused(method, filled(path, owner), 403, json={})


def test_a_read_key_and_its_session_read_everything_and_change_nothing(service, owner, described):
    reader = service.client(owner.tenant, "read")
    requests = {(each.method, each.path): each.request(owner.values) for each in described}
    for api in (session_of(reader), reader):
        with closing(api):
            assert api.ok("GET", "/v1/me") == {
                "tenant": owner.tenant,
                "role": "read",
                "key_id": reader.key_id,
            }
            allowed = set()
            for method, path in sorted(closed_routes(service)):
                if path.startswith("/v1/") and (method != "GET" or api is reader):
                    bare = {"method": method, "url": filled(path, owner)}
                    answer = api.request(**requests.get((method, path), bare))
                    assert answer.status_code in (200, 403), (method, path, answer.text)
                    allowed |= {(method, path)} if answer.is_success else set()
            assert {each for each in allowed if each[0] != "GET"} == {
                ("POST", "/v1/corpora/{corpus_id}/ids"),
                ("POST", "/v1/reviews/{review_id}/validation-plan"),
                *(each for each in requests if each[1].startswith("/v1/calc/")),
            }
    assert allowed >= {each for each in requests if each[0] == "GET" and each[1] not in OPEN} - {
        ("GET", "/metrics")
    }


def test_another_tenants_resource_in_a_path_is_as_if_it_did_not_exist(owner, stranger, described):
    for operation in described:
        names = [each["name"] for each in operation.parameters("path") if each["name"].endswith("_id")]
        # All of them foreign, and then each alone among the stranger's own.
        for foreign in {tuple(names), *((name,) for name in names)} - {()}:
            real = {name: owner.values[name] for name in foreign}
            absent = {name: never_made(value) for name, value in real.items()}
            seen, control = (
                outcome(stranger, operation.request(stranger.values | ids), *ids.values())
                for ids in (real, absent)
            )
            assert seen == control and seen[0] == 404, operation.name


def references(operation, schema):
    """Each place in a body that names a resource: its path, the resource's kind, and whether it is a list."""
    for plain in operation.alternatives(schema):
        for name, member in plain.get("properties", {}).items():
            forms = list(operation.alternatives(member))
            is_list = any(form.get("items") == {"type": "string"} for form in forms)
            is_text = is_list or any(form.get("type") == "string" for form in forms)
            if is_text and (name in REFERENCES or names_a_record(name)):
                yield (name,), REFERENCES.get(name, name), is_list
            for path, kind, is_list in references(operation, member):
                yield (name, *path), kind, is_list


def requests_that_name_a_resource(operation, values):
    """Each as the place, the resource's kind, and a function from an ID to the request."""
    base = operation.request(values)
    for name in (each["name"] for each in operation.parameters("query") if names_a_record(each["name"])):
        yield name, name, lambda id_, name=name: base | {"params": base["params"] | {name: id_}}
    for path, kind, is_list in references(operation, operation.body or {}):

        def build(id_, path=path, is_list=is_list):
            member = [id_] if is_list else id_
            for name in reversed(path):
                member = {name: member}
            return base | {"json": base["json"] | member}

        yield ".".join(path), kind, build


def test_another_tenants_resource_in_a_body_or_query_is_as_if_it_did_not_exist(owner, stranger, described):
    tried = set()
    for operation in described:
        for place, kind, build in requests_that_name_a_resource(operation, stranger.values):
            ids = owner.values[kind], never_made(owner.values[kind]), stranger.values[kind]
            foreign, absent, own = (outcome(stranger, build(id_), id_) for id_ in ids)
            # That the stranger's own ID fares differently shows that the request got as far as the ID.
            assert foreign == absent != own, (operation.name, place)
            assert foreign[0] in (404, 422) or '"items":[]' in foreign[1], (operation.name, place)
            tried.add(place)
    # The stranger's own sample, left out of its review's scope, would leave it nothing to estimate from.
    stranger.ok("PATCH", f"/v1/reviews/{stranger.values['review_id']}", json={"population": None})
    assert tried >= {"sample_id", "corpus_id", "extends", "population.exclude_samples", "stratify_by.scores"}


def test_no_answer_mentions_another_tenant(owner, stranger):
    theirs = [
        owner.tenant,
        owner.key_id,
        *(id_ for name, id_ in owner.values.items() if name.endswith("_id")),
    ]
    for url in [*stored_urls(stranger, stranger.values), "/metrics"]:
        answer = stranger.get(url)
        assert answer.is_success and not any(word in answer.text for word in theirs), url


def test_no_cache_is_shared(service, tenants):
    """The second tenant gained nothing from the first one's work, and no file lies outside a corpus."""
    assert tenants[0].fits == tenants[1].fits > 0
    corpora = service.runtime.blobs.corpora
    outside = [path for path in corpora.parent.rglob("*") if path.is_file() and corpora not in path.parents]
    assert {path.name for path in outside} <= {"labelplan.db", "labelplan.db-journal"}
