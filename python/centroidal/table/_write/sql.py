"""A model as a SELECT.

Its layers are a row's cells, their values as the estimator sees them, the cost in each cluster,
and the least of those. Terms are added in the core's order, so that ties fall the same way.
"""

import functools
import itertools
import string
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from centroidal._base.clusterer import BaseClusterer
from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING
from centroidal._mixed import MixedKMeans
from centroidal.table._columns.missing_codes import is_far_code
from centroidal.table._columns.schema import Column, Schema
from centroidal.table._read import numbers
from centroidal.table._segment import methods
from centroidal.table._segment.scales import Scales
from centroidal.table._sheet import TableError
from centroidal.table._write.output import CLUSTER, free_name

Dialect: TypeAlias = Literal["sqlite", "duckdb", "postgresql"]

# Databases limit the depth of an expression and the width of a row.
_MOST_COLUMNS, _MOST_CLUSTERS = 400, 1000
# SQLite limits a function's arguments.
_MOST_ARGUMENTS = 100
_POWERS = {"manhattan": 1, "euclidean": 2}
# SQL has no patterns for numbers, so these are the usual ones that `is_far_code` knows.
_CODES = [-float(digit * count) for digit in "987" for count in range(2, 10 if digit == "9" else 6)]
_CODES += [-99.9, -99.99, -999.9, -999.99, -9999.9, -9999.99, -999.25, -998.0, -9998.0]
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Model(NamedTuple):
    estimator: BaseClusterer
    schema: Schema
    scales: Scales
    numbering: NDArray[np.int32]


def select(
    model: Model, dialect: Dialect, table: str, schema: str | None, column: str | None
) -> str:
    _check(model, dialect)
    sql, columns = _Sql(dialect), [model.schema.columns[at] for at in model.scales.used]
    taken = [own.name for own in model.schema.columns] + list(model.schema.ignored)
    added = _name(free_name(CLUSTER, taken) if column is None else column)
    source = ".".join(map(_name, [table] if schema is None else [schema, table]))
    read, values, costs = (
        [f"centroidal_{layer}_{at}" for at in range(count)]
        for layer, count in (
            ("cell", len(columns)),
            ("x", len(columns)),
            ("cost", len(model.numbering)),
        )
    )
    units = model.scales.log_units[model.scales.used]
    if isinstance(model.estimator, MixedKMeans):
        sums = _mixed_costs(model.estimator, values, sql)
    else:
        sums = _costs(model.estimator, values, model.scales.medians, sql)
    layers = [
        dict(zip(read, map(sql.cell, columns), strict=True)),
        dict(
            zip(values, map(sql.value, columns, read, units, _known(model.estimator)), strict=True)
        ),
        dict(zip(costs, sums, strict=True)),
        {"centroidal_least": sql.least(costs)},
    ]
    # A row without a value has no cost, and so matches no cluster.
    cases = "".join(
        f"\n    WHEN {cost} THEN {at}" for cost, at in zip(costs, model.numbering, strict=True)
    )
    label = f"CASE centroidal_least{cases}\n  END"
    lists = [",".join(f"\n    {text} AS {name}" for name, text in own.items()) for own in layers]
    if dialect == "duckdb":
        # DuckDB would turn a subquery for each row into a join, and lose the rows' order.
        query = f"{source} AS source"
        for listed in lists:
            query = f"(\n  SELECT *,{listed}\n  FROM {query})"
        helpers = ", ".join(itertools.chain(*layers))
        return f"SELECT * EXCLUDE ({helpers}),\n  {label} AS {added}\nFROM {query}"
    # The limit keeps the planner from copying a layer's expressions into the next.
    query = ""
    for depth, listed in enumerate(lists):
        kept = " *," * (depth == len(lists) - 1)
        query = f"\n  FROM (\n  SELECT{kept}{listed}{query}\n  LIMIT 1 OFFSET 0) AS layer_{depth}"
    return f"SELECT source.*, (\n  SELECT {label}{query}\n) AS {added}\nFROM {source} AS source"


def _check(model: Model, dialect: str) -> None:
    if dialect not in get_args(Dialect):
        raise TableError(f"`dialect` {dialect!r} is unknown; pass sqlite, duckdb or postgresql")
    metric, flaw = getattr(model.estimator, "metric", "euclidean"), None
    if model.schema.vectors is not None:
        flaw = "a model of vectors"
    elif metric not in _POWERS:
        flaw = f"the {metric} distance"
    elif model.schema.weight or model.schema.load:
        flaw = "a model with limits and with weights or loads"
    elif len(model.scales.used) > _MOST_COLUMNS or len(model.numbering) > _MOST_CLUSTERS:
        flaw = f"a model of over {_MOST_COLUMNS} columns or {_MOST_CLUSTERS:,} clusters"
    if flaw is not None:
        raise TableError(
            f"{flaw} cannot be exported to SQL; use predict, or fit a model to columns under the "
            "Euclidean or Manhattan distance"
        )


def _name(name: str) -> str:
    if not isinstance(name, str) or not name or "\0" in name:
        raise TableError(f"{name!r} cannot be a name in SQL; pass text that is not empty")
    return '"' + name.replace('"', '""') + '"'


class _Sql(NamedTuple):
    dialect: Dialect

    def number(self, value: float) -> str:
        """A bare literal would be a decimal in PostgreSQL, and without an exponent in DuckDB."""
        text = repr(float(value))
        if self.dialect == "postgresql":
            return f"'{text}'::float8"
        text += "e0" * ("e" not in text)
        return f"({text})" if text.startswith("-") else text

    def text(self, text: str) -> str:
        quoted = "'" + text.replace("'", "''") + "'"
        # An escape string means the same under any setting of the server.
        is_escaped = self.dialect == "postgresql" and "\\" in text
        return "E" + quoted.replace("\\", "\\\\") if is_escaped else quoted

    def texts(self, texts: Iterable[str]) -> str:
        return ", ".join(self.text(text) for text in dict.fromkeys(texts) if "\0" not in text)

    def least(self, terms: Sequence[str]) -> str:
        if len(terms) > _MOST_ARGUMENTS:
            starts = range(0, len(terms), _MOST_ARGUMENTS)
            terms = [self.least(terms[at : at + _MOST_ARGUMENTS]) for at in starts]
        function = "MIN" if self.dialect == "sqlite" else "LEAST"
        return terms[0] if len(terms) == 1 else f"{function}({', '.join(terms)})"

    def cell(self, column: Column) -> str:
        """A category's text; or an amount, which may be stored as text with its unit."""
        cell = f"source.{_name(column.name)}"
        text = f"CAST({cell} AS TEXT)"
        if column.keys is not None:
            return f"COALESCE({text}, '')"
        text = (
            f"TRIM(REPLACE({text}, {self.text(column.unit)}, ''))"
            if column.unit
            else f"TRIM({text})"
        )
        is_grouped = f"{text} LIKE '%_,___.%'" + f" OR {text} LIKE '%_,___'" * bool(
            column.is_grouped
        )
        text = f"CASE WHEN {is_grouped} THEN REPLACE({text}, ',', '') ELSE {text} END"
        if self.dialect == "postgresql":
            missing = self.texts(numbers.MISSING)
            return f"CASE WHEN LOWER({text}) NOT IN ({missing}) THEN CAST({text} AS float8) END"
        if self.dialect == "duckdb":
            return f"COALESCE(TRY_CAST({cell} AS DOUBLE), TRY_CAST({text} AS DOUBLE))"
        # SQLite casts any text to 0, but finds only a number equal to its cast.
        return (
            f"CASE WHEN TYPEOF({cell}) IN ('integer', 'real') THEN CAST({cell} AS REAL) "
            f"WHEN CAST({text} AS REAL) = {text} THEN CAST({text} AS REAL) END"
        )

    def value(self, column: Column, cell: str, log_unit: float, known: Sequence[int]) -> str:
        """What the estimator sees, or NULL. `known` are the table's codes that it has."""
        if column.keys is not None:
            return self._code(column, cell, known)
        codes = list(column.missing_codes or ())
        if column.missing_codes != []:
            codes += [code for code in _CODES if is_far_code(code, column.size)]
        value = cell
        if log_unit:
            value = f"SIGN({cell}) * LN(1 + ABS({cell}) / {self.number(log_unit)})"
        # NaN is above every number in DuckDB and PostgreSQL.
        is_known = f"ABS({cell}) <= {self.number(numbers.LARGEST)}"
        if listed := ", ".join(map(self.number, dict.fromkeys(filter(np.isfinite, codes)))):
            is_known += f" AND {cell} NOT IN ({listed})"
        return f"CASE WHEN {is_known} THEN {value} END"

    def _code(self, column: Column, cell: str, known: Sequence[int]) -> str:
        """The fit's own spellings count first, and then those that differ in case or margins."""
        keys, spellings = column.keys or [], dict[int, list[str]]()
        for text, code in column.codes_of_spellings().items():
            spellings.setdefault(code, []).append(text)
        exact, loose = [], []
        for own, code in enumerate(known):
            key, texts = keys[code], spellings.get(code, [])
            # Databases write flags and whole numbers in their own ways.
            others = {"true": ["1", "1.0"], "false": ["0", "0.0"]}.get(key, [])
            others = [] if {"0", "1"} & {*keys} else others
            others += [f"{key}.0"] * key.isdecimal()
            if listed := self.texts(texts):
                exact.append(f"WHEN {cell} IN ({listed}) THEN {own}")
            # A single letter keeps its case.
            folded = f"LOWER(TRIM({cell}))" if len(key) > 1 else f"TRIM({cell})"
            alike = [text.strip(" ").translate(_ASCII_LOWER) for text in texts if len(key) > 1]
            if listed := self.texts([key, *others, *alike]):
                loose.append(f"WHEN {folded} IN ({listed}) THEN {own}")
        cases = "".join(f"\n      {case}" for case in exact + loose)
        return f"CASE{cases} END" if cases else "CAST(NULL AS INTEGER)"

    def term(self, value: str, center: float, factor: float, p: float) -> str:
        difference = f"({value} - {self.number(center)}) * {self.number(factor)}"
        return (
            f"COALESCE({f'ABS({difference})' if p == 1 else f'({difference}) * ({difference})'}, 0)"
        )


def _known(estimator: BaseClusterer) -> list[list[int]]:
    if not isinstance(estimator, MixedKMeans):
        return [[]] * estimator.n_features_in_
    categories: Any = iter(estimator._schema.categories)
    return [
        list(map(int, next(categories))) if own else [] for own in estimator._schema.is_categorical
    ]


def _seen(values: Iterable[str]) -> str:
    return " + ".join(f"CAST({value} IS NOT NULL AS INTEGER)" for value in values)


def _costs(estimator: Any, values: list[str], medians: Floats | None, sql: _Sql) -> list[str]:
    imputed = values
    if medians is not None:
        pairs = zip(values, medians, strict=True)
        imputed = [f"COALESCE({value}, {sql.number(median)})" for value, median in pairs]
    factors, p = methods.column_factors(estimator), _POWERS[estimator.metric]
    term: Callable[..., str] = functools.partial(sql.term, p=p)
    sums: Iterable[str] = (
        _pairwise(list(map(term, imputed, own, factors))) for own in estimator.cluster_centers_
    )
    if methods.has_limits(estimator):
        prices = map(sql.number, estimator.prices_ - estimator.prices_.min())
        sums = (f"{total}\n      + {price}" for total, price in zip(sums, prices, strict=True))
    return [f"CASE WHEN {_seen(values)} > 0 THEN\n      {total} END" for total in sums]


def _pairwise(terms: Sequence[str]) -> str:
    """Their sum in NumPy's order."""
    if len(terms) > 128:
        half = len(terms) // 16 * 8
        return f"({_pairwise(terms[:half])}) + ({_pairwise(terms[half:])})"
    whole = len(terms) // 8 * 8
    sums = [f"({' + '.join(terms[lane:whole:8])})" for lane in range(8)] if whole else []
    while len(sums) > 1:
        sums = [
            f"({one}\n      + {other})" for one, other in zip(sums[::2], sums[1::2], strict=True)
        ]
    return "\n      + ".join([*sums, *terms[whole:]])


def _mixed_costs(estimator: Any, values: list[str], sql: _Sql) -> list[str]:
    """Numbers come first, and the sum is scaled up from the columns that a row has to all."""
    (p, factors, weights), kinds = estimator._distance, estimator._schema.is_categorical
    centers, costs = estimator._centers(), []
    numeric = list(itertools.compress(values, np.logical_not(kinds)))
    categorical = list(itertools.compress(values, kinds))
    for middles, codes in zip(centers.numbers, centers.codes, strict=True):
        terms = {
            value: sql.term(value, center, factor, p)
            for value, center, factor in zip(numeric, middles, factors, strict=True)
            if not np.isnan(center)
        }
        for value, code, shares, weight in zip(
            categorical, codes, estimator._profiles, weights, strict=True
        ):
            if code != MISSING:
                differences = weight * (np.abs(shares - shares[code]) ** p).cumsum(axis=1)[:, -1]
                cases = (
                    f"WHEN {own} THEN {sql.number(term)}" for own, term in enumerate(differences)
                )
                terms[value] = f"CASE {value} {' '.join(cases)} ELSE 0 END"
        total = "\n      + ".join(terms.values())
        costs.append(f"({total})\n      * ({sql.number(len(terms))} / NULLIF({_seen(terms)}, 0))")
    return costs
