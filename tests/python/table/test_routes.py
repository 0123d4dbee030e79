"""A row's label depends on that row and the model alone, whatever the route."""

import datetime
import io
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import centroidal as ct

FITTED, NEW = 150, 60


class Kind(NamedTuple):
    value: Callable
    """From a level between 0 and 1 to a value of Python's. A new row may be beyond that."""
    text: Callable
    """From that value to its cell in a file."""
    types: list[str]
    """The database types that can hold the value."""
    is_categorical: bool = False
    other_text: Callable | None = None
    """A way to write the value that only new rows have."""


def german(value):
    return f"{value:,}".translate({44: 46, 46: 44})


def dollars(value):
    return f"${value:,.2f}" if value >= 0 else f"(${-value:,.2f})"


def flag(true, false, types=("BOOLEAN",)):
    return Kind(lambda x: bool(x > 0.5), lambda own: true if own else false, list(types))


def among(values, text, types, other_text=None):
    return Kind(lambda x: values[int(x * len(values)) % len(values)], text, types, True, other_text)


NUMBERS, WHOLE = (
    ["DOUBLE PRECISION", "NUMERIC(14,3)"],
    ["BIGINT", "DOUBLE PRECISION", "NUMERIC(14,3)"],
)
KINDS = {
    "length": Kind(lambda x: round(9 * x - 2, 3), str, NUMBERS, other_text="{:e}".format),
    "count": Kind(lambda x: round(4000 * x), str, WHOLE, other_text="{:,}".format),
    "skewed": Kind(lambda x: round(np.exp(9 * x), 2).item(), "{:,}".format, NUMBERS),
    "cents": Kind(lambda x: round(5 + 900 * x), dollars, WHOLE, other_text="${:,}".format),
    "profit": Kind(
        lambda x: round(9000 * x - 2000, 1),
        dollars,
        NUMBERS,
        other_text=lambda own: f"${own / 1000:.4f}K",
    ),
    "euros": Kind(
        lambda x: round(3000 * x, 3), lambda own: f"{german(own)} €", NUMBERS, other_text=german
    ),
    "low rate": Kind(
        lambda x: round(0.2 + 60 * abs(x) ** 4, 1), "{}%".format, NUMBERS, other_text=str
    ),
    "high rate": Kind(
        lambda x: round(20 + 60 * x),
        "{} %".format,
        WHOLE,
        other_text=lambda own: str(own / 100 if 0 < own < 100 else own),
    ),
    "share": Kind(lambda x: round(x, 2), str, NUMBERS, other_text="{:.0%}".format),
    "mass": Kind(
        lambda x: round(50 + 40 * x, 1), "{} kg".format, NUMBERS, other_text="{}KG".format
    ),
    "coded": Kind(lambda x: -9999 if round(x * 97) % 9 == 0 else round(18 + 60 * x), str, WHOLE),
    "postgres": flag("t", "f"),
    "answer": flag("Yes", "No"),
    "bit": flag("1", "0", ["BOOLEAN"]),
    "truth": flag("TRUE", "FALSE"),
    "tick": flag("x", ""),
    "town": among(
        ["Oslo", "Zürich", "北京", "São Paulo"], str, ["TEXT"], lambda own: f" {own.upper()}\t"
    ),
    "grade": among(["a", "A", "b"], str, ["TEXT"]),
    "region": among(["NA", "EMEA", "APAC"], str, ["TEXT"], str.lower),
    "size": among(
        [0.5, 1.0, 1.25, 10.0], "{:.2f}".format, ["NUMERIC(5,2)", "DOUBLE PRECISION"], str
    ),
    "branch": among([1, 7, 20], "{:03}".format, WHOLE, str),
    "day": among([datetime.date(2024, 1, at) for at in (1, 2, 3)], str, ["DATE", "TIMESTAMP"]),
}
OPTIONS = [
    {},
    {"scale": "standard"},
    {"method": "kmeans"},
    {"metric": "manhattan"},
    {"equal_sizes": True},
    {"scale": "robust"},
]


def generated(seed):
    """A model, and new rows as Python's values, as the texts of a file, and their types."""
    rng, options = np.random.default_rng(seed), OPTIONS[seed % len(OPTIONS)]
    # Every kind comes up in turn.
    names = [list(KINDS)[(seed + at * 7) % len(KINDS)] for at in range(2 + seed % 3)]
    if "method" in options or "equal_sizes" in options:
        names = [
            name
            for name in names
            if KINDS[name].types[0] in WHOLE and not KINDS[name].is_categorical
        ]
        names = names or ["cents", "low rate"]
    values, texts = {}, {}
    for name in names:
        kind, levels = KINDS[name], rng.random(FITTED + NEW)
        levels[FITTED::5] *= 1.6
        own = [kind.value(level) for level in levels.tolist()]
        own = [None if rng.random() < 0.06 and name != "tick" else value for value in own]
        spell = [kind.other_text if at >= FITTED and at % 2 else None for at in range(len(own))]
        blanks = ["", "n/a", "?"] + ["unknown"] * (
            kind.types[0] in WHOLE and not kind.is_categorical
        )
        values[name] = own
        texts[name] = [
            blanks[at % len(blanks)] if value is None else (spell[at] or kind.text)(value)
            for at, value in enumerate(own)
        ]
    ids = {"id": list(range(FITTED + NEW))}
    values, texts = pd.DataFrame(ids | values, dtype=object), pd.DataFrame(ids | texts)
    categorical = [name for name in names if KINDS[name].is_categorical]
    options |= {"categorical": categorical, "column_weights": dict.fromkeys(names, 1)}
    model = ct.cluster_table(as_file(texts[:FITTED]), 4, **options)
    assert list(model.columns["ignored"]) == ["id"]
    assert_array_equal(model.predict(as_file(texts[:FITTED])), model.labels_)
    model.save(saved := io.BytesIO())
    types = {name: str(rng.choice(KINDS[name].types)) for name in names}
    return ct.load(saved), values[FITTED:], texts[FITTED:], types


def as_file(frame, **options):
    return io.BytesIO(frame.to_csv(index=False, **options).encode())


def as_workbook(frame):
    frame.to_excel(stream := io.BytesIO(), index=False)
    return io.BytesIO(stream.getvalue())


def with_decimals(frame):
    return frame.map(lambda own: Decimal(str(own)) if type(own) is float else own)


ROUTES = {
    "file": lambda _, texts: as_file(texts),
    "file with tabs": lambda _, texts: as_file(texts, sep="\t"),
    "frame of texts": lambda _, texts: texts,
    "dicts of texts": lambda _, texts: texts.to_dict("records"),
    "pandas": lambda values, _: values.infer_objects(),
    "polars": lambda values, _: pl.DataFrame(values.to_dict("list"), strict=False),
    "Parquet": lambda values, _: io.BytesIO(values.infer_objects().to_parquet(index=False)),
    "workbook": lambda values, _: as_workbook(values),
    "dicts": lambda values, _: values.to_dict("records"),
    "dicts of both": lambda values, texts: values.mask(values["id"] % 3 == 0, texts).to_dict(
        "records"
    ),
    "decimals": lambda values, _: with_decimals(values).to_dict("list"),
}


@pytest.mark.parametrize("seed", range(len(KINDS)))
def test_any_rows_in_any_order_by_any_route(seed):
    model, values, texts, _ = generated(seed)
    rng, expected = np.random.default_rng(seed), model.predict(as_file(texts))
    assert len(set(expected)) > 1
    for route, make in ROUTES.items():
        for size in (NEW, 7, 2, 1):
            rows = rng.permutation(NEW)[:size]
            table = make(values.iloc[rows], texts.iloc[rows])
            assert_array_equal(model.predict(table), expected[rows], f"{route}: {rows}")
    rows = values.to_dict("records")
    assert [model.predict(row)[0] for row in rows] == expected.tolist()
    assert_array_equal(model.label(rows).labels, expected)


@pytest.mark.parametrize("seed", range(2 * len(KINDS)))
def test_sql_on_native_types_and_on_text(seed, database):
    model, values, texts, types = generated(seed)
    expected = model.predict(as_file(texts)).tolist()
    if database.dialect == "sqlite":
        values = values.map(lambda own: str(own) if isinstance(own, datetime.date) else own)
    database.store(values, "native", types | {"id": "BIGINT"})
    database.store(texts, "texts")
    for table in ("native", "texts"):
        assert database.run(model.to_sql(table, database.dialect))[1] == expected, (table, types)


@pytest.mark.parametrize("kind", ["places", "vectors", "loads"])
def test_the_tables_that_sql_does_not_take(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"lat": rng.uniform(-80, 80, 90), "lon": rng.uniform(0, 360, 90)})
    frame, options = frame.mask(rng.random((90, 2)) < 0.05).assign(id=range(90)), {}
    if kind == "vectors":
        frame["v"] = [
            None if at % 9 == 0 else (rng.normal(size=4) * (at % 7)).tolist() for at in range(90)
        ]
        options = {"metric": "cosine"}
    elif kind == "loads":
        frame = frame.assign(w=rng.integers(3, size=90), kg=rng.integers(1, 9, 90))
        options = {"weight": "w", "load": "kg", "load_max": 80}
    model = ct.cluster_table(frame, 4, **options)
    expected, rows = model.predict(frame), frame.to_dict("records")
    assert [model.predict([row])[0] for row in rows] == expected.tolist()
    assert_array_equal(model.predict(io.BytesIO(frame[::-3].to_parquet())), expected[::-3])
