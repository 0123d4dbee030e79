"""Starts from three labelled rows of each class, so that cluster i stands for class i."""

import numpy as np
from sklearn.datasets import load_wine

import centroidal as ct

X, y = load_wine(return_X_y=True)
known = [np.flatnonzero(y == kind)[:3] for kind in range(3)]
start = [X[rows].mean(axis=0) for rows in known]

model = ct.KMeans(3, init=start, scale="standard").fit(X)
print(f"9 labels of {len(y)} give {np.mean(model.labels_ == y):.1%} of the rows their class")
