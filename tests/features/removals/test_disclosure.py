"""Removing documents is no quiet way to a pass."""

import pytest

from labelplan.certification.validation.report import digest_of
from labelplan.certification.validation.verification import verify
from labelplan.errors import InvalidInput
from tests.support.matters import Matter
from tests.support.proofs import Proving


def remove(api, corpus, ids):
    return api.run(
        f"/v1/corpora/{corpus}/removals", json={"population": {"ids": ids}, "reason": "<b>Clawback"}
    )


def test_a_validation_tells_how_the_removed_documents_had_ever_been_coded(sqlite_api):
    matter = Matter(sqlite_api, size=200, missed=30)
    matter.code(matter.missed[:2], "positive")
    matter.code(matter.missed[:2], "negative")
    remove(sqlite_api, matter.corpus, [*matter.missed, matter.found[0], matter.ids[-1]])
    draw = matter.draw(size=60)
    draw.label()

    report = draw.report()

    assert report["status"] == "passed"
    assert report["statement"].endswith(
        "32 documents were removed from the corpus: this review had coded 1 relevant and 30 not relevant, "
        "and had not decided 1. A further 2 had been coded relevant earlier, or in a validation or another "
        "review."
    )
    page = draw.download("report", format="html").decode()
    assert "1 relevant, 30 not relevant, 0 neutral, 1 unread" in page and "&lt;b&gt;Clawback" in page
    verify(report, draw.sets())
    forged = report | {"removals": []}
    with pytest.raises(InvalidInput, match="statement"):
        verify(forged | {"digest": digest_of(forged)}, draw.sets())


def test_a_removal_after_the_draw_leaves_the_verdict_stale_and_checkable(sqlite_api):
    matter = Matter(sqlite_api, size=200, missed=30)
    draw = matter.draw(size=80, stratify_by="topic")
    draw.label()
    before = draw.now()
    lunch = [each["id"] for each in matter.documents if each["topic"] == "lunch"]
    hits = [each for each in draw.ids if each in matter.relevant and each not in lunch]
    removal = remove(sqlite_api, matter.corpus, [*hits, *lunch])
    sqlite_api.add(matter.corpus, [{"id": "NEW", "text": "more"}])

    report = draw.report()

    assert removal["ever_relevant"] > removal["coding"][0]["positive"] + len(hits) - 1 > 0
    assert (report["status"], report["recall"]) == (before["status"], before["recall"])
    assert "gained 1 document," in report["stale_reasons"][0]
    assert f"taken {removal['size']} documents out" in report["stale_reasons"][1]
    assert "lunch" in str(before) and "lunch" not in str(report)
    verify(report, draw.sets())


def test_a_proof_pays_for_a_drawn_document_that_is_removed_or_rewritten(sqlite_api, tmp_path):
    proving = Proving(sqlite_api, count=300).coded()
    removed, rewritten, *rest = [each for each in proving.until_round() if not proving.truth[each]]
    remove(sqlite_api, proving.corpus, [removed, "A00000"])
    sqlite_api.add(proving.corpus, [{"id": rewritten, "text": "read me again"}], update=True)
    proving.label(
        [each for each in sqlite_api.ok("GET", proving.last["ids_url"])["ids"] if each != rewritten]
    )

    report = proving.report()

    assert (report["rounds"][0]["counted"], report["rounds"][0]["errors"] >= 2) == (True, True)
    assert (report["documents"], report["produced"]) == (298, 29)
    assert "2 documents were removed from the corpus: this review had coded 1 relevant" in report["statement"]
    assert "Verified" in proving.verified(tmp_path)
    page = sqlite_api.get(f"{proving.url}/proof/report", params={"format": "html"}).text
    assert "Documents removed from the corpus" in page
    assert rest and removed not in proving.prove()
    assert "Verified" in proving.verified(tmp_path)


def test_a_proved_target_waits_for_a_document_with_a_new_text(sqlite_api, tmp_path):
    proving = Proving(sqlite_api, count=300).coded()
    proving.prove()
    rewritten = [{"id": each, "text": f"new {each}"} for each in list(proving.truth)[:100]]
    sqlite_api.add(proving.corpus, [{"id": each["id"], "Tag": "x"} for each in rewritten], update=True)
    assert proving.get()["status"] == "proved"
    sqlite_api.add(proving.corpus, rewritten, update=True)
    assert proving.get()["status"] == "open"
    assert "Verified" in proving.verified(tmp_path)
