"""Routes and tables are found from the application, so a new one is covered without a change here."""

import json
import re
from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import func, select
from typer.testing import CliRunner

from labelplan.cli import app
from labelplan.client import Client
from labelplan.core.matters import matter_tables, of_corpus
from labelplan.errors import Conflict
from labelplan.jobs import cleanup
from labelplan.tables.base import Base, now
from labelplan.tables.jobs import Job
from tests.support.archives import export, packed, restore, unpacked
from tests.support.documents import documents
from tests.support.everything import one_of_everything, stored_urls
from tests.support.inprocess import running_service
from tests.support.jobs import run_one
from tests.support.matters import Matter
from tests.support.traces import traces

# What tells of the restore itself, of the time of asking, or of the ID that a round committed to.
_TOLD = ("restores", "follows", "cautions", "digest", "generated_at")
_NOT_OF_THE_MATTER = re.compile(r"/v1/(jobs$|audit|exports|me$|usage|webhook)|/restores$")


@pytest.fixture
def alone(tmp_path):
    with running_service(tmp_path) as service, service.client() as api:
        yield api, service.runtime


def comparable(api, url):
    answer = api.get(url)
    assert answer.is_success, f"{url}: {answer.text}"
    if answer.headers["content-type"] != "application/json":
        return answer.text
    return json.dumps(json.loads(answer.text, object_hook=lambda each: each | dict.fromkeys(_TOLD)))


def verified(api, path, folder):
    for name, part in (("report.json", "report"), ("population.csv", "population")):
        (folder / name).write_bytes(api.get(f"{path}/{part}").content)
    arguments = ["verify", str(folder / "report.json"), str(folder / "population.csv")]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def counts(service, corpus):
    with service.runtime.session() as db:
        return {
            table.name: db.scalar(select(func.count()).select_from(table).where(of_corpus(table, corpus)))
            for table in matter_tables()
            if table.name not in ("jobs", "restores")
        }


@pytest.mark.slow
def test_a_matter_comes_back_whole_in_another_deployment_and_goes_on(sqlite_service, new_database, tmp_path):
    with sqlite_service.client() as source:
        values = one_of_everything(source)
        urls = [url for url in stored_urls(source, values) if not _NOT_OF_THE_MATTER.search(url)]
        before = {url: comparable(source, url) for url in urls}
        content = export(source, values["corpus_id"])

    with running_service(tmp_path / "other", database_url=new_database()) as other, other.client() as api:
        corpus, record = restore(api, content)
        # Through this database too, and twice restored.
        first, (corpus, second) = corpus, restore(api, export(api, corpus))
        api.ok("DELETE", f"/v1/corpora/{first}")
        cleanup.clean_up_all(other.runtime)
        new_ids = {old: second["ids"][new] for old, new in record["ids"].items()}

        def renamed(text):
            return re.sub("|".join(new_ids), lambda found: new_ids[found[0]], text)

        for url, answer in before.items():
            assert comparable(api, renamed(url)) == renamed(answer), url
        assert counts(other, corpus) == counts(sqlite_service, values["corpus_id"])
        assert all(counts(other, corpus).values()), "`one_of_everything` must fill every table"
        assert (record["confirmed"], second["confirmed"]) == (False, True)
        assert {"create_corpus", "add_labels", "draw_validation"} <= {
            each["action"] for each in record["events"]
        }

        review = f"/v1/reviews/{new_ids[values['review_id']]}"
        for claim in (f"/v1/validations/{new_ids[values['validation_id']]}", f"{review}/proof"):
            page = api.get(f"{claim}/report", params={"format": "html"}).text
            for text in (verified(api, claim, tmp_path), page, api.get(claim).text):
                assert "was restored" in text and "cannot tell whether" in text and record["sha256"] in text
        assert api.add(corpus, [{"id": "NEW1", "text": "a cover bid for the tender"}])["counts"]["added"] == 1
        assert api.run(f"{review}/batches", json={"size": 1})["size"] == 1


def test_an_archive_of_earlier_tables_is_migrated(sqlite_api):
    corpus = sqlite_api.corpus(documents(20))
    sqlite_api.label(sqlite_api.review(corpus), {each["id"]: True for each in documents(3)})
    members = unpacked(export(sqlite_api, corpus))
    members["manifest.json"]["revision"] = "0001"
    del members["tables/ledger_entries.jsonl"][0]["dry_run"], members["tables/reviews.jsonl"][0]["final"]
    restored, _ = restore(sqlite_api, packed(members))
    [review] = sqlite_api.ok("GET", f"/v1/corpora/{restored}/reviews")["items"]
    assert len(sqlite_api.ok("GET", f"/v1/reviews/{review['id']}/labels")["items"]) == 3


def test_only_the_deployments_own_tables_stay_behind():
    """A new table belongs here only if no matter needs it."""
    behind = Base.metadata.tables.keys() - {table.name for table in matter_tables()}
    assert not [name for name in behind if "review_id" in Base.metadata.tables[name].c]
    assert behind >= {"api_keys", "audit_events", "console_sessions", "remembered_answers", "workers"}


def test_going_back_to_an_archive_does_not_hide_a_failed_draw(sqlite_api, sqlite_service):
    api = sqlite_api
    matter = Matter(api, size=90, found=30, rejected=20)
    first = matter.draw(attempts=3)
    first.abandon()
    content = export(api, matter.corpus)

    def restored(api, content):
        corpus, _ = restore(api, content)
        return corpus, api.ok("GET", f"/v1/corpora/{corpus}/validations")["items"][0]["id"]

    def copies(api, validation):
        return api.ok("GET", f"/v1/validations/{validation}")["draws_on_copies"]

    corpus, validation = restored(api, content)
    assert copies(api, validation) == 0
    matter.draw().abandon()
    api.ok("DELETE", f"/v1/corpora/{matter.corpus}")
    assert copies(api, validation) == 1
    with sqlite_service.client() as stranger:
        assert copies(stranger, restored(stranger, export(api, corpus))[1]) == 1


def test_an_edited_verdict_is_flagged_for_good_and_does_not_verify(sqlite_api, tmp_path):
    api = sqlite_api
    matter = Matter(api, size=90, found=30, rejected=20)
    draw = matter.draw(target_recall=0.9, size=20, design="elusion")
    draw.send(dict.fromkeys(draw.ids, "positive"))
    members = unpacked(export(api, matter.corpus))
    [verdict] = [row["verdict"] for row in members["tables/validations.jsonl"]]
    assert verdict["status"] == "failed"
    verdict["status"] = "passed"

    edited, _ = restore(api, packed(members))
    laundered, record = restore(api, export(api, edited))
    assert record["confirmed"]
    [listed] = api.ok("GET", f"/v1/corpora/{laundered}/validations")["items"]
    path = f"/v1/validations/{listed['id']}"
    assert "cannot tell whether" in api.ok("GET", path)["cautions"][0]
    with pytest.raises(ValueError, match="NOT verified"):
        verified(api, path, tmp_path)


def test_a_draw_that_is_still_to_come_is_neither_foretold_nor_run(tmp_path):
    with running_service(tmp_path, work=False) as idle, idle.client() as api:

        def run_next_job(response):
            if response.status_code == 202 and "validations" not in response.url.path:
                run_one(idle)

        api.event_hooks["response"].append(run_next_job)
        matter = Matter(api, size=90, found=30, rejected=20)
        waiting = api.ok("POST", matter.url, json=matter.request(size=20))
        with idle.runtime.transaction() as db:
            db.get_one(Job, waiting["id"]).extra = "one that no worker has"
        content = export(api, matter.corpus)
        assert b"nonce" not in content
        corpus, _ = restore(api, content)
        [job] = api.ok("GET", "/v1/jobs", params={"corpus_id": corpus, "kind": "validation"})["items"]
        assert job["status"] == "cancelled"


def test_an_archive_goes_with_a_removal_and_when_it_expires(alone):
    api, runtime = alone
    corpus = api.corpus([*documents(5), {"id": "CLAWED", "text": "zqxclawed"}])
    before = api.run(f"/v1/corpora/{corpus}/exports")
    api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": ["CLAWED"]}})
    assert "Export the corpus again" in api.refused("GET", before["archive_url"], 404)
    assert not list(runtime.blobs.folder(corpus).rglob("*.zip"))

    restore(api, export(api, corpus))
    assert not traces(runtime, "zqxclawed")
    cleanup.clean_up_all(runtime)
    assert len(list(runtime.blobs.folder(corpus).rglob("*.zip"))) == 1
    with patch.object(cleanup, "now", lambda: now() + timedelta(days=8)):
        cleanup.clean_up_corpus(runtime, corpus)
    assert not list(runtime.blobs.folder(corpus).rglob("*.zip"))


def test_the_client_saves_and_restores_and_ids_of_documents_stay(sqlite_api, tmp_path):
    ids = [f"sample_{number:024x}" for number in range(3)]
    original = sqlite_api.corpus([{"id": each, "text": f"about {each}"} for each in ids])
    sqlite_api.select(original, size=3, method="random")
    with Client(sqlite_api.url, sqlite_api.key) as client:
        client.export(original, tmp_path / "matter.zip")
        with pytest.raises(Conflict, match="exists"):
            client.export(original, tmp_path / "matter.zip")
        corpus = client.restore(tmp_path / "matter.zip")
        [selection] = sqlite_api.ok("GET", f"/v1/corpora/{corpus.id}/selections")["items"]
        assert sorted(client.ids(selection["ids_url"])) == ids
    assert [each.name for each in tmp_path.iterdir()] == ["matter.zip"]
