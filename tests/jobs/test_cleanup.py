import os
from io import BytesIO

from labelplan.jobs import cleanup, leases
from labelplan.jobs.cleanup import clean_up_all
from tests.support.jobs import claimant, queue_job


def leave(folder):
    folder.mkdir(parents=True)
    (folder / "file").write_text("text")
    return folder


def age(folder):
    for path in (folder, *folder.rglob("*")):
        os.utime(path, (0, 0))


def test_only_what_a_live_attempt_needs_is_kept(idle):
    blobs, corpus = idle.runtime.blobs, idle.corpus
    job = queue_job(idle, idle.api, corpus, files={"file": BytesIO(b"text")})
    leases.claim(idle.runtime, claimant())
    leases.take_back(idle.runtime, leases.Job.id == job, crashed=True)
    leases.claim(idle.runtime, claimant())
    dead = [leave(blobs.scratch(corpus, job, 1)), leave(blobs.outputs(corpus, job, 1))]
    dead += [leave(blobs.inputs(corpus, "job_uncommitted")), leave(blobs.trash / "corpus_old")]
    age(dead[2])
    live = [leave(blobs.scratch(corpus, job, 2)), leave(blobs.outputs(corpus, job, 2))]
    live += [blobs.inputs(corpus, job), leave(blobs.inputs(corpus, "job_arriving"))]
    clean_up_all(idle.runtime)
    assert [folder.exists() for folder in dead + live] == [False] * 4 + [True] * 4


def test_a_deletion_cut_short_is_finished_but_an_unknown_corpus_is_left_alone(idle):
    blobs = idle.runtime.blobs
    idle.api.ok("DELETE", f"/v1/corpora/{idle.corpus}")
    for corpus in (idle.corpus, "corpus_of_another_database"):
        leave(blobs.outputs(corpus, "job_1", 1))
        age(blobs.folder(corpus))
    clean_up_all(idle.runtime)
    assert [folder.name for folder in blobs.corpora.iterdir()] == ["corpus_of_another_database"]


def test_a_turn_looks_inside_few_corpora_and_the_turns_reach_all(idle, monkeypatch):
    corpora, deleted = [idle.corpus, *(idle.api.corpus() for _ in range(4))], idle.api.corpus()
    idle.api.ok("DELETE", f"/v1/corpora/{deleted}")
    idle.runtime.blobs.create(deleted)
    visited = []
    monkeypatch.setattr(cleanup, "CORPORA_A_TURN", 2)
    monkeypatch.setattr(cleanup, "_clean_up_corpus", lambda runtime, store, corpus: visited.append(corpus))
    clean_up_all(idle.runtime, 7)
    assert len(visited) == 2 and not idle.runtime.blobs.folder(deleted).exists()
    for turn in (8, 9):
        clean_up_all(idle.runtime, turn)
    assert sorted(visited) == corpora
