"""The model file."""

import datetime
import io
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal

import centroidal as ct
from saved_models import CASES, FIXTURES, distance
from support import customers, noise, run_python


def saved(model):
    model.save(stream := io.BytesIO())
    stream.seek(0)
    return stream


def rewritten(change, **members):
    """A model file whose document has been passed through `change`."""
    source, stream = zipfile.ZipFile(saved(ct.KMeans(2).fit(noise()))), io.BytesIO()
    contents = {name: source.read(name) for name in source.namelist()}
    contents["model.json"] = change(contents["model.json"].decode())
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (contents | members).items():
            archive.writestr(name, content)
    return stream


@pytest.mark.parametrize("name", [name for name in CASES if name != "table"])
def test_a_loaded_estimator_is_the_same(name, tmp_path):
    fit, X = CASES[name]
    model = fit(X)
    model.save(tmp_path / "model")
    loaded = ct.load(tmp_path / "model", metric=distance if "callable" in name else None)
    assert type(loaded) is type(model)
    assert_equal(
        *(
            vars(each) | {"cluster_centers_": repr(each.cluster_centers_)}
            for each in (loaded, model)
        )
    )
    assert_array_equal(loaded.predict(X), model.labels_)
    assert_array_equal(loaded.transform(X), model.transform(X))
    assert saved(loaded).read() == (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("name", CASES)
def test_version_1_files_open_and_predict_as_they_did(name):
    expected = json.loads((FIXTURES / "expected.json").read_text())[name]
    model = ct.load(FIXTURES / f"{name}.ctm", metric=distance if "callable" in name else None)
    assert model.predict(CASES[name][1]).tolist() == expected["labels"]
    if name == "table":
        assert repr(model) == expected["description"]
    else:
        assert model.labels_.tolist() == expected["labels"]
        assert model.score(CASES[name][1]) == pytest.approx(expected["score"], rel=1e-12)


def test_a_stream_goes_on_after_loading():
    model = ct.MiniBatchKMeans(3, random_state=0).partial_fit(noise())
    loaded = ct.load(saved(model))
    assert_equal(vars(loaded.partial_fit(noise(seed=1))), vars(model.partial_fit(noise(seed=1))))


def test_categories_and_parameters_of_many_types():
    kinds = [
        [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)],
        pd.to_datetime(["2020-01-01 10:00", "2021-01-01 00:00"]),
        pd.to_timedelta([1, 2], "D"),
        [Decimal("1.5"), Decimal(2)],
        [b"\xff", b"a"],
        [(1, "a"), (2, None)],
        [True, False],
        pd.cut([1, 5], 2),
        ["\ud800", 2**70],
    ]
    frame = pd.DataFrame(
        {at: pd.Series(list(kind) * 5, dtype=object) for at, kind in enumerate(kinds)}
    )
    options = {"feature_weights": pd.Series({3: 2.0}), "random_state": np.random.default_rng(0)}
    model = ct.MixedKMeans(2, categorical=frame.columns, **options).fit(frame)
    loaded = ct.load(saved(model))
    assert_equal(loaded.categories_, model.categories_)
    assert_array_equal(loaded.transform(frame), model.transform(frame))
    assert (loaded.feature_weights, loaded.random_state) == ({3: 2.0}, None)


def test_a_callable_must_be_passed_again():
    model = ct.KMedoids(2, metric=distance).fit([{1}, {1, 2}, {7}])
    with pytest.raises(ct.ModelFileError, match="metric=function"):
        ct.load(saved(model))
    with pytest.raises(ct.ModelFileError, match="leave metric out"):
        ct.load(saved(ct.KMeans(2).fit(noise())), metric=distance)


def test_the_fitted_metric_outlasts_a_change_of_the_parameter():
    sets = [{1}, {1, 2}, {7}]
    for X, fitted, later in ((sets, distance, "edit"), (noise(30), "manhattan", distance)):
        model = ct.KMedoids(2, metric=fitted).fit(X).set_params(metric=later)
        loaded = ct.load(saved(model), metric=distance)
        assert loaded.metric == later
        assert_array_equal(loaded.transform(X), model.transform(X))


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "model").write_text("old")
    with pytest.raises(TypeError, match="holds a complex"):
        ct.KMedoids(2, metric=lambda a, b: abs(a - b)).fit([1j, 2j, 9j]).save(path)
    with pytest.raises(ct.NotFittedError):
        ct.KMeans().save(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_file_cut_or_changed_anywhere_is_refused_or_unharmed():
    frame = customers(30)[0]
    model = ct.MixedKMeans(2, random_state=0).fit(frame)
    content, refusals = saved(model).read(), 0
    for at in range(0, len(content), 7):
        with pytest.raises(ct.ModelFileError, match=r"truncated|not a centroidal model"):
            ct.load(io.BytesIO(content[:at]))
        try:
            loaded = ct.load(
                io.BytesIO(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
            )
        except ct.ModelFileError:
            refusals += 1
        else:
            assert_array_equal(loaded.transform(frame), model.transform(frame))
    assert refusals > len(content) / 14


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 4', "format version 4, which is newer.*upgrade"),
        ('"version": 1', '"version": 0', "no format version 0"),
        ('"centroidal-model"', '"other"', "not a centroidal model"),
        ('"k-means"', '"os.system"', "unknown kind"),
        ('"<f8"', '"|O"', "does not hold numbers"),
        ('"member": 1', '"member": 0', "repeated"),
        ('"record"', '"pickle"', "damaged"),
        ('"factors"', '"lost"', "damaged"),
    ],
)
def test_a_strange_document_is_refused(old, new, message):
    with pytest.raises(ct.ModelFileError, match=message):
        ct.load(rewritten(lambda text: text.replace(old, new)))


def test_foreign_files_are_refused(tmp_path):
    np.savez(tmp_path / "arrays.npz", noise())
    pd.to_pickle(ct.KMeans(), tmp_path / "model.pkl")
    for path in tmp_path.iterdir():
        with pytest.raises(ct.ModelFileError, match=f"{path.name} is not a centroidal model"):
            ct.load(path)


def test_a_file_that_would_unpack_beyond_the_limit_is_refused():
    stream = rewritten(str, padding=bytes(10**6))
    with pytest.raises(ct.ModelFileError, match=r"beyond the limit of 1,000,000.*max_bytes"):
        ct.load(stream, max_bytes=10**6)
    assert ct.load(stream).n_clusters == 2


def test_an_estimator_opens_with_numpy_alone():
    code = f"""
        import sys, centroidal
        centroidal.load({str(FIXTURES / "mixed.ctm")!r})
        print({{"sklearn", "pandas", "polars"}} & set(sys.modules))
    """
    assert run_python(code) == "set()\n"


def test_a_python_without_lzma_or_bz2_saves_and_loads():
    code = """
        import io, sys
        sys.modules.update(dict.fromkeys(["lzma", "_lzma", "bz2", "_bz2"]))
        import centroidal
        centroidal.KMeans(1).fit([[7]]).save(stream := io.BytesIO())
        print(centroidal.load(stream).cluster_centers_)
    """
    assert run_python(code) == "[[7.]]\n"


def test_what_would_not_load_is_not_saved(tmp_path):
    model = ct.KMeans(2, random_state=0).fit(noise())
    model.save(path := tmp_path / "model")
    model.cluster_centers_[0, 0] = np.nan
    with pytest.raises(ValueError, match=r"not saved.*centres within"):
        model.save(path)
    assert np.isfinite(ct.load(path).cluster_centers_).all()


def test_a_subclass_is_saved_as_the_public_class():
    class Noted(ct.KMeans):
        def __init__(self, note="mine"):
            super().__init__(3)
            self.note = note

    (model := Noted().fit(noise())).save(saved := io.BytesIO())
    same = ct.load(saved)
    assert repr(same) == "KMeans(n_clusters=3)"
    assert_array_equal(same.predict(noise()), model.labels_)
