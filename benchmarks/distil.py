"""Makes the table of static word embeddings from a sentence encoder. Needs the `neural` extra.

python -m benchmarks.distil

Each whole word of the encoder's vocabulary is encoded alone. The vectors are centred, reduced to their
principal components, and rounded to whole steps, so that they compress.
"""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from labelplan_worker.ml.linalg import principal_axes
from labelplan_worker.ml.representations.static import TABLE

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 128


def encode_words() -> tuple[list[str], np.ndarray]:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
    words = sorted(word for word in tokenizer.get_vocab() if word.isascii() and word.isalnum() and word[1:])
    tokens = tokenizer(words, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        batches = [model(input_ids=batch).last_hidden_state.mean(1) for batch in tokens.split(512)]
    return words, torch.cat(batches).numpy()


def main() -> None:
    words, vectors = encode_words()
    axes = principal_axes(vectors, DIMENSIONS)
    reduced = vectors @ axes.axes - axes.centre
    step = reduced.std() / 3
    steps = (reduced / step).round().astype(np.int8)
    np.savez_compressed(
        TABLE, words=np.frombuffer(" ".join(words).encode(), np.uint8), vectors=steps, step=step
    )
    print(f"{len(words):,} words, {TABLE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
