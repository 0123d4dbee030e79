"""Clusters a table of numbers and categories, and shows which categories are alike."""

import numpy as np
import pandas as pd

import centroidal as ct

rng = np.random.default_rng(0)
groups = rng.integers(3, size=600)
jobs = np.array([["student", "trainee"], ["engineer", "teacher"], ["retired", "volunteer"]])
people = pd.DataFrame(
    {
        "age": rng.normal(np.array([22, 42, 70])[groups], 5).round(),
        "income": rng.normal(np.array([12, 60, 28])[groups], 6).round(),
        "job": jobs[groups, rng.integers(2, size=600)],
    }
).mask(rng.random((600, 3)) < 0.05)

model = ct.MixedKMeans(3, random_state=0).fit(people)
print(pd.DataFrame(model.cluster_centers_, columns=people.columns))
names = sorted(model.categories_["job"])
print(pd.DataFrame(model.category_distances("job", names), names, names).round(1))
