"""Each method on data that shows its point. Usage: python methods.py OUTPUT.png"""

import sys

import numpy as np
from matplotlib import colors, pyplot

import centroidal as ct

rng = np.random.default_rng(0)


def groups(middles, size=150, spread=1.0):
    return np.repeat(middles, size, axis=0) + spread * rng.normal(size=(len(middles) * size, 2))


outlying = np.vstack([groups([[0, 0], [7, 0]]), groups([[10, 45]], size=6, spread=3)])
angles, lengths = (
    np.repeat([0.3, 0.8, 1.3], 150) + 0.06 * rng.normal(size=450),
    rng.uniform(1, 20, 450),
)
rays = lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
stripes = groups([[0, 0], [0, 7], [0, 14]], spread=[30, 1]) @ [[0.8, 0.6], [-0.6, 0.8]]
overlapping = groups([[0, 0], [3.5, 0], [1.8, 3]])
stream = groups(rng.uniform(0, 60, (12, 2)), size=20_000, spread=1.5)
boxes = np.repeat([[0, 0], [1.04, 0.5], [2.08, 0]], 400, axis=0) + rng.random((1200, 2))
skewed = np.repeat([[0, 0], [1.1, 0]], 600, axis=0) + rng.random((1200, 2)) ** [4, 1] * [1, 0.5]

panels = [
    ("Outliers", outlying, ct.KMedians(2)),
    ("Directions", rays, ct.KMeans(3, metric="cosine")),
    ("Long clusters", stripes, ct.MahalanobisKMeans(3)),
    ("Overlap", overlapping, ct.FuzzyKMeans(3)),
    ("Many rows", stream, ct.MiniBatchKMeans(12)),
    ("Boxes", boxes, ct.KMeans(3, metric="chebyshev")),
    ("Bounded, skewed groups", skewed, ct.KMeans(2, metric="minkowski", p=20)),
]
figure, axes = pyplot.subplots(4, 4, figsize=(13, 12), layout="constrained")
for (title, X, model), (left, right) in zip(panels, axes.reshape(8, 2), strict=False):
    for ax, each in ((left, ct.KMeans(model.n_clusters)), (right, model)):
        name = repr(each).replace(f"n_clusters={each.n_clusters}", "").replace("(, ", "(")
        ct.plot.clusters(X, each.set_params(random_state=0).fit(X), max_rows=3000, ax=ax)
        ax.set(xlabel=None, ylabel=None, xticks=[], yticks=[])
        ax.set_title(f"{title}\n{name}", fontsize=10)
    if isinstance(model, ct.FuzzyKMeans):
        blend = model.membership_ @ colors.to_rgba_array(["#0072b2", "#e69f00", "#009e73"])
        right.collections[0].remove()
        right.scatter(
            *X.T, 30, blend.clip(0, 1), alpha=model.membership_.max(axis=1) ** 2, lw=0, zorder=0
        )
for ax in axes[-1, 2:]:
    ax.remove()
figure.savefig(sys.argv[1], dpi=80)
