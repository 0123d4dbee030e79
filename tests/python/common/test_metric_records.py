"""The core's record of each metric agrees with the annotations, and with what the fits accept."""

from typing import get_args

import pytest
from scipy import sparse

from centroidal import BalancedKMeans, KMeans, MiniBatchKMeans
from centroidal._common.metrics import RECORDS, record_of
from centroidal._common.parameters import Metric

ROWS = [[1.0, 2.0], [2.0, 1.0], [8.0, 9.0], [9.0, 7.0]]


def fits(model, X):
    try:
        model.fit(X)
    except (ValueError, TypeError):
        return False
    return True


def test_type_checkers_know_every_name():
    assert set(get_args(Metric)) == set(RECORDS)


@pytest.mark.parametrize("metric", RECORDS)
def test_a_record_says_what_supports_the_metric(metric):
    record = record_of(metric)
    assert fits(MiniBatchKMeans(2, metric=metric), ROWS) == record.has_means
    assert fits(BalancedKMeans(2, metric=metric), ROWS) == record.takes_limits
    assert fits(KMeans(2, metric=metric, scale="standard"), ROWS) != record.of_places


@pytest.mark.parametrize("p", [1, 2, 3, float("inf")])
def test_minkowskis_record_follows_p(p):
    model = KMeans(2, metric="minkowski", p=p)
    assert fits(model, sparse.csr_array(ROWS)) == record_of("minkowski", p).has_means
