import os
import shutil

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.jobs.cleanup import clean_up_all
from labelplan.server import backups
from tests.support.documents import documents
from tests.support.inprocess import running_service


def drop_empty_folders(root):
    for folder, _, _ in os.walk(root, topdown=False):
        if not os.listdir(folder):  # noqa: PTH208
            shutil.rmtree(folder)


def test_a_copy_that_dropped_its_empty_folders_works(tmp_path):
    mail = documents(120)
    codes = {each["id"]: each["topic"] == "pricing" for each in mail}
    with running_service(tmp_path) as service, service.client("firm") as api:
        corpus, empty = api.corpus(mail), api.corpus()
        review = api.review(corpus)
        api.label(review, dict(list(codes.items())[:40]))
    drop_empty_folders(tmp_path)
    assert [folder.name for folder in tmp_path.glob("corpora/*/*")] == ["outputs"]

    with running_service(tmp_path) as service, service.client("firm") as api:
        dead = service.runtime.blobs.outputs(corpus, "job_dead", 1)
        dead.mkdir()
        os.utime(dead, (0, 0))
        clean_up_all(service.runtime)
        assert not dead.exists()
        assert api.run(f"/v1/reviews/{review}/batches", json={"size": 5})["size"] == 5
        assert api.add(empty, mail)["counts"]["added"] == 120
        validation = api.run(f"/v1/reviews/{review}/validations", json={"target_recall": 0.3, "size": 30})
        drop_empty_folders(service.runtime.blobs.folder(corpus))
        overlay = "id,value\n" + api.ok("GET", validation["ids_url"])["ids"][0] + ",No\n"
        labeled = api.ok("POST", f"/v1/validations/{validation['id']}/labels", files={"file": overlay})
        assert labeled["received"]["added"] == 1


def test_a_backup_that_dropped_its_empty_folders_restores(tmp_path):
    with running_service(tmp_path / "live", work=False) as live, live.client() as api:
        corpus = api.corpus()
        backups.back_up(live.runtime, tmp_path / "backup")
    drop_empty_folders(tmp_path / "backup")
    restored = Runtime(Settings(data_dir=tmp_path / "new"))
    assert backups.restore_from(tmp_path / "backup", restored) == 1
    assert restored.blobs.inputs(corpus, "job").parent.is_dir()
