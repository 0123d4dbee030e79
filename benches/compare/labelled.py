"""cluster_table on real tables with classes of their own, against two scripts."""

from argparse import Namespace

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

import centroidal
from harness import print_row
from quality import DATA
from workloads import Array

_SCORED_ROWS = 3000


def labelled(options: Namespace) -> None:
    """The adjusted Rand index against the classes, as a mean over the seeds."""
    titles = "ours, k given", "scikit-learn", "recipe", "ours, k chosen", "recipe, k chosen"
    print_row("table", *titles, header=True)
    rows = []
    for path in sorted((DATA / "labelled").glob("*.csv.gz")):
        truth = (frame := pd.read_csv(path)).pop("class")
        runs = [_labels(frame, truth.nunique(), seed) for seed in range(options.repeats)]
        rows.append(np.mean([[adjusted_rand_score(truth, own) for own in run] for run in runs], 0))
        print_row(path.name.removesuffix(".csv.gz"), *(f"{score:.2f}" for score in rows[-1]))
    print_row("mean", *(f"{score:.3f}" for score in np.mean(rows, axis=0)))


def _labels(frame: pd.DataFrame, k: int, seed: int) -> list[Array]:
    def kmeans(points: Array, k: int) -> Array:
        return KMeans(k, n_init=10, random_state=seed).fit_predict(points)

    plain, tamed = _points(frame, is_tamed=False), _points(frame, is_tamed=True)
    fits = [kmeans(tamed, each) for each in range(2, 11)]
    scores = np.array(
        [silhouette_score(tamed, own, sample_size=_SCORED_ROWS, random_state=0) for own in fits]
    )
    return [
        centroidal.cluster_table(frame, k, random_state=seed).labels_,
        kmeans(plain, k),
        kmeans(tamed, k),
        centroidal.cluster_table(frame, random_state=seed).labels_,
        fits[np.flatnonzero(scores >= 0.9 * scores.max())[-1]],
    ]


def _points(frame: pd.DataFrame, is_tamed: bool) -> Array:
    """Standardised and one-hot. The recipe also tames skewed columns and far values."""
    numbers = frame.select_dtypes("number").astype(float)
    words = frame.drop(columns=numbers.columns)
    for name, values in list(numbers.items()) * is_tamed:
        is_skewed = values.clip(*values.quantile([0.01, 0.99])).skew() > 1
        if is_skewed and values.min() >= 0 and values.nunique() >= 20:
            numbers[name] = np.log1p(values / values[values > 0].median())
    numbers = (numbers - numbers.mean()) / numbers.std()
    numbers = numbers.fillna(numbers.median()).fillna(0)
    one_hot = pd.get_dummies(words, dtype=float) if words.shape[1] else words
    if is_tamed:
        numbers, one_hot = numbers.clip(-3, 3), 1.4 * one_hot
    return np.hstack([numbers, one_hot]).astype(float)
