"""The inputs on which speed is stated. Each loader returns the rows and k."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import normalize

Array = NDArray[Any]
Workload = tuple[Array, int]


def iris() -> Workload:
    """150 x 4 float64. It measures overhead."""
    return datasets.load_iris().data, 3


def pixels() -> Workload:
    """273,280 x 3 float32: the colours of a photo."""
    photo = datasets.load_sample_image("china.jpg")
    return photo.reshape(-1, 3).astype(np.float32) / 255, 64


def table() -> Workload:
    """1,000,000 x 12 float64, generated: twelve overlapping segments of unequal size and spread."""
    segments, columns, rows = 12, 12, 1_000_000
    rng = np.random.default_rng(0)
    middles = rng.normal(scale=1.2, size=(segments, columns))
    spreads = rng.uniform(0.6, 1.6, size=(segments, columns))
    shares = rng.dirichlet(np.full(segments, 3.0))
    member = rng.choice(segments, size=rows, p=shares)
    return middles[member] + spreads[member] * rng.normal(size=(rows, columns)), 8


def patches() -> Workload:
    """200,000 x 64 float32: grey 8 x 8 windows on two photos."""
    greys = (datasets.load_sample_image(f"{name}.jpg").mean(axis=2) for name in ("china", "flower"))
    windows = np.vstack([sliding_window_view(grey / 255, (8, 8)).reshape(-1, 64) for grey in greys])
    chosen = np.random.default_rng(0).choice(len(windows), size=200_000, replace=False)
    return windows[chosen].astype(np.float32), 256


def tokens() -> Workload:
    """50,257 x 768 float32: the token embeddings of DistilGPT2, from huggingface.co."""
    return _embeddings("distilbert/distilgpt2", "transformer.wte.weight"), 512


def vocabulary() -> Workload:
    """119,547 x 768 float32: the token embeddings of multilingual BERT, from huggingface.co."""
    tensor = "bert.embeddings.word_embeddings.weight"
    return _embeddings("google-bert/bert-base-multilingual-cased", tensor), 4096


def strips() -> Workload:
    """1,000,000 x 128 uint8: 8 x 16 windows on each colour channel of two photos."""
    photos = (datasets.load_sample_image(f"{name}.jpg") for name in ("china", "flower"))
    windows = np.vstack(
        [sliding_window_view(photo, (8, 16), axis=(0, 1)).reshape(-1, 128) for photo in photos]
    )
    return windows[np.random.default_rng(0).choice(len(windows), 1_000_000, replace=False)], 16384


def _embeddings(model: str, tensor: str) -> Array:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as tensors:
        return tensors.get_tensor(tensor).astype(np.float32)


WORKLOADS: dict[str, Callable[[], Workload]] = {
    loader.__name__: loader for loader in (iris, pixels, table, patches, tokens)
}
LARGE_K: dict[str, Callable[[], Workload]] = {"vocabulary": vocabulary, "strips": strips}


def common_start(X: Array, k: int) -> Array:
    """k distinct rows, the same for every library."""
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(X), size=min(len(X), 20 * k), replace=False)
    distinct = np.unique(X[drawn], axis=0)
    return distinct[rng.choice(len(distinct), size=k, replace=False)]


def generated(rows: int, columns: int, k: int, dtype: str, clustered: bool) -> Array:
    """Gaussian noise, or k overlapping Gaussian groups of it."""
    rng = np.random.default_rng([rows, columns, k])
    X = rng.standard_normal((rows, columns), dtype=np.dtype(dtype))
    if clustered:
        spacing = max(1.0, 2 * k ** (1 / columns) * min(1.0, 3 / np.sqrt(columns)))
        X += rng.normal(scale=spacing, size=(k, columns)).astype(dtype)[rng.integers(k, size=rows)]
    return X


def blobs(rows: int, columns: int, groups: int, dtype: str = "float64", seed: int = 0) -> Array:
    """Overlapping groups of unequal size and spread."""
    rng = np.random.default_rng([rows, columns, groups, seed])
    member = rng.choice(groups, rows, p=rng.dirichlet(np.full(groups, 3.0)))
    middles = rng.normal(scale=max(0.5, 4 / np.sqrt(columns)), size=(groups, columns))
    spreads = rng.uniform(0.6, 1.4, size=(groups, columns))
    return (middles[member] + spreads[member] * rng.normal(size=(rows, columns))).astype(dtype)


def documents(topical: bool, rows: int = 50_000, columns: int = 50_000, topics: int = 50) -> Any:
    """Sparse rows of length 1, with about 100 entries each: uniform, or from topics."""
    entries = 100
    rng = np.random.default_rng(0)
    words = rng.integers(columns, size=(rows, entries))
    if topical:
        # Zipf's law, with every fifth word from the row's own ranking of the words.
        words = (columns ** rng.random((rows, entries + 25))).astype(int)
        words[:, ::5] = (words[:, ::5] + 997 * rng.integers(1, topics + 1, (rows, 1))) % columns
    starts = np.arange(rows + 1) * words.shape[1]
    X = sparse.csr_matrix((rng.random(words.size), words.ravel(), starts), (rows, columns))
    X.sum_duplicates()
    return normalize(X.multiply(np.log(rows / (1 + X.getnnz(axis=0)))).tocsr())


def sse(X: Array, centers: Array) -> float:
    """The squared error to the nearest centres, in float64 and by the same code for everyone."""
    if sparse.issparse(X):
        nearest = ((centers**2).sum(axis=1) - 2 * X @ centers.T).min(axis=1)
        return float(X.multiply(X).sum() + nearest.sum())
    origin = X.mean(axis=0, dtype=np.float64)
    centers = centers - origin
    norms, total = (centers**2).sum(axis=1), 0.0
    for first in range(0, len(X), 8192):
        rows = X[first : first + 8192] - origin
        total += float(((rows - centers[(norms - 2 * rows @ centers.T).argmin(axis=1)]) ** 2).sum())
    return total
