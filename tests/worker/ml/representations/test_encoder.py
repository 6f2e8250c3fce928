import socket

import numpy as np
import pytest

from labelplan.errors import Unavailable
from labelplan_worker.ml.representations.encoder import Encoder

torch = pytest.importorskip("torch")
sentence_transformers = pytest.importorskip("sentence_transformers")
models = pytest.importorskip("tests.support.models")

WORDS = ["gas", "price", "meter", "deal", "court", "memo", "lunch", "invoice"]
WINDOW = models.WINDOW


def text_of(count, seed=0):
    return " ".join(np.random.default_rng(seed).choice(WORDS, count))


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return models.bert(tmp_path_factory.mktemp("bert"), WORDS)


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    return models.roberta(tmp_path_factory.mktemp("roberta"), WORDS)


def reference(folder, texts):
    return sentence_transformers.SentenceTransformer(folder, local_files_only=True).encode(texts)


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_short_texts_get_the_librarys_own_vectors_in_order(architecture, request):
    folder = request.getfixturevalue(architecture)
    texts = ["", *(text_of(count, count) for count in (3, 12, 1, 7))]
    vectors, cut = Encoder(folder, None).encode(texts)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, reference(folder, texts), atol=1e-5)
    assert not cut.any()


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_a_long_text_is_the_weighted_mean_of_its_windows(architecture, request):
    folder = request.getfixturevalue(architecture)
    parts = [text_of(WINDOW, 1), text_of(WINDOW, 2), text_of(5, 3)]
    windows, weights = reference(folder, parts), [WINDOW, WINDOW, 5]
    mean = np.average(windows, axis=0, weights=weights)
    length = np.average(np.linalg.norm(windows, axis=1), weights=weights)
    vectors, cut = Encoder(folder, None).encode(["gas", "\n".join(parts)])
    np.testing.assert_allclose(vectors[1], mean / np.linalg.norm(mean) * length, atol=1e-5)
    assert not cut.any()


def test_windows_break_between_words(bert):
    first, second = text_of(WINDOW - 1), "meters gas"
    mean = np.average(reference(bert, [first, second]), axis=0, weights=[WINDOW - 1, 3])
    (vector,), _ = Encoder(bert, None).encode([f"{first} {second}"])
    np.testing.assert_allclose(vector / np.linalg.norm(vector), mean / np.linalg.norm(mean), atol=1e-5)


def test_text_past_the_cap_is_cut_and_reported(bert):
    head = text_of(40)
    vectors, cut = Encoder(bert, None, max_tokens=40).encode([head, f"{head} gas", "字" * 99_999, "x" * 9999])
    assert cut.tolist() == [False, True, True, True]
    np.testing.assert_allclose(vectors[0], vectors[1], atol=1e-6)


def test_glove_averages_the_words_that_it_knows(tmp_path):
    table = models.word_vectors(WORDS)
    vectors, _ = Encoder(models.glove(tmp_path, WORDS), None).encode(["The gas price, unheard", "the", ""])
    np.testing.assert_allclose(vectors, [table[1:3].mean(axis=0), np.zeros(6), np.zeros(6)], atol=1e-6)


def limit_memory(monkeypatch, texts):
    encode = sentence_transformers.SentenceTransformer.encode

    def limited(self, batch, **options):
        if len(batch) > texts:
            raise torch.OutOfMemoryError
        return encode(self, batch, **options)

    monkeypatch.setattr(sentence_transformers.SentenceTransformer, "encode", limited)


def test_running_out_of_memory_shrinks_the_batch(bert, monkeypatch):
    texts = [text_of(1 + count % 12, count) for count in range(40)]
    expected, reports = reference(bert, texts), []
    limit_memory(monkeypatch, 3)
    vectors, _ = Encoder(bert, None).encode(texts, lambda *report: reports.append(report))
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    assert reports == sorted(reports)
    assert reports[-1] == (40, 40)


def test_batches_grow_again_once_the_shortage_has_passed(bert, monkeypatch):
    encoder, texts, sizes = Encoder(bert, None), [text_of(10, seed) for seed in range(200)], []
    with monkeypatch.context() as short:
        limit_memory(short, 20)
        encoder.encode(texts[:40])
    run = encoder._run
    monkeypatch.setattr(encoder, "_run", lambda batch: sizes.append(len(batch)) or run(batch))
    encoder.encode(texts * 10)
    assert sizes[0] <= 20 and max(sizes) >= 160


def test_the_models_own_truncation_does_not_shorten_later_texts(bert):
    encoder, texts = Encoder(bert, None), [text_of(3 * WINDOW), "gas"]
    np.testing.assert_array_equal(encoder.encode(texts)[0], encoder.encode(texts)[0])


def test_no_known_word_is_a_zero_vector_in_half_precision_too(tmp_path):
    """Before sentence-transformers 6.2, pooling divided by a floor that float16 rounds to zero."""
    vectors, _ = Encoder(models.glove(tmp_path, WORDS), "cpu", precision="float16").encode(["gas", "the"])
    assert vectors[0].any() and not vectors[1].any()


def test_no_memory_for_one_text_is_a_clear_error(bert, monkeypatch):
    limit_memory(monkeypatch, 0)
    with pytest.raises(Unavailable, match="too little free memory"):
        Encoder(bert, None).encode(["gas", "deal"])


def test_no_texts_give_no_rows(bert):
    vectors, cut = Encoder(bert, None).encode([])
    assert (vectors.shape, cut.shape) == ((0, 16), (0,))


def test_half_precision_is_close_and_has_its_own_cache_key(bert):
    full, half = Encoder(bert, None), Encoder(bert, "cpu", precision="float16")
    np.testing.assert_allclose(half.encode(WORDS)[0], full.encode(WORDS)[0], atol=0.01)
    assert half.revision == full.revision
    assert half.settings != full.settings


def test_vectors_that_overflow_are_an_error_and_never_a_result(bert):
    encoder = Encoder(bert, "cpu", precision="float16")
    for weights in encoder._model.parameters():
        weights.data *= 1e4
    with pytest.raises(Unavailable, match="not finite"):
        encoder.encode(WORDS)


def test_other_weights_are_another_revision(bert, roberta):
    assert Encoder(bert, None).revision != Encoder(roberta, None).revision


def test_a_folder_is_loaded_without_the_network(bert, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    Encoder(bert, None).encode(["gas"])
    assert attempts == []


def test_a_missing_model_names_the_fix(tmp_path):
    with pytest.raises(Unavailable, match="map this representation to a folder"):
        Encoder(str(tmp_path), None)
