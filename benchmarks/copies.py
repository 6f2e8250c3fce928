"""The readings that `share_labels_with_copies` saves, over HTTP.

python -m benchmarks.copies CORPUS.jsonl.gz [--tasks 3] [--batch 50] [--recall 0.8] [--as-filed]

Each task is reviewed twice, in `find` batches from one relevant document, until the recall is reached. A text
is relevant if any copy of it has the label. With `--as-filed` each copy keeps its own label, which shows what
sharing costs on a question that the text does not decide.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.review import read_corpus, tasks
from tests.support.api import Api
from tests.support.inprocess import running_service


def read_until(
    api: Api, review: str, truth: np.ndarray, size: int, recall: float
) -> tuple[int, float, float]:
    """Returns the documents read, and the recall and precision then."""
    rows = np.array([truth.argmax()])
    read = 0
    while True:
        api.label(review, {str(row): bool(truth[row]) for row in rows.tolist()})
        read += len(rows)
        produced = truth[np.array(api.ok("GET", f"/v1/reviews/{review}/ids")["ids"], int)]
        is_done = not api.ok("GET", f"/v1/reviews/{review}")["counts"]["unlabeled"]
        if produced.sum() >= recall * truth.sum() or is_done:
            return read, produced.sum() / truth.sum(), produced.mean()
        batch = api.run(f"/v1/reviews/{review}/batches", json={"size": size, "seed": 0})
        rows = np.array(api.ok("GET", batch["ids_url"])["ids"], int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tasks", type=int, default=3)
    parser.add_argument("--batch", type=int, default=50)
    parser.add_argument("--recall", type=float, default=0.8)
    parser.add_argument("--as-filed", action="store_true")
    options = parser.parse_args()
    documents = read_corpus(options.corpus, 0, 10**9)
    totals = {False: 0, True: 0}
    with (
        tempfile.TemporaryDirectory() as data,
        running_service(Path(data)) as service,
        service.client() as api,
    ):
        corpus = api.corpus([{"id": str(row), "text": each["text"]} for row, each in enumerate(documents)])
        copies = api.ok("GET", f"/v1/corpora/{corpus}/profile")["exact_copies"]
        print(f"{copies:,} of {len(documents):,} documents are copies of others")
        for label, truth in tasks(documents, options.tasks, 80, 0.3):
            if not options.as_filed:
                relevant = {documents[row]["text"] for row in np.flatnonzero(truth)}
                truth = np.array([each["text"] in relevant for each in documents])
            for shares in totals:
                review = api.review(corpus, share_labels_with_copies=shares)
                read, recall, precision = read_until(api, review, truth, options.batch, options.recall)
                totals[shares] += read
                print(f"{label[:32]:32} shared {shares!s:5} read {read:6,} {recall=:.3f} {precision=:.3f}")
    print(f"Sharing labels takes {totals[True]:,} readings, against {totals[False]:,}")


if __name__ == "__main__":
    main()
