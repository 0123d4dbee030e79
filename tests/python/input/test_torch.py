"""PyTorch's own tensors, wherever numbers are taken. `make test-newest` installs it."""

import io
import pickle

import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from support import ESTIMATORS, blobs, hasty

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
ROWS = torch.tensor(blobs(60, 9, 3)[0]).bfloat16().double()
PLAIN = ROWS.numpy()


@pytest.fixture(params=["gradient", "bfloat16"])
def tensor(request):
    if request.param == "bfloat16":
        return lambda values: torch.as_tensor(values).bfloat16()
    return lambda values: torch.as_tensor(values, dtype=torch.float64).clone().requires_grad_()


def assert_keeps(model, X, labels):
    model.save(saved := io.BytesIO())
    for same in (model, ct.load(saved), pickle.loads(pickle.dumps(model))):
        assert_array_equal(same.predict(X), labels)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_rows_and_weights(name, tensor):
    weights, factors = [1.0, 2.0] * 30, [0.5, 1, 2] * 3
    plain = hasty(ESTIMATORS[name], 3).set_params(feature_weights=factors).fit(PLAIN, None, weights)
    for form in (tensor, lambda values: list(tensor(values))):
        model = hasty(ESTIMATORS[name], 3).set_params(feature_weights=form(factors))
        assert_keeps(model.fit(form(ROWS), None, form(weights)), form(ROWS), plain.predict(PLAIN))


@pytest.mark.parametrize("kind", [ct.KMeans, ct.MiniBatchKMeans, ct.BalancedKMeans, ct.FuzzyKMeans])
def test_initial_centres(kind, tensor):
    for init in (tensor(ROWS[:3]), list(tensor(ROWS[:3]))):
        assert_keeps(kind(3, init=init).fit(PLAIN), PLAIN, [0, 1, 2] * 20)
    called = kind(3, init=lambda *_, **__: tensor(ROWS[:3]))
    assert_array_equal(called.fit_predict(PLAIN), [0, 1, 2] * 20)
    assert_keeps(ct.KMeans.from_centers(tensor(ROWS[:3])), PLAIN, [0, 1, 2] * 20)


def test_loads_and_their_limits(tensor):
    for capacity in (tensor([40.0] * 3), list(tensor([40.0] * 3)), tensor(40.0)):
        model = ct.BalancedKMeans(3, init=PLAIN[:3], load_max=capacity)
        assert_keeps(model.fit(PLAIN, load=tensor([2.0] * 60)), PLAIN, [0, 1, 2] * 20)


def test_series_and_distances(tensor):
    labels = ct.KMedoids(3, metric="dtw", random_state=0).fit(PLAIN).labels_
    for X in (tensor(ROWS), list(tensor(ROWS)), tensor(ROWS)[:, None], tensor(ROWS)[..., None]):
        assert_keeps(ct.KMedoids(3, metric="dtw", random_state=0).fit(X), X, labels)
    for distances in (torch.pdist(ROWS), (ROWS[:, None] - ROWS).norm(dim=2)):
        model = ct.KMedoids(3, metric="precomputed", init=torch.arange(3)).fit(tensor(distances))
        assert_keeps(model, tensor(distances), [0, 1, 2] * 20)


def test_scores_and_breaks(tensor):
    labels = torch.arange(60) % 3
    expected = ct.silhouette_score(PLAIN, labels.numpy())
    assert ct.silhouette_score(list(tensor(ROWS)), labels) == pytest.approx(expected)
    assert_array_equal(ct.natural_breaks(tensor(ROWS[:, 0]), 3), ct.natural_breaks(PLAIN[:, 0], 3))


def test_labels_and_tokens(tensor):
    classes = [0.0, 1, 2] * 20
    for labels in (tensor(classes), list(tensor(classes))):
        assert ct.silhouette_score(PLAIN, labels) == ct.silhouette_score(PLAIN, classes)
        model = ct.MixedKMeans(3, categorical=torch.tensor([0]))
        model.fit([list(row) for row in tensor(ROWS)], class_labels=labels)
        assert list(model.categories_) == [0]
    tokens = [torch.tensor(own) for own in ([1, 2, 3], [1, 2], [7, 8, 9, 9])]
    assert_keeps(ct.KMedoids(2, metric="edit", init=[0, 2]).fit(tokens), tokens, [0, 0, 1])
