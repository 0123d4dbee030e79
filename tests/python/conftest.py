import os

import sklearn.cluster  # noqa: F401

# The limit is for the peers, which have read it by now. centroidal is to use every CPU.
os.environ.pop("OMP_NUM_THREADS", None)
