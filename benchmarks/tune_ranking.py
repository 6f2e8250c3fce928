"""Tunes the ranking's constants on some corpora, then scores the result and each part on others.

python -m benchmarks.tune_ranking --tune CORPUS.jsonl.gz... --score CORPUS.jsonl.gz... [--vary NAME...]

Each constant is halved and doubled. A change is taken only if it saves twice its standard error on the tuning
corpora. A figure is the geometric mean of the reads to 80% and 90% recall, over those with `CONFIG`.
"""

import argparse
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from benchmarks.review import ours, peer, read_corpus, reads, tasks
from labelplan_worker.ml.ranking.config import CONFIG, Config

ABLATIONS = {
    "subwords": {"subword_share": 0, "word_share": CONFIG.word_share + CONFIG.subword_share},
    "pairs": {"pair_share": 0},
    "topics": {"topic_share": 0},
    "word embeddings": {"static_share": 0},
    "layouts": {"layout_share": 0},
    "burstiness": {"burstiness_power": 0},
    "a low weight for numbers": {"number_weight": 1},
    "a low weight for boilerplate": {"idf_floor": 1},
    "presumed negatives": {"presumed_weight": 1e-6},
    "emphasis on terms": {"term_emphasis": 0},
    "emphasis on axes": {"axis_emphasis": 0},
}
FEWEST_RELEVANT = 20
GROWTH = 0.4
"""Batches are larger than a user's, which takes a third of the time."""


class Corpora:
    def __init__(self, paths: list[Path], documents: int, count: int) -> None:
        rng, self._corpora = np.random.default_rng(0), []
        for path in paths:
            read = read_corpus(path, 0, documents)
            truths = [truth for _, truth in tasks(read, count, FEWEST_RELEVANT, 0.3)]
            starts = [
                np.array([rng.choice(np.flatnonzero(side)) for side in (each, ~each)]) for each in truths
            ]
            self._corpora.append(([each["text"] for each in read], list(zip(truths, starts, strict=True))))
        self._default = self._log_reads(ours)

    def compare(self, name: str, ranker_of) -> bool:
        """Prints the ranker's reads over the default's, and says whether it is clearly better."""
        by_corpus = [new - old for new, old in zip(self._log_reads(ranker_of), self._default, strict=True)]
        changes = np.concatenate(by_corpus)
        error = changes.std(ddof=1) / len(changes) ** 0.5
        each = " ".join(f"{np.exp(own.mean()):.2f}" for own in by_corpus)
        print(f"{name:40}{np.exp(changes.mean()):.3f} ± {error:.3f}   by corpus: {each}", flush=True)
        return changes.mean() < -2 * error

    def _log_reads(self, ranker_of) -> list[np.ndarray]:
        results = []
        for texts, cases in self._corpora:
            rank = ranker_of(texts)
            results.append(np.log([reads(rank, truth, start, GROWTH) for truth, start in cases]).mean(1))
        return results


def changed(changes: dict):
    return lambda texts: ours(texts, replace(CONFIG, **changes))


def tune(corpora: Corpora, names: list[str]) -> dict:
    taken = {}
    for name in names:
        for value in (getattr(CONFIG, name) / 2, getattr(CONFIG, name) * 2):
            value = min(value, 1) if name == "bm25_b" else value
            if corpora.compare(f"{name} = {value:g}", changed({name: value})):
                taken[name] = value
    return taken


def main() -> None:
    # No benchmark corpus has supplied vectors.
    constants = [field.name for field in fields(Config) if field.name != "vector_share"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", type=Path, nargs="*", default=[])
    parser.add_argument("--score", type=Path, nargs="+", required=True)
    parser.add_argument("--vary", nargs="*", choices=constants, default=constants)
    parser.add_argument("--documents", type=int, default=2600)
    parser.add_argument("--tasks", type=int, default=10, help="for each corpus")
    arguments = parser.parse_args()
    if {path.resolve() for path in arguments.tune} & {path.resolve() for path in arguments.score}:
        parser.error("A corpus that is tuned on cannot be scored on.")
    size = arguments.documents, arguments.tasks
    taken = tune(Corpora(arguments.tune, *size), arguments.vary) if arguments.tune else {}
    print("On the corpora that played no part:")
    scored = Corpora(arguments.score, *size)
    if taken:
        scored.compare(str(taken), changed(taken))
    scored.compare("the peer", peer)
    for part, changes in ABLATIONS.items():
        scored.compare(f"without {part}", changed(changes))


if __name__ == "__main__":
    main()
