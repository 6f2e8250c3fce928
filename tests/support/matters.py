"""A review whose truth is known, and its validations as a test drives them."""

from tests.support.documents import documents


class Matter:
    """Of `size` documents, the first `found` are coded relevant and the next `missed` should have been.

    The `rejected` after the found, the missed first among them, are coded not relevant. Requests name
    `design` unless they name another; None leaves it to the service.
    """

    def __init__(self, api, size=400, found=60, missed=0, rejected=100, ids=None, design="elusion"):
        self.design = design
        self.api, self.documents = api, documents(size)
        for document, name in zip(self.documents, ids or [], strict=False):
            document["id"] = name
        self.ids = [document["id"] for document in self.documents]
        self.found, self.pile = self.ids[:found], self.ids[found:]
        self.missed, self.rejected = self.pile[:missed], self.pile[:rejected]
        self.relevant = {*self.found, *self.missed}
        self.corpus = api.corpus(self.documents)
        self.new_review()

    def new_review(self, name="Responsive"):
        self.review = self.api.review(self.corpus, name=name)
        self.url = f"/v1/reviews/{self.review}/validations"
        self.code(self.found, "positive")
        self.code(self.rejected, "negative")

    def code(self, ids, value):
        """In the review."""
        self.api.label(self.review, dict.fromkeys(ids, value))

    def request(self, target_recall=0.75, **body):
        return {"target_recall": target_recall, **({"design": self.design} if self.design else {}), **body}

    def plan(self, *target, **body):
        path = f"/v1/reviews/{self.review}/validation-plan"
        return self.api.ok("POST", path, json=self.request(*target, **body))

    def draw(self, *target, **body):
        return Draw(self, self.api.run(self.url, json=self.request(*target, **body)))

    def refusal(self, status=422, **body):
        return self.api.refused("POST", self.url, status, json=self.request(**body))


class Draw:
    def __init__(self, matter, answer):
        self.matter, self.api, self.first = matter, matter.api, answer
        self.id, self.url = answer["id"], f"/v1/validations/{answer['id']}"
        self.ids = self.api.ok("GET", answer["ids_url"])["ids"]

    def now(self):
        return self.api.ok("GET", self.url)

    def label(self, ids=None, value=None, **options):
        """All the draw unless `ids` are given; truthfully unless a `value` is."""
        truth = {True: "positive", False: "negative"}
        ids = self.ids if ids is None else ids
        return self.send({each: value or truth[each in self.matter.relevant] for each in ids}, **options)

    def send(self, values, **options):
        labels = [{"id": each, "value": value} for each, value in values.items()]
        return self.api.ok("POST", f"{self.url}/labels", json={"labels": labels, **options})

    def abandon(self):
        return self.api.ok("POST", f"{self.url}/abandon")

    def adopt(self, **body):
        return self.api.ok("POST", f"{self.url}/adopt", json=body or None)

    def sets(self):
        names = [each["name"] for each in self.first["strata"]]
        texts = {name: self.download("population", format="txt", stratum=name) for name in names}
        return {name: text.decode().splitlines() for name, text in texts.items()}

    def report(self):
        return self.api.ok("GET", f"{self.url}/report")

    def download(self, what, **params):
        response = self.api.get(f"{self.url}/{what}", params=params)
        assert response.is_success, response.text
        return response.content
