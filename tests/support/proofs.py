"""A review with a running proof, on documents without text whose truth the test knows."""

import json

import numpy as np
from typer.testing import CliRunner

from labelplan.cli.verify import commands


class Proving:
    """Every tenth document is relevant. The platform's scores rank them first, but for the `hidden` last."""

    def __init__(self, api, count=600, hidden=0, corpus=None, **terms):
        self.api = api
        self.corpus = corpus or api.corpus()
        self.truth = {}
        self.scores = {}
        self.id = api.review(self.corpus)
        self.url = f"/v1/reviews/{self.id}"
        self.add_volume("A", count, hidden, is_imported=corpus is not None)
        self.set(**terms)

    def add_volume(self, prefix, count, hidden=0, is_imported=False):
        ids = [f"{prefix}{number:05}" for number in range(count)]
        relevant = ids[::10]
        self.truth |= dict.fromkeys(ids, False) | dict.fromkeys(relevant, True)
        self.scores |= dict(zip(ids, np.random.default_rng(0).random(count).tolist(), strict=True))
        self.scores |= dict.fromkeys(relevant[: len(relevant) - hidden], 2)
        if not is_imported:
            documents = [
                {"id": each, "custodian": ("Roe", "Doe", "Roe; Poe")[int(each[1:]) % 3]} for each in ids
            ]
            self.api.add(self.corpus, documents, text_columns=[])
        scores = [{"id": each, "score": score} for each, score in self.scores.items()]
        self.api.ok("PUT", f"{self.url}/scores", json={"scores": scores})
        return ids

    def set(self, **terms):
        return self.api.ok("PUT", f"{self.url}/proof", json={"target_recall": 0.8, **terms})

    def get(self, **params):
        return self.api.ok("GET", f"{self.url}/proof", params=params)

    def report(self):
        return self.api.ok("GET", f"{self.url}/proof/report")

    def batch(self, **body):
        """The IDs. The selection is left in `last`, and what it is for in `step`."""
        self.last = self.api.run(f"{self.url}/batches", json={"goal": "prove", **body})
        self.step = self.last["parameters"]["step"]
        return self.api.ok("GET", self.last["ids_url"])["ids"]

    def label(self, ids, value=None, final=True):
        values = {each: self.truth[each] if value is None else value for each in ids}
        return self.api.label(self.id, values, final=final)

    def coded(self):
        """The first pass codes the relevant documents already."""
        self.label([each for each, is_relevant in self.truth.items() if is_relevant], final=False)
        return self

    def until_round(self, **body):
        """Reads on, and returns a round's documents unread."""
        while (ids := self.batch(**body)) and self.step != "round":
            self.label(ids, final=self.last["needs_final"])
        return ids

    def prove(self):
        """Returns all that was read."""
        read = []
        while self.get()["status"] != "proved":
            ids = self.batch()
            self.label(ids, final=self.last["needs_final"])
            read += ids
        return read

    def files(self, folder):
        report, population = folder / "report.json", folder / "population.csv"
        report.write_text(json.dumps(self.report()))
        population.write_bytes(self.api.get(f"{self.url}/proof/population").content)
        return report, population

    def verified(self, folder):
        return verify(*self.files(folder))


def verify(report, population):
    """What the command prints."""
    return CliRunner().invoke(commands, [str(report), str(population)], catch_exceptions=False).output
