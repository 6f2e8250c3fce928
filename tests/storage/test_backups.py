import pytest

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.errors import Conflict, NotFound
from labelplan.server import backups
from tests.support.api import Api
from tests.support.deployments import Deployment
from tests.support.documents import documents
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.inprocess import running_service


def labelplan(folder, *arguments, database_url, data_dir):
    settings = {"database_url": database_url} if database_url else {}
    return Deployment(folder, data_dir, **settings).command(*arguments)


def test_a_running_services_backup_restores_whole_into_either_database(new_database, postgres, tmp_path):
    source = {"database_url": new_database(), "data_dir": tmp_path / "live"}
    with running_service(**source) as live, live.client() as api:
        values = one_of_everything(api)
        live.admin().ok("PATCH", f"/v1/admin/tenants/{api.tenant}", json={"max_documents": 5000})
        reader = live.client(api.tenant, "read")
        assert "1 corpora" in labelplan(tmp_path, "backup", "backup", **source)
        before = {url: read(api, url) for url in stored_urls(api, values)}

    for name, database_url in {"sqlite": None, "postgres": postgres.new_database()}.items():
        target = {"database_url": database_url, "data_dir": tmp_path / name}
        labelplan(tmp_path, "restore", "backup", **target)
        with running_service(**target) as restored, Api(restored.url, api.key) as again:
            assert {url: read(again, url) for url in before} == before
            Api(restored.url, reader.key).refused("POST", "/v1/corpora", 403)
            review = f"/v1/reviews/{values['review_id']}"
            again.ok("POST", f"{review}/labels", json={"labels": [{"id": "MAIL0001", "value": "neutral"}]})
            assert again.run(f"{review}/batches", json={"size": 5})["size"] == 5


def test_a_queued_upload_is_imported_after_the_restore(tmp_path):
    with running_service(tmp_path / "live", work=False) as live, live.client() as api:
        job = api.ok("POST", f"/v1/corpora/{api.corpus()}/imports", json={"documents": documents(7)})
        backups.back_up(live.runtime, tmp_path / "backup")
    backups.restore_from(tmp_path / "backup", Runtime(Settings(data_dir=tmp_path / "new")))
    with running_service(tmp_path / "new") as restored, Api(restored.url, api.key) as again:
        assert again.result(job)["counts"]["added"] == 7


def test_a_corpus_deleted_during_the_backup_is_not_in_it(tmp_path, monkeypatch):
    with running_service(tmp_path / "live") as live, live.client() as api:
        kept, deleted = api.corpus(documents(5)), api.corpus(documents(5))
        snapshot = backups._snapshot_tables

        def snapshot_then_delete(*runtimes):
            snapshot(*runtimes)
            api.ok("DELETE", f"/v1/corpora/{deleted}")

        monkeypatch.setattr(backups, "_snapshot_tables", snapshot_then_delete)
        assert backups.back_up(live.runtime, tmp_path / "backup") == 1
    assert [folder.name for folder in (tmp_path / "backup" / "corpora").iterdir()] == [kept]


def test_nothing_is_overwritten(tmp_path):
    with running_service(tmp_path / "live", work=False) as live, live.client() as api:
        backups.back_up(live.runtime, tmp_path / "backup")
        corpus = api.corpus()
        with pytest.raises(Conflict, match="exists"):
            backups.back_up(live.runtime, tmp_path / "backup")
        with pytest.raises(Conflict, match="in use"):
            backups.restore_from(tmp_path / "backup", live.runtime)
        with pytest.raises(NotFound, match="not a backup"):
            backups.restore_from(tmp_path, live.runtime)
        assert api.ok("GET", f"/v1/corpora/{corpus}")["id"] == corpus


def test_a_mistaken_data_folder_gives_an_error_and_no_empty_backup(new_database, tmp_path):
    database_url = new_database()
    with running_service(tmp_path / "live", work=False, database_url=database_url) as live:
        live.client().corpus()
    with pytest.raises(AssertionError, match="--data-dir"):
        labelplan(tmp_path, "backup", "backup", database_url=database_url, data_dir=tmp_path / "typo")
    assert not list(tmp_path.glob("backup*"))


def test_a_corpus_whose_files_are_replaced_during_the_backup_is_taken_again(tmp_path, monkeypatch):
    with running_service(tmp_path / "live") as live, live.client() as api:
        corpus = api.corpus(documents(5))
        snapshot = backups._snapshot_tables

        def snapshot_then_remove(*runtimes):
            snapshot(*runtimes)
            api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": [documents(1)[0]["id"]]}})

        monkeypatch.setattr(backups, "_snapshot_tables", snapshot_then_remove)
        backups.back_up(live.runtime, tmp_path / "backup")
    backups.restore_from(tmp_path / "backup", Runtime(Settings(data_dir=tmp_path / "new")))
    with running_service(tmp_path / "new") as restored, Api(restored.url, api.key) as again:
        assert len(again.ok("GET", f"/v1/corpora/{corpus}/documents?include_text=true")["items"]) == 4

    next((tmp_path / "backup").rglob("*.parquet")).unlink()
    with pytest.raises(NotFound, match="not whole"):
        backups.restore_from(tmp_path / "backup", Runtime(Settings(data_dir=tmp_path / "third")))
