import stat

import pytest
from typer.testing import CliRunner

from labelplan.access.keys import ensure_first_key
from labelplan.cli import app
from labelplan.errors import InvalidInput, NotFound
from tests.support.api import Api
from tests.support.inprocess import running_service


def labelplan(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def status_with(service, key):
    with Api(service.url, key) as api:
        return api.get("/v1/corpora").status_code


def test_a_key_works_from_its_creation_to_its_revocation_and_is_never_stored(tmp_path):
    with running_service(tmp_path, work=False) as service:
        key = labelplan("keys", "create", "--tenant", "firm", "--name", "ops", "--data-dir", tmp_path).strip()
        assert status_with(service, key) == 200
        key_id, tenant, state, _, name = labelplan("keys", "list", "--data-dir", tmp_path).split()
        assert (tenant, state, name) == ("firm", "active", "ops")
        labelplan("keys", "revoke", key_id, "--data-dir", tmp_path)
        assert status_with(service, key) == 401
    assert key.encode() not in (tmp_path / "labelplan.db").read_bytes()


def test_the_first_key_is_made_once_and_only_its_owner_can_read_it(tmp_path):
    with running_service(tmp_path, work=False) as service:
        file = ensure_first_key(service.runtime)
        key = file.read_text().strip()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert ensure_first_key(service.runtime).read_text().strip() == key
        assert status_with(service, key) == 200


def test_changing_the_variable_retires_its_old_key(tmp_path):
    for key in ("a" * 32, "b" * 32):
        with running_service(tmp_path, work=False, api_key=key) as service:
            assert ensure_first_key(service.runtime) is None
            statuses = [status_with(service, each * 32) for each in "ab"]
    assert statuses == [401, 200]


def test_a_short_key_is_refused_and_not_repeated(tmp_path, monkeypatch):
    monkeypatch.setenv("LABELPLAN_API_KEY", "hunter2")
    with pytest.raises(InvalidInput, match=r"LABELPLAN_API_KEY.*32") as refusal:
        labelplan("serve", "--data-dir", tmp_path)
    assert "hunter2" not in str(refusal.value)


def test_no_key_is_made_in_a_folder_that_no_service_uses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotFound, match="--data-dir"):
        labelplan("keys", "create")
    assert not list(tmp_path.iterdir())


def test_going_back_to_a_retired_key_revives_nothing_and_is_audited(tmp_path, caplog):
    for key in "aba":
        with running_service(tmp_path, work=False, api_key=key * 32) as service:
            ensure_first_key(service.runtime)
            statuses = [status_with(service, each * 32) for each in "ab"]
            events = service.client("default").ok("GET", "/v1/audit")["items"]
    assert statuses == [401, 401]
    assert [event["action"] for event in events].count("revoke_key") == 2
    assert "set a new one" in caplog.text


def test_a_key_from_a_secrets_file_may_end_in_a_newline(tmp_path):
    with running_service(tmp_path, work=False, api_key="a" * 32 + "\n") as service:
        ensure_first_key(service.runtime)
        assert status_with(service, "a" * 32) == 200


def test_nothing_in_a_folder_that_the_operator_made_is_open_to_others(tmp_path):
    tmp_path.chmod(0o755)
    with running_service(tmp_path, work=False) as service:
        ensure_first_key(service.runtime)
    assert {path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077} == set()
