"""Speed of selection beside peers, in one run. Peaks are the kernel's high-water marks, so this needs Linux.

python -m benchmarks.selection_speed facility CORPUS.jsonl.gz [--documents 20000]
python -m benchmarks.selection_speed pipeline CORPUS.jsonl.gz [--documents 100000]
"""

import argparse
import json
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.mails import make_mails
from labelplan_worker.ml.features import Features, Fit, Task, Vectors
from labelplan_worker.ml.linalg import directions
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.selectors import facility_location
from tests.support.deployments import deployed


def peak_gigabytes(process: int | str = "self") -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) * 1024 / 1e9


def locate(library: str, unit: Vectors, size: int) -> tuple[np.ndarray, float, float]:
    """Picks, seconds and peak memory. Both libraries raise the sum of positive cosines."""
    if library == "apricot":
        from apricot import FacilityLocationSelection

        def run(vectors: Vectors, count: int) -> np.ndarray:
            cosines = (exact := vectors.astype(np.float64)) @ exact.T.copy()
            np.maximum(cosines, 0, out=cosines)
            return FacilityLocationSelection(count, metric="precomputed").fit(cosines).ranking
    else:

        def run(vectors: Vectors, count: int) -> np.ndarray:
            return facility_location.select(Features(vectors), Task(count))

    run(unit[:200], 5)
    began = time.perf_counter()
    return run(unit, size), time.perf_counter() - began, peak_gigabytes()


def facility(corpus: Path, documents: int, size: int) -> None:
    unit = directions(lsa.represent([mail["text"] for mail in make_mails(corpus, documents)], Fit()).vectors)
    rows = []
    for library in ("labelplan", "apricot"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            picks, seconds, peak = process.submit(locate, library, unit, size).result()
        rows.append((seconds, (unit @ unit[picks].T).max(1).mean(), peak))
        print(f"{library:10}{seconds:6.2f} s, objective {rows[-1][1]:.4f}, {peak:.2f} GB", flush=True)
    time_share, objective, memory = np.divide(*rows)
    print(f"{1 / time_share:.1f} times faster, {objective:.2%} of the objective, {memory:.2f} of the memory")


def pipeline(corpus: Path, documents: int, size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "mail.jsonl"
        with file.open("w") as lines:
            for mail in make_mails(corpus, documents):
                print(json.dumps({"id": mail["id"], "text": mail["text"]}), file=lines)
        with deployed("embedded", folder) as deployment, file.open("rb") as upload:
            api, began = deployment.api, time.perf_counter()
            target = api.corpus()
            api.run(f"/v1/corpora/{target}/imports", files={"file": (file.name, upload)})
            imported = time.perf_counter() - began
            assert len(set(api.select(target, size=size, seed=0))) == size
            ours = time.perf_counter() - began
            peak = max(peak_gigabytes(worker.pid) for worker in deployment.worker_processes())
        print(f"{file.stat().st_size / 1e6:.0f} MB", flush=True)
        print(
            f"labelplan    {ours:5.1f} s, {imported:.1f} s of it the import; worker {peak:.2f} GB", flush=True
        )
        for name, seconds in peers(file, size).items():
            print(f"{name:13}{seconds:5.1f} s, {seconds / ours:.1f} times as long")


def peers(file: Path, size: int) -> dict[str, float]:
    """Seconds from the file to the IDs nearest each centre. The two share their TF-IDF and SVD."""
    import faiss
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.preprocessing import normalize

    def with_scikit_learn() -> np.ndarray:
        return pairwise_distances_argmin(KMeans(size, random_state=0).fit(vectors).cluster_centers_, vectors)

    def with_faiss() -> np.ndarray:
        means = faiss.Kmeans(vectors.shape[1], size)
        means.train(vectors)
        return faiss.knn(means.centroids, vectors, 1)[1][:, 0]

    began = time.perf_counter()
    with file.open() as lines:
        texts = [json.loads(line)["text"] for line in lines]
    terms = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32).fit_transform(texts)
    vectors = normalize(TruncatedSVD(128, random_state=0).fit_transform(terms))
    shared, seconds = time.perf_counter() - began, {}
    for name, cluster in (("scikit-learn", with_scikit_learn), ("faiss", with_faiss)):
        began = time.perf_counter()
        assert len(cluster()) == size
        seconds[name] = shared + time.perf_counter() - began
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["facility", "pipeline"])
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text`, from which the mails are made")
    parser.add_argument("--documents", type=int)
    parser.add_argument("--size", type=int, default=1000)
    arguments = parser.parse_args()
    work, documents = (facility, 20_000) if arguments.work == "facility" else (pipeline, 100_000)
    work(arguments.corpus, arguments.documents or documents, arguments.size)


if __name__ == "__main__":
    main()
