"""Groups the misspellings of some names, and corrects new ones."""

import numpy as np

import centroidal as ct

NAMES = ["Copenhagen", "Johannesburg", "Kuala Lumpur", "Montevideo", "San Francisco"]
rng = np.random.default_rng(0)


def mistyped(name: str) -> str:
    for _ in range(rng.integers(3)):
        at = rng.integers(len(name))
        name = name[:at] + rng.choice(["", "e", name[at] * 2]) + name[at + 1 :]
    return name


typed = [mistyped(name) for name in NAMES * 40]
sweep = ct.choose_k(typed, estimator=ct.KMedoids(metric="edit"), random_state=0)
model = sweep.model
print(f"{len(set(typed))} spellings of {sweep.best_k} names: {sorted(model.cluster_centers_)}")
new = ["Kopenhagen", "San Fransisco"]
print(dict(zip(new, model.cluster_centers_[model.predict(new)], strict=True)))
