"""What a selected label is worth: the random labels that train as good a classifier, over the labels used.

python -m benchmarks.worth CORPUS.jsonl.gz ... [--methods coverage kmeans] [--splits 3]

A corpus is JSON Lines with `text` and `labels`, a list of the categories that the document is in.
Selectors see the texts of 80% of it. Classifiers are trained on the picks and scored on the other 20%.
"""

import argparse
import gzip
import json
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from labelplan.features.selections.catalog import METHODS
from labelplan_worker.ml.features import Fit, Task
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.selectors import select

BUDGETS = (50, 100, 200, 400)
RANDOM_DRAWS = 8


class Corpus:
    def __init__(self, path: Path, limit: int) -> None:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            documents = [json.loads(line) for line in islice(lines, limit)]
        self.texts = [document["text"] for document in documents]
        self.words = np.array([len(text.split()) for text in self.texts])
        tally, total = Counter(name for each in documents for name in each["labels"]), len(documents)
        names = [
            name for name, count in tally.most_common(25) if max(40, 0.01 * total) <= count < 0.6 * total
        ]
        self.labels = np.array([[name in each["labels"] for name in names] for each in documents], np.float32)
        heads = [text[:20_000] for text in self.texts]
        phrases = CountVectorizer(ngram_range=(1, 3), stop_words="english", min_df=max(2, total // 1000))
        self.phrases = phrases.fit_transform(heads).astype(np.float32)
        terms = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32).fit_transform(heads)
        self.cosines = (terms @ terms.T).toarray()

    def quality(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """AUC and average precision of multinomial naive Bayes, then of ridge regression on TF-IDF."""
        labels, phrases = self.labels[train], self.phrases[train].T
        positive, negative = (phrases @ side + 0.1 for side in (labels, 1 - labels))
        evidence = np.log(positive / negative * negative.sum(0) / positive.sum(0)) * labels.any(0)
        rows = self.cosines[train]
        factor = cho_factor(rows[:, train] + np.eye(len(train), dtype=np.float32) / 2)
        fitted = rows.T @ cho_solve(factor, labels - labels.mean(0))
        both = self.phrases[test] @ evidence, fitted[test]
        return np.concatenate([ranking_quality(scores, self.labels[test]) for scores in both])


def ranking_quality(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Means over the categories. Ties fall in the documents' order, which is random."""
    measures = []
    for column in np.flatnonzero(labels.any(0)):
        places = 1 + np.flatnonzero(labels[np.argsort(-scores[:, column], kind="stable"), column])
        found = 1 + np.arange(len(places))
        measures.append([1 - (places - found).mean() / (len(labels) - len(places)), (found / places).mean()])
    return np.mean(measures, axis=0)


def measure(corpus: Corpus, methods: list[str], splits: int) -> dict[str, np.ndarray]:
    """For each method: worth at the small budgets and at a quarter of the pool, and two ratios of length."""
    held_out = len(corpus.texts) // 5
    pool_size = len(corpus.texts) - held_out
    budgets, ladder = [*BUDGETS, pool_size // 4], np.geomspace(12, 0.6 * pool_size, 9).astype(int)
    by_chance, qualities, lengths = [], {name: [] for name in methods}, {name: [] for name in methods}
    for split in range(splits):
        rng = np.random.default_rng([1, split])
        test, pool = np.split(rng.permutation(len(corpus.texts)), [held_out])
        for draw in (rng.permutation(pool) for _ in range(RANDOM_DRAWS)):
            by_chance.append([corpus.quality(draw[:size], test) for size in ladder])
        distinct = np.array([*{corpus.texts[row]: row for row in pool}.values()])
        features = lsa.represent([corpus.texts[row] for row in distinct], Fit())
        for name in methods:
            if METHODS[name].nested or (name in ("coverage", "facility_location") and len(pool) <= 8000):
                whole = distinct[select(name, features, Task(max(budgets), split))]
                picks = [whole[:size] for size in budgets]
            else:
                picks = [distinct[select(name, features, Task(size, split))] for size in budgets]
            qualities[name].append([corpus.quality(rows, test) for rows in picks])
            lengths[name] += [
                [
                    words[rows].mean() / words[pool].mean()
                    for words in (corpus.words.clip(max=500), corpus.words)
                ]
                for rows in picks[:-1]
            ]
    curves = np.maximum.accumulate(np.mean(by_chance, axis=0))
    results = {}
    for name in methods:
        reached = np.mean(qualities[name], axis=0)
        matching = [
            np.interp(ours, curve, np.log(ladder)) for ours, curve in zip(reached.T, curves.T, strict=True)
        ]
        logs = np.mean(matching, axis=0) - np.log(budgets)
        results[name] = np.array([*np.exp([logs[:-1].mean(), logs[-1]]), *np.mean(lengths[name], axis=0)])
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--methods", nargs="+", default=["coverage"], choices=sorted({*METHODS} - {"random"}))
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--documents", type=int, default=6000, help="how many to read of each corpus")
    arguments = parser.parse_args()

    def show(corpus: str, method: str, figures: np.ndarray) -> None:
        print(f"{corpus:20}{method:20}" + "".join(f"{figure:10.2f}" for figure in figures), flush=True)

    print(" " * 40 + "".join(f"{title:>10}" for title in ("50 to 400", "a quarter", "length", "uncapped")))
    results = []
    for path in arguments.corpora:
        results.append(measure(Corpus(path, arguments.documents), arguments.methods, arguments.splits))
        for method, figures in results[-1].items():
            show(path.name.split(".")[0], method, figures)
    for method in arguments.methods:
        show("geometric mean", method, np.exp(np.mean([np.log(each[method]) for each in results], axis=0)))


if __name__ == "__main__":
    main()
