import json
import tarfile

import pytest

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.server import backups
from tests.storage.write_release import RELEASES
from tests.support.api import Api
from tests.support.archives import export, restore
from tests.support.everything import read
from tests.support.inprocess import running_service
from tests.support.proofs import verify

VERSIONS = ["1.0.0", "2.0.0"]
OF_NO_CORPUS = {"create_key", "create_webhook"}
# Written afresh for each answer, so a later release may put them better.
_WORDING = ("statement", "cautions", "explanation", "advice", "warnings", "generated_by", "digest")


def assert_kept(then, now, place):
    """A later release may add fields, but must keep each value."""
    if isinstance(then, dict):
        for name in then.keys() - _WORDING:
            assert_kept(then[name], now[name], f"{place}.{name}")
    elif isinstance(then, list):
        for number, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{place}[{number}]")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def unpack(release, folder):
    with tarfile.open(RELEASES / f"{release}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "record.json").read_text())


@pytest.mark.parametrize("release", VERSIONS)
def test_a_released_data_folder_opens_whole_and_its_work_goes_on(release, tmp_path):
    record = unpack(release, tmp_path)
    with running_service(tmp_path / "data") as service, Api(service.url, record["key"]) as api:
        for url, answer in record["answers"].items():
            assert_kept(answer, read(api, url), url)

        corpus, review = record["values"]["corpus_id"], f"/v1/reviews/{record['values']['review_id']}"
        [usage] = api.ok("GET", "/v1/usage")["corpora"]
        assert usage["bytes"] == sum(each.stat().st_size for each in tmp_path.rglob("part-*.parquet")) > 0
        events = api.ok("GET", "/v1/audit")["items"]
        assert {each["action"] for each in events if each["corpus_id"] != corpus} <= OF_NO_CORPUS
        assert api.add(corpus, [{"id": "NEW1", "text": "a cover bid for the tender"}])["counts"]["added"] == 1
        assert len(api.select(corpus, size=10)) == 10
        api.ok("DELETE", f"{review}/scores")
        assert api.run(f"{review}/batches", json={"size": 5})["size"] == 5
        assert api.run(f"{review}/validations", json={"target_recall": 0.6, "size": 50})["attempt"] == 2


@pytest.mark.parametrize("release", VERSIONS)
def test_a_released_data_folder_restores_as_a_backup_and_can_be_archived(release, new_database, tmp_path):
    record, database = unpack(release, tmp_path), new_database()
    backups.restore_from(
        tmp_path / "data", Runtime(Settings(data_dir=tmp_path / "new", database_url=database))
    )
    with (
        running_service(tmp_path / "new", database_url=database) as service,
        Api(service.url, record["key"]) as api,
    ):
        for url, answer in record["answers"].items():
            assert_kept(answer, read(api, url), url)
        _, restored = restore(api, export(api, record["values"]["corpus_id"]))
        old = record["values"]["validation_id"]
        then, now = (api.ok("GET", f"/v1/validations/{each}") for each in (old, restored["ids"][old]))
        assert (now["commitment"], now["verdict"]) == (then["commitment"], then["verdict"])


@pytest.mark.parametrize("release", VERSIONS[1:])
def test_a_released_archive_restores_with_a_proof_that_verifies(release, api, tmp_path):
    record = unpack(release, tmp_path)
    _, restored = restore(api, (tmp_path / "matter.zip").read_bytes())
    old = record["values"]["review_id"]
    then, now = (
        record["answers"][f"/v1/reviews/{old}/proof"],
        api.ok("GET", f"/v1/reviews/{restored['ids'][old]}/proof"),
    )
    assert now["recall"]["low"] == pytest.approx(then["recall"]["low"])
    report, population = tmp_path / "report.json", tmp_path / "population.csv"
    report.write_bytes(api.get(now["report_url"]).content)
    population.write_bytes(api.get(now["population_url"]).content)
    assert now["statement"] in verify(report, population)
