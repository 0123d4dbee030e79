"""Distances to centres as features: they let a linear classifier draw a curved boundary."""

from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import centroidal as ct

X, y = make_moons(1000, noise=0.15, random_state=0)
pipeline = make_pipeline(ct.KMeans(20, random_state=0), LogisticRegression())
print(f"columns as they are: {cross_val_score(LogisticRegression(), X, y).mean():.1%}")
print(f"distances to 20 centres: {cross_val_score(pipeline, X, y).mean():.1%}")
