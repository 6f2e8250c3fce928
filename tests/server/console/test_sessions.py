from datetime import timedelta

import pytest
from sqlalchemy import select

from labelplan.access import sessions
from labelplan.access.keys import revoke_key
from labelplan.tables.sessions import ConsoleSession
from tests.support.api import Api


@pytest.fixture
def tab(api):
    """Holds what a browser holds after signing in: the cookie and the token, but not the key."""
    with Api(api.url, None) as client:
        answer = client.ok("PUT", "/console/session", headers=api.headers)
        client.headers["X-CSRF-Token"] = answer["csrf_token"]
        yield client


def test_session_acts_for_the_keys_tenant(api, tab):
    corpus = tab.corpus()
    assert [each["id"] for each in api.ok("GET", "/v1/corpora")["items"]] == [corpus]


def test_cookie_is_hidden_from_scripts_and_other_sites_and_is_not_the_key(api):
    response = api.put("/console/session")
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and "Secure" not in cookie
    assert api.key not in cookie + response.text


def test_cookie_is_secure_when_the_page_came_over_https(api):
    assert (
        "Secure" in api.put("/console/session", headers={"Origin": "https://localhost"}).headers["set-cookie"]
    )


def test_unknown_key_gets_no_session(api):
    response = api.put("/console/session", headers={"Authorization": "Bearer lp_mistyped"})
    assert response.status_code == 401 and "set-cookie" not in response.headers


@pytest.mark.parametrize("token", [None, "", "another"])
def test_cookie_without_its_token_neither_changes_nor_reads(api, tab, token):
    del tab.headers["X-CSRF-Token"]
    headers = {"Content-Type": "text/plain"} | ({} if token is None else {"X-CSRF-Token": token})
    tab.refused("POST", "/v1/corpora", 401, content='{"name": "forged"}', headers=headers)
    tab.refused("GET", "/v1/corpora", 401, headers=headers)
    tab.refused("DELETE", "/console/session", 401, headers=headers)
    assert api.ok("GET", "/v1/corpora")["items"] == []


def test_token_without_its_cookie_is_refused(tab):
    tab.cookies.clear()
    tab.refused("GET", "/v1/corpora", 401)


def test_no_other_origin_is_allowed_to_send_the_token(tab):
    asking = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in tab.options("/v1/corpora", headers=asking).headers


def test_signing_out_ends_the_session_even_for_a_kept_cookie(tab):
    kept = dict(tab.cookies)
    tab.ok("DELETE", "/console/session")
    assert not tab.cookies
    tab.cookies.update(kept)
    assert "Sign in again" in tab.refused("GET", "/v1/corpora", 401)


def test_revoking_the_key_ends_the_session(service, api, tab):
    with service.runtime.transaction() as db:
        revoke_key(db, api.key_id)
    tab.refused("GET", "/v1/corpora", 401)


def test_session_expires_and_is_cleared_by_the_next_sign_in(service, api, tab, monkeypatch):
    later = sessions.now() + sessions.LIFETIME + timedelta(seconds=1)
    monkeypatch.setattr(sessions, "now", lambda: later)
    tab.refused("GET", "/v1/corpora", 401)
    api.ok("PUT", "/console/session")
    with service.runtime.session() as db:
        assert len(db.scalars(select(ConsoleSession).where(ConsoleSession.key_id == api.key_id)).all()) == 1


def test_session_cannot_renew_itself(tab):
    tab.refused("PUT", "/console/session", 401)


def test_pages_are_open_under_a_strict_policy_and_absent_from_the_api_document(sqlite_api):
    with Api(sqlite_api.url, None) as stranger:
        policy = stranger.get("/").headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert "javascript" in stranger.get("/console/main.js").headers["content-type"]
        for name in ("missing.js", "pages", "%2E%2E/routes.py", "%00"):
            stranger.refused("GET", f"/console/{name}", 404)
        assert not [path for path in stranger.ok("GET", "/openapi.json")["paths"] if "console" in path]
