"""A record of every kind, on the example corpus, and all that can be read back."""

import csv
import re
from hashlib import sha256
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "mail.csv"
# An archive is a cache, which no backup holds.
_DRAWN_AFRESH = ("/v1/exports/{export_id}/archive", "/v1/methods", "/v1/studies/{study_id}/plots/{plot}")


def one_of_everything(api, mail=EXAMPLE, webhooks=True):
    """A value for each required parameter of any route. A service that sends webhooks must get none."""
    with mail.open(encoding="utf-8", newline="") as file:
        codes = {row["Control Number"]: row["Responsive"] for row in csv.DictReader(file)}

    def labels_for(result):
        return {"labels": [{"id": id, "value": codes[id]} for id in api.ok("GET", result["ids_url"])["ids"]]}

    listener = {
        "url": "http://localhost:9000/labelplan",
        "events": ["validation.passed", "validation.failed"],
    }
    hook = api.ok("POST", "/v1/webhooks", json=listener) if webhooks else None
    corpus_id = api.corpus()
    corpus = f"/v1/corpora/{corpus_id}"
    imported = api.run(f"{corpus}/imports", files={"file": ("mail.csv", mail.read_bytes())})
    api.add(corpus_id, [{"id": "CLAWED", "text": "A privileged memo."}])
    api.add(corpus_id, [{"id": "CLAWED", "Custodian": "Counsel"}], update=True)
    removal = api.run(f"{corpus}/removals", json={"population": {"ids": ["CLAWED"]}, "reason": "Clawback"})
    api.ok("PATCH", corpus, json={"external_id": "WS-1017"})
    faulty = api.wait(
        api.ok("POST", f"{corpus}/imports", files={"file": ("twice.csv", b"id,text\nA,a\nA,b\n")})
    )
    selection = api.run(f"{corpus}/selections", json={"size": 40, "seed": 1})
    sample = api.run(f"{corpus}/samples", json={"size": 150, "seed": 1, "stratify_by": "Department"})
    coded = {"label_field": "Responsive", "positive_values": ["Responsive"]}
    plan = {"methods": ["coverage"], "budgets": [20, 40], "splits": 2, "seed": 1}
    study = api.run(f"{corpus}/studies", json=coded | plan)

    review_id = api.review(corpus_id, external_id="TAG-4", population={"imports": [imported["id"]]})
    review = f"/v1/reviews/{review_id}"
    narrowed = {"population": {"exclude_ids": ["MAIL0600"]}, "reading": {"exclude_ids": ["MAIL0599"]}}
    api.ok("PATCH", review, json=narrowed | {"reason": "Agreed"})
    api.review(corpus_id, name="Privilege", population={"coded": {review_id: ["positive"]}})
    api.ok("POST", f"{review}/control-sets", json={"sample_id": sample["id"]})
    api.ok("POST", f"{review}/labels", json=labels_for(sample))
    entry = api.ok("POST", f"{review}/labels", json=labels_for(selection))
    batch = api.run(f"{review}/batches", json={"size": 80, "seed": 1})
    api.ok("POST", f"{review}/labels", json=labels_for(batch))
    forecast = api.run(f"{review}/forecasts", json={})
    api.ok("POST", f"/v1/samples/{sample['id']}/release")
    validation = api.run(f"{review}/validations", json={"target_recall": 0.6, "size": 100, "attempts": 2})
    api.ok("POST", f"/v1/validations/{validation['id']}/labels", json=labels_for(validation))
    api.ok("PUT", f"{review}/scores", json={"scores": [{"id": id, "score": len(codes[id])} for id in codes]})
    api.ok("PUT", f"{review}/proof", json={"target_recall": 0.8})
    while not api.ok("GET", f"{review}/proof")["rounds_counted"]:
        served = api.run(f"{review}/batches", json={"goal": "prove", "size": 300})
        api.ok("POST", f"{review}/labels", json={**labels_for(served), "final": True})
    export = api.run(f"{corpus}/exports")
    hooked = {}
    if hook:
        delivery = api.ok("GET", f"/v1/webhooks/{hook['id']}/deliveries")["items"][0]
        hooked = {"webhook_id": hook["id"], "delivery_id": delivery["id"]}
    return hooked | {
        "corpus_id": corpus_id,
        "export_id": export["id"],
        "import_id": imported["id"],
        "removal_id": removal["id"],
        "job_id": faulty["id"],
        "selection_id": selection["id"],
        "sample_id": sample["id"],
        "study_id": study["id"],
        "review_id": review_id,
        "entry_id": entry["id"],
        "batch_id": batch["id"],
        "forecast_id": forecast["id"],
        "validation_id": validation["id"],
        "field": "Custodian",
        "value": "Responsive",
        "table": "cells",
        "plot": "learning",
    }


def stored_urls(api, values):
    """Every GET that answers from what is stored. Reading text adds to the audit log, so it comes last."""
    urls = []
    for path, operations in api.ok("GET", "/openapi.json")["paths"].items():
        if path.startswith("/v1/admin/") or ("{webhook_id}" in path and "webhook_id" not in values):
            continue
        if "get" in operations and path.startswith("/v1/") and path not in _DRAWN_AFRESH:
            required = [each for each in operations["get"].get("parameters", []) if each.get("required")]
            query = "&".join(
                f"{each['name']}={{{each['name']}}}" for each in required if each["in"] == "query"
            )
            urls.append(re.sub(r"\?$", "", f"{path}?{query}").format_map(values))
    return [*urls, f"/v1/corpora/{values['corpus_id']}/documents?include_text=true&limit=1000"]


def read(api, url):
    """The JSON less the time of asking, or the hash of any other answer."""
    answer = api.get(url)
    assert answer.is_success, f"{url}: {answer.text}"
    if answer.headers["content-type"] != "application/json":
        return sha256(answer.content).hexdigest()
    return {name: value for name, value in answer.json().items() if name != "generated_at"}
