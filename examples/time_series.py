"""Groups series by their shape, though they differ in length and timing."""

import numpy as np

import centroidal as ct

SHAPES = {
    "spike": lambda time: 3 * np.exp(-((time - 0.5) ** 2) / 0.005),
    "step": lambda time: 2.0 * (time > 0.5),
    "wave": lambda time: np.sin(12 * time),
}
rng = np.random.default_rng(0)
kinds = rng.choice(list(SHAPES), 150)
times = [np.linspace(0, 1, rng.integers(60, 100)) ** rng.uniform(0.7, 1.4) for _ in kinds]
series = [
    SHAPES[kind](time) + rng.normal(0, 0.1, len(time))
    for kind, time in zip(kinds, times, strict=True)
]

model = ct.KMedoids(3, metric="dtw", window=15, random_state=0).fit(series)
for cluster, medoid in enumerate(model.medoid_indices_):
    members = kinds[model.labels_ == cluster]
    print(f"{kinds[medoid]}: {len(members)} series, {np.mean(members == kinds[medoid]):.0%} alike")
