"""The work that goes on during the faults, by a client that does what the docs tell integrators to do."""

import json
import secrets
import time
from dataclasses import dataclass, field
from hashlib import sha256

import httpx

from tests.support.documents import documents

DOCUMENTS, LABELED, VALIDATED = 1200, 400, 60
SAMPLED = 40
DROPPED = "DOC001199"
CLAWED_BACK = "zqxprivileged"
_PATIENCE_SECONDS = 300


@dataclass
class Matter:
    """One corpus, and all that the service acknowledged about it."""

    seed: int
    corpus: str = ""
    review: str = ""
    sample: str = ""
    selection: str = ""
    validation: str = ""
    picks: list = field(default_factory=list)
    endings: dict = field(default_factory=dict)
    """Each accepted job, as it was first seen to have ended."""
    refused_for_space: int = 0

    @property
    def documents(self):
        return documents(DOCUMENTS, self.seed)

    @property
    def codes(self):
        return {
            each["id"]: "positive" if each["topic"] == "pricing" else "negative" for each in self.documents
        }


def work_through(api, seed):
    """Volumes with a sample, a clawback, a selection, labels as JSON and as a file, a scope and a verdict."""
    matter = Matter(seed)
    caller, mails, codes = _Caller(api, matter), matter.documents, matter.codes
    matter.corpus = caller.send("POST", "/v1/corpora", json={"name": f"matter {seed}"})["id"]
    corpus = f"/v1/corpora/{matter.corpus}"
    sampling = {"size": SAMPLED // 2, "seed": seed}
    for volume in (mails[: DOCUMENTS // 2], mails[DOCUMENTS // 2 :]):
        caller.run(f"{corpus}/imports", files={"file": ("volume.jsonl", "\n".join(map(json.dumps, volume)))})
        matter.sample = caller.run(f"{corpus}/samples", json=sampling)["id"]
        sampling = {"extends": matter.sample}
    # Four small files in all, so that they are compacted.
    for text in (f"{CLAWED_BACK} draft", f"{CLAWED_BACK} final"):
        caller.run(
            f"{corpus}/imports", json={"documents": [{"id": "X", "text": text}], "options": {"update": True}}
        )
    caller.run(f"{corpus}/removals", json={"population": {"ids": ["X"]}})
    selection = caller.run(f"{corpus}/selections", json={"size": 40, "seed": seed})
    matter.selection, matter.picks = selection["id"], caller.send("GET", selection["ids_url"])["ids"]

    matter.review = caller.send("POST", f"{corpus}/reviews", json={"name": "pricing"})["id"]
    review, coded = f"/v1/reviews/{matter.review}", list(codes)[:LABELED]
    caller.send("POST", f"{review}/labels", json=_labels(codes, coded[: LABELED // 2]))
    overlay = "id,code\n" + "".join(f"{each},{codes[each]}\n" for each in coded[LABELED // 2 :])
    caller.run(f"{review}/labels", files={"file": ("coding.csv", overlay)})
    caller.send("PATCH", review, json={"population": {"exclude_ids": [DROPPED]}})

    terms = {
        "design": "elusion",
        "target_recall": 0.2,
        "size": VALIDATED,
        "seed": seed,
        "expected_recall": 0.4,
    }
    validation = caller.run(f"{review}/validations", json=terms)
    matter.validation = validation["id"]
    drawn = caller.send("GET", validation["ids_url"])["ids"]
    caller.send("POST", f"/v1/validations/{matter.validation}/labels", json=_labels(codes, drawn))
    return matter


def redraw(matter, nonce):
    """The validation's sample by the published rule. No other run can serve: each has a new nonce."""
    codes = matter.codes
    produced = {each for each in list(codes)[:LABELED] if codes[each] == "positive"}
    pile = sorted(
        codes.keys() - produced - {DROPPED},
        key=lambda id: sha256(f"{nonce}:{matter.seed}:{id}".encode()).digest(),
    )
    return pile[:VALIDATED]


def _labels(codes, ids):
    return {"labels": [{"id": each, "value": codes[each]} for each in ids]}


class _Caller:
    def __init__(self, api, matter):
        self.api, self.matter = api, matter

    def send(self, method, path, **request):
        """Tries again under one Idempotency-Key while the service is away, busy or out of space."""
        headers, deadline = {"Idempotency-Key": secrets.token_hex(16)}, time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                response = self.api.request(method, path, headers=headers, **request)
            except httpx.TransportError:
                pass
            else:
                if response.is_success:
                    return response.json()
                assert response.status_code in (503, 507), f"{method} {path}: {response.text}"
                self.matter.refused_for_space += response.status_code == 507
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path}")

    def run(self, path, **request):
        """A job's result. A full disk is the only reason for which it may fail."""
        while True:
            job, deadline = self.send("POST", path, **request), time.monotonic() + _PATIENCE_SECONDS
            while job["status"] in ("queued", "running"):
                assert time.monotonic() < deadline, f"stuck: {job}"
                job = self.send("GET", f"/v1/jobs/{job['id']}", params={"wait": 10})
            self.matter.endings[job["id"]] = job
            if job["status"] == "succeeded":
                return self.send("GET", job["result_url"])
            assert job["error"]["status"] == 507, job
