from labelplan.review_client import ReviewClient
from tests.support.matters import Matter


def labels_of(matter):
    items = matter.api.ok("GET", f"/v1/reviews/{matter.review}/labels", params={"limit": 1000})["items"]
    return {each["id"]: (each["value"], each["final"]) for each in items}


def test_what_a_validation_found_is_produced_and_nothing_it_read_is_served_again(api):
    matter = Matter(api, size=200, missed=20, rejected=10, design=None)
    matter.relevant -= set(matter.found[::2])
    draw = matter.draw(0.3, size=120)
    assert "no verdict" in api.refused("POST", f"{draw.url}/adopt", 409)
    verdict, before = draw.label()["verdict"], labels_of(matter)
    trial = draw.adopt(dry_run=True)
    assert labels_of(matter) == before

    adopted = draw.adopt()
    truth = {each: ("positive" if each in matter.relevant else "negative", True) for each in draw.ids}
    assert labels_of(matter) == before | truth
    assert adopted["counts"] == trial["counts"]
    assert adopted["counts"]["positive"] == 60 + len(verdict["missed"]) - len(verdict["wrongly_produced"])
    batch = api.run(f"/v1/reviews/{matter.review}/batches", json={"size": 20})
    assert not set(api.ok("GET", batch["ids_url"])["ids"]).intersection(draw.ids)
    result = draw.now()
    assert (result["verdict"], result["stale"], result["contradicted"]) == (verdict, False, [])
    with ReviewClient(api.url, api.key) as client:
        assert client.adopt_validation(draw.id).ledger_position == adopted["ledger_position"]


def test_later_final_labels_new_texts_and_neutrals_are_not_overridden(sqlite_api):
    matter = Matter(sqlite_api, size=100, rejected=10)
    draw = matter.draw(size=40, target_recall=0.9)
    settled, replaced, overturned, coded = matter.pile[:4]
    unread = matter.pile[-1]
    draw.send(dict.fromkeys(draw.ids, "negative") | {coded: "neutral", unread: "neutral"})
    body = {"labels": [{"id": settled, "value": "positive"}], "final": True}
    sqlite_api.ok("POST", f"/v1/reviews/{matter.review}/labels", json=body)
    sqlite_api.add(matter.corpus, [{"id": replaced, "text": "another text"}], replace=True)

    adopted = draw.adopt()
    assert (adopted["superseded"], adopted["outdated"]) == (1, 1)
    draw.label([overturned], "positive")
    assert draw.adopt()["changed"] == 1
    labels = labels_of(matter)
    assert labels[settled] == labels[overturned] == ("positive", True)
    assert labels[replaced] == labels[coded] == ("negative", False)
    assert labels[unread] == ("neutral", False)
