"""How many kinds of wine are there? Usage: python choose_k.py OUTPUT.png"""

import sys

from matplotlib import pyplot
from sklearn.datasets import load_wine

import centroidal as ct

X = load_wine().data
sweep = ct.choose_k(X, estimator=ct.KMeans(scale="standard"), random_state=0)
print(sweep)

figure, (top, bottom) = pyplot.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
sweep.plot(top)
ct.plot.silhouette(X, sweep, ax=bottom[0])
ct.plot.clusters(X, sweep, ax=bottom[1])
figure.savefig(sys.argv[1], dpi=90)
