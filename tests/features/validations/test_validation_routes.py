"""Staleness, overlays, downloads and lists."""

import pytest

from labelplan.review_client import ReviewClient
from tests.support.matters import Matter


@pytest.fixture
def matter(api):
    return Matter(api)


def test_added_documents_make_a_result_stale_but_leave_its_verdict(matter):
    draw = matter.draw(size=100)
    passed = draw.label()
    matter.api.add(matter.corpus, [{"id": "late", "text": "a second volume"}])
    result = draw.now()
    assert (passed["stale"], result["stale"], result["verdict"]) == (False, True, passed["verdict"])
    assert "gained 1 document" in result["stale_reasons"][0]
    assert "stale" in result["statement"]
    assert [each["stale"] for each in matter.api.ok("GET", matter.url)["items"]] == [True]


def test_a_replaced_document_makes_a_result_stale(matter):
    draw = matter.draw()
    matter.api.add(matter.corpus, [{"id": matter.pile[0], "text": "another"}], replace=True)
    assert "replaced 1 document" in draw.now()["stale_reasons"][0]


def test_a_result_is_stale_just_while_a_found_document_is_overturned(matter):
    draw = matter.draw()
    matter.code(matter.pile[:5], "positive")
    matter.code(matter.pile[:5], "negative")
    assert not draw.now()["stale"]
    for value, stale in (("negative", True), ("neutral", True), ("positive", False)):
        matter.code(matter.found[:1], value)
        assert draw.now()["stale"] == stale


@pytest.mark.parametrize("format", ["csv", "dat"])
def test_the_download_comes_back_as_an_overlay(api, format):
    odd = ["007", "=1+1", 'a,"b";c', "Ünï 文", "-x", "<b>"]
    draw = Matter(api, size=40, found=4, rejected=0, ids=["a", "b", "c", "d", *odd]).draw(size=36)
    tagged = {"id_header": "Control Number", "tag_column": "Second look", "tag_value": "Not Responsive"}
    file = (f"coded.{format}", draw.download("ids", format=format, **tagged))
    result = api.ok("POST", f"{draw.url}/labels", files={"file": file})
    assert (result["status"], result["received"]["added"]) == ("passed", 36)


def test_an_export_with_the_reviews_old_codes_beside_the_new_is_not_guessed_at(matter):
    draw = matter.draw(size=100)
    rows = "".join(f"{each},Not Responsive,Responsive\n" for each in draw.ids)
    files = {"file": ("export.csv", f"Control Number,Responsive,Second look\n{rows}")}
    assert "value_column" in matter.api.refused("POST", f"{draw.url}/labels", files=files)
    options = {"options": '{"value_column": "Second look"}'}
    assert matter.api.ok("POST", f"{draw.url}/labels", files=files, data=options)["status"] == "failed"


def test_an_overlay_past_the_limit_is_refused(matter, monkeypatch):
    monkeypatch.setattr("labelplan.features.validations.labeling.MAX_OVERLAY_BYTES", 10)
    files = {"file": ("coded.csv", "id,value\nDOC000100,No\n")}
    assert "only the IDs" in matter.api.refused("POST", f"{matter.draw().url}/labels", 413, files=files)


def test_the_client_labels_from_a_file_or_a_mapping(sqlite_api, tmp_path):
    matter = Matter(sqlite_api)
    (tmp_path / "coded.csv").write_text(f"id,A,B\n{matter.pile[0]},No,Yes\n")
    with ReviewClient(sqlite_api.url, sqlite_api.key) as client:
        assert client.label(matter.review, tmp_path / "coded.csv", value_column="B").counts.positive == 61
        draw = client.validate(matter.review, 0.75, design="sequential")
        ids = client.ids(draw.ids_url, limit=draw.progress.needed)
        assert client.label_validation(draw.id, dict.fromkeys(ids, False)).status == "passed"


def test_a_bad_row_is_named_and_no_label_is_kept(matter):
    draw = matter.draw(size=3)
    rows = f"id,value\n{draw.ids[0]},No\n{draw.ids[1]},Perhaps\n"
    assert "Perhaps" in matter.api.refused("POST", f"{draw.url}/labels", files={"file": ("coded.csv", rows)})
    assert draw.now()["labeled"] == 0


def test_the_receipt_counts_every_row(matter):
    draw = matter.draw(size=10)
    draw.label(draw.ids[:2])
    values = dict(zip(draw.ids, ["No", "Yes", "No", ""], strict=False))
    expected = {"added": 1, "changed": 1, "unchanged": 1, "blank": 1, "repeated": 0, "file": None}
    expected |= {"confirmed": 0, "completes": False, "dry_run": False}
    expected |= {"read": {"positive": 1, "negative": 2, "neutral": 0}}
    assert draw.send(values)["received"] == expected


@pytest.mark.parametrize("design", ["two_sided", "sequential"])
def test_a_dry_run_tells_what_a_file_would_do_and_keeps_nothing(matter, design):
    draw = matter.draw(design=design, size=100)
    rows = [f"{each},{'Yes' if each in matter.relevant else 'No'}" for each in draw.ids]

    def send(rows, options):
        files = {"file": ("export.csv", "\n".join(["Control Number,Responsive", *rows]))}
        return matter.api.ok("POST", f"{draw.url}/labels", files=files, data={"options": options})

    assert not send(rows[:5], '{"dry_run": true}')["received"]["completes"]
    trial = send(rows, '{"dry_run": true}')
    receipt = trial.pop("received")
    assert trial == draw.now() == draw.first
    assert (receipt["completes"], receipt["added"], receipt["file"]["value_column"]) == (
        True,
        100,
        "Responsive",
    )
    assert receipt["read"]["positive"] == len(matter.relevant.intersection(draw.ids))
    assert send(rows, "{}")["received"] == receipt | {"dry_run": False}
    assert not send(rows, '{"dry_run": true}')["received"]["completes"]


def test_the_next_documents_to_read_are_the_first_without_a_label(matter):
    draw = matter.draw(design="sequential")
    draw.label([draw.ids[0], draw.ids[2]])
    following = draw.download("ids", format="txt", unlabeled=True, limit=3).decode().split()
    assert following == [draw.ids[1], *draw.ids[3:5]]


def test_the_population_stays_as_it_was_frozen(matter):
    draw = matter.draw()
    matter.code(matter.pile[:9], "positive")
    assert draw.download("population", format="txt", stratum="discarded").decode().split() == matter.pile
    assert "stratum" in matter.api.refused("GET", f"{draw.url}/population", params={"format": "txt"})


def test_a_review_lists_its_own_validations_and_a_corpus_all(matter):
    first = matter.draw()
    matter.new_review()
    second = matter.draw()
    for url, listed in (
        (matter.url, [second]),
        (f"/v1/corpora/{matter.corpus}/validations", [second, first]),
    ):
        assert [each["id"] for each in matter.api.ok("GET", url)["items"]] == [each.id for each in listed]


def test_another_tenant_finds_nothing(matter, service):
    draw = matter.draw()
    with service.client() as stranger:
        for url in (matter.url, *(draw.url + end for end in ("", "/ids", "/population", "/report"))):
            stranger.refused("GET", url, 404)
        stranger.refused("POST", f"{draw.url}/labels", 404, json={"labels": []})
        stranger.refused("POST", f"{draw.url}/abandon", 404)
        stranger.refused("POST", f"{draw.url}/adopt", 404)
        stranger.refused("POST", matter.url, 404, json={"target_recall": 0.75})
