"""Vectors as people hold them, and narrow element types."""

import pickle
import sys
import types

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct
from centroidal._input.arrays import as_matrix, is_narrow, widened
from centroidal._input.sparse import as_fitted_rows, as_rows
from support import run_python

BFLOAT16 = np.dtype([("bfloat16", "u2")])
# Like that of ml_dtypes: two opaque bytes under this name.
FOREIGN_BFLOAT16 = np.dtype((type("bfloat16", (np.void,), {}), 2))
# Small whole numbers are exact in every type.
X = np.random.default_rng(0).integers(1, 100, (40, 8)).astype(np.float32)


def bfloat16(values):
    return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16).view(BFLOAT16)


def fixed(matrix):
    return pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])


def listed(matrix, kind=pa.ListArray):
    return kind.from_arrays(np.arange(0, matrix.size + 1, matrix.shape[1]), matrix.ravel())


class Exporter:
    """Offers DLPack and nothing else."""

    def __init__(self, array, device=1):
        self.array, self.number = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.number, 0


class Tensor(Exporter):
    """Refuses what a tensor of torch's refuses."""

    def __init__(self, array, requires_grad=False, device="cpu"):
        super().__init__(array, 1 if device == "cpu" else 2)
        self.dtype, self.ndim, self.requires_grad = array.dtype, array.ndim, requires_grad
        self.device = types.SimpleNamespace(type=device)

    def __len__(self):
        return len(self.array)

    def __getitem__(self, at):
        return Tensor(self.array[at, ...], self.requires_grad, self.device.type)

    def detach(self):
        return Tensor(self.array, False, self.device.type)

    def view(self, dtype):
        return Tensor(self.array.view(dtype), False, self.device.type)

    def numpy(self):
        assert not self.requires_grad
        assert self.dtype != BFLOAT16
        assert self.device.type == "cpu"
        return self.array

    def __array__(self, dtype=None, copy=None):
        return self.numpy()


@pytest.fixture
def torch(monkeypatch):
    module = types.SimpleNamespace(Tensor=Tensor, bfloat16=BFLOAT16, int16=np.dtype(np.int16))
    monkeypatch.setitem(sys.modules, "torch", module)


SHARED = {
    "fixed-size list": fixed,
    "list": listed,
    "large list": lambda matrix: listed(matrix, pa.LargeListArray),
    "one chunk": lambda matrix: pa.chunked_array([fixed(matrix)[:0], fixed(matrix)]),
    "tensor array": pa.FixedShapeTensorArray.from_numpy_ndarray,
    "arrow tensor": pa.Tensor.from_numpy,
    "arrow table": lambda matrix: pa.table({"v": fixed(matrix)}),
    "record batch": lambda matrix: pa.record_batch({"v": listed(matrix)}),
    "pandas arrow": lambda matrix: pd.Series(pd.arrays.ArrowExtensionArray(listed(matrix))),
    "polars array": pl.Series,
    "polars frame": lambda matrix: pl.DataFrame({"v": matrix}),
    "dlpack": Exporter,
    "torch": lambda matrix: Tensor(matrix, requires_grad=True),
}
COPIED = {
    "chunks": lambda matrix: pa.chunked_array([listed(matrix)[:7], listed(matrix)[7:]]),
    "pandas arrays": lambda matrix: pd.Series(list(matrix), np.arange(len(matrix)) + 5),
    "pandas frame": lambda matrix: pd.DataFrame({"v": list(matrix)}),
    "pandas values": lambda matrix: pd.Series(list(matrix)).to_numpy(),
    "polars list": lambda matrix: pl.Series(matrix).arr.to_list(),
    "polars tensors": lambda matrix: pl.Series(pa.FixedShapeTensorArray.from_numpy_ndarray(matrix)),
}
HOLDERS = SHARED | COPIED


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "u1", "i1"])
@pytest.mark.parametrize("holder", HOLDERS)
def test_values_and_type_are_kept_and_memory_is_shared(holder, dtype):
    found = as_matrix(HOLDERS[holder](matrix := X.astype(dtype)), narrow=True)
    assert_array_equal(found, matrix, strict=True)
    assert holder in COPIED or np.shares_memory(found, matrix)


@pytest.mark.parametrize("holder", ["fixed-size list", "list", "tensor array", "polars list"])
def test_a_slice_has_only_its_own_rows(holder):
    assert_array_equal(as_matrix(HOLDERS[holder](X)[3:11]), X[3:11])


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("holder", HOLDERS)
def test_a_model_goes_between_any_holder_and_an_array(holder):
    held, plain = HOLDERS[holder](X), ct.KMeans(3, random_state=0).fit(X)
    model = ct.KMeans(3, random_state=0).fit(held)
    assert not hasattr(model, "feature_names_in_")
    named = ct.KMeans(3, random_state=0).fit(pd.DataFrame(X, columns=list("abcdefgh")))
    for labels in (model.labels_, model.predict(X), plain.predict(held), named.predict(held)):
        assert_array_equal(labels, plain.labels_)


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("holder", ["arrow table", "pandas frame", "polars list", "torch"])
@pytest.mark.parametrize(
    "method",
    [ct.MiniBatchKMeans, ct.FuzzyKMeans, ct.MahalanobisKMeans, ct.KMedoids, ct.MixedKMeans],
)
def test_every_estimator_takes_them(method, holder):
    few = np.ascontiguousarray(X[:, :2])
    expected = method(2, random_state=0).fit(few).labels_
    assert_array_equal(
        method(2, random_state=0).fit(held := HOLDERS[holder](few)).predict(held), expected
    )
    assert ct.silhouette_score(held, expected) == ct.silhouette_score(few, expected)


@pytest.mark.parametrize("hold", [pa.array, pl.Series, pd.Series])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        (None, "no vector at row 0 .* drop"),
        ([], "no vector at row 0 .* drop"),
        ([1.0], "unequal length: 1 at row 0 .* usual length is 2"),
        ([1.0, None], "NaN at row 0, column 1"),
    ],
)
def test_a_bad_row_is_named(hold, row, message):
    with pytest.raises(ValueError, match=message) as raised:
        ct.KMeans(1).fit(hold([row, [1.0, 2.0], [3.0, 4.0]]))
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pa.array([[1, 2], None], pa.list_(pa.int8(), 2)), "no vector at row 1"),
        (pl.Series([[1, 2], None], dtype=pl.Array(pl.Int8, 2)), "no vector at row 1"),
        (pa.array([], pa.list_(pa.int8(), 2)), "0 sample"),
        (pd.Series([[1, 2], 7]), "holds 7 at row 1"),
        (pd.Series([[1, 2], [3, "x"]]), "'x' at row 1, column 1"),
        (pd.Series([[1, 2], "ab"]), "'ab' at row 1"),
        (pd.Series([np.ones(2), np.ones((2, 3))]), "at row 1"),
        (pd.DataFrame({"id": [1, 2], "v": [[1, 2], [3, 4]]}), r"pass X\['v'\] alone"),
        (Exporter(X, device=2), "GPU.*copy it to the CPU"),
        (Tensor(X, device="cuda"), r"pass X\.cpu\(\)"),
    ],
)
@pytest.mark.usefixtures("torch")
def test_other_errors_name_the_cause(data, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_matrix(data)


@pytest.mark.usefixtures("torch")
def test_bfloat16_from_any_source():
    bits = bfloat16(X)
    for data in (bits, bits.view(FOREIGN_BFLOAT16), Tensor(bits, requires_grad=True)):
        found = as_matrix(data, narrow=True)
        assert found.dtype == BFLOAT16
        assert np.shares_memory(found, bits)
        assert_array_equal(as_matrix(data), X.astype(np.float64), strict=True)
    rows = np.fromiter(map(Tensor, bits), object)
    assert_array_equal(as_matrix(rows), X)


@pytest.mark.parametrize("dtype", ["f2", "u1", "i1", BFLOAT16])
def test_narrow_types_stay_only_if_asked_and_wide(dtype):
    matrix, wide = bfloat16(X) if dtype == BFLOAT16 else X.astype(dtype), X.astype(np.float64)
    for rows in (matrix, matrix[::2], matrix[::-1]):
        assert np.shares_memory(as_rows(rows, narrow=True), matrix)
    assert is_narrow(as_fitted_rows(matrix, None, 8, "KMeans", narrow=True))
    shifted = np.frombuffer(b"\0" + matrix.tobytes(), dtype, offset=1).reshape(X.shape)
    swapped = matrix.astype(matrix.dtype.newbyteorder())
    for awkward in (np.asfortranarray(matrix), shifted, swapped):
        found = as_matrix(awkward, narrow=True)
        assert (found.dtype, found.flags.c_contiguous) == (dtype, True)
        assert found.ctypes.data % found.itemsize == 0
        assert_array_equal(widened(found), wide, strict=True)
    assert_array_equal(as_rows(matrix), wide, strict=True)
    assert_array_equal(as_matrix(matrix[:, :7], narrow=True), wide[:, :7], strict=True)


@pytest.mark.parametrize("dtype", ["?", "i2", "u2", "f4", "f8"])
def test_other_types_are_not_narrow(dtype):
    found = as_matrix(X.astype(dtype), narrow=True)
    assert not is_narrow(found)
    assert widened(found) is found


@pytest.mark.parametrize(
    ("library", "data"),
    [
        ("polars", "polars.Series([[1.0, 2], [3, 4]])"),
        ("pyarrow", "pyarrow.ipc.open_stream(bytes.fromhex('{}')).read_all()"),
    ],
)
def test_no_other_library_is_imported(library, data):
    table, stream = pa.table({"v": listed(X)}), pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write(table)
    code = f"""
        import sys, centroidal, {library}
        centroidal.KMeans(1).fit({data.format(stream.getvalue().hex().decode())})
        print(*{{"pandas", "polars", "pyarrow", "torch"}} & sys.modules.keys())
    """
    assert run_python(code) == f"{library}\n"
