import os
import sys

import pytest
import sklearn.cluster  # noqa: F401

# The limit is for the peers, which have read it by now. centroidal is to use every CPU.
os.environ.pop("OMP_NUM_THREADS", None)


@pytest.fixture(autouse=True)
def figures_are_closed():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
