"""Every selector and representation, with what it needs and costs. The worker has a module for each."""

from collections.abc import Callable
from dataclasses import dataclass

from labelplan.core.settings import Settings


@dataclass(frozen=True)
class Method:
    summary: str
    seconds: Callable[[int, int, int], float]
    """Roughly, on one core, from the documents looked at, the picks and the dimensions."""
    pool: Callable[[int], int] | None = None
    """From the budget, the most candidates that it looks at. None is the whole population."""
    nested: bool = False
    """From the same pool, a smaller selection is the start of a larger one."""

    def looks_at(self, documents: int, size: int) -> int:
        return min(documents, self.pool(size)) if self.pool else documents


@dataclass(frozen=True)
class Representation:
    summary: str
    dimensions: int = 0
    """By default. 0 is as many as the user supplied."""
    max_dimensions: int = 0
    """0 where a request cannot choose them."""
    model: str | None = None
    """The pretrained encoder, unless the operator maps the name to another."""
    extra: str | None = None
    max_held: int | None = None
    """The most texts that fit in memory while it is fitted."""
    max_population: int | None = None
    fit_seconds: float = 0
    """Roughly, for each document and dimension. An encoder's time depends on the worker's device."""

    @property
    def queue(self) -> str:
        return "gpu" if self.model else "cpu"


def _encoder(summary: str, dimensions: int, model: str) -> Representation:
    return Representation(summary, dimensions, model=f"sentence-transformers/{model}", extra="neural")


def _bag_of_words(summary: str, dimensions: int, fit_seconds: float) -> Representation:
    return Representation(summary, dimensions, 1024, max_held=250_000, fit_seconds=fit_seconds)


METHODS = {
    "coverage": Method(
        "Documents that together stand for the whole population",
        lambda n, k, d: n * (2e-4 + 3e-7 * d) + 1e-3 * k,
        pool=lambda size: max(8000, 8 * size),
        nested=True,
    ),
    "facility_location": Method(
        "The document that most raises the sum of cosines to the nearest pick",
        lambda n, k, d: 2e-11 * n * n * (d + 64) + 1e-10 * n * k * d,
        pool=lambda size: max(20_000, 4 * size),
        nested=True,
    ),
    "random": Method("A uniform draw", lambda n, k, d: 0, nested=True),
    "kmeans": Method(
        "The document nearest the centre of each cluster",
        lambda n, k, d: 5e-10 * n * k * (d + 32),
        pool=lambda size: max(10_000, min(30 * size, 100_000), 3 * size),
    ),
    "d_optimal": Method(
        "Greedy D-optimal design: the highest leverage next",
        lambda n, k, d: 5e-11 * n * k * d + 3e-9 * k * d * d + 3e-10 * n * d * d,
        nested=True,
    ),
    "farthest_cosine": Method(
        "The document farthest from all picks, by cosine", lambda n, k, d: 4e-11 * n * k * d, nested=True
    ),
    "farthest_kl": Method(
        "The same, by Kullback-Leibler divergence", lambda n, k, d: 1e-8 * n * k, nested=True
    ),
    "farthest_ks": Method(
        "The same, by the Kolmogorov-Smirnov statistic", lambda n, k, d: 5e-10 * n * k * d, nested=True
    ),
    "reconstruction": Method(
        "The documents from which the others are best rebuilt",
        lambda n, k, d: 1e-8 * n * (d + 128) ** 2,
        pool=lambda size: max(50_000, 5 * size),
    ),
}

REPRESENTATIONS = {
    "lsa": Representation("TF-IDF and its latent dimensions; needs no model", 128, 1024, max_held=2_000_000),
    "hybrid": Representation(
        "`lsa` joined with `minilm`", 128, 1024, "sentence-transformers/all-MiniLM-L6-v2", "neural", 2_000_000
    ),
    "minilm": _encoder("MiniLM sentence vectors", 384, "all-MiniLM-L6-v2"),
    "topics": _bag_of_words("A multinomial topic model on the bag of words", 12, 1e-4),
    "pca": _bag_of_words("Principal components of the bag of words", 16, 1e-5),
    "nmf": _bag_of_words("Non-negative factors of the bag of words", 16, 1e-4),
    "tsne": Representation("t-SNE of the bag of words", 2, 3, max_population=50_000, fit_seconds=5e-3),
    "umap": Representation(
        "UMAP of the bag of words", 16, 100, extra="umap", max_population=200_000, fit_seconds=2e-4
    ),
    "bert": _encoder("Sentence-BERT", 768, "bert-base-nli-stsb-mean-tokens"),
    "roberta": _encoder("Sentence-RoBERTa", 768, "roberta-base-nli-stsb-mean-tokens"),
    "distilbert": _encoder("Sentence-DistilBERT", 768, "distilbert-base-nli-stsb-mean-tokens"),
    "glove": _encoder("The mean of GloVe word vectors", 300, "average_word_embeddings_glove.6B.300d"),
    "use": _encoder(
        "A model distilled from the Universal Sentence Encoder", 512, "distiluse-base-multilingual-cased-v1"
    ),
    "supplied": Representation("The vectors that came with the documents"),
}


def model_of(settings: Settings, representation: str) -> str | None:
    default = REPRESENTATIONS[representation].model
    return default and settings.models.get(
        "minilm" if representation == "hybrid" else representation, default
    )
