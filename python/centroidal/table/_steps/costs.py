"""A row's cost in each cluster, as SQL. Terms are added in the core's order, so ties fall alike."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from centroidal._input.arrays import Floats
from centroidal._input.mixed import MISSING
from centroidal._internals import MixedParts
from centroidal.table._sql import Query, Sql, Stage

# PostgreSQL refuses a square that underflows or overflows, so scaled values stay within these.
_TINY, _HUGE = 1e-130, 1e150


def of_numbers(
    query: Query,
    centers: Floats,
    factors: Floats,
    p: int,
    medians: Floats | None,
    prices: Floats | None,
) -> Query:
    sql = query.sql
    if prices is None:
        # A power of two changes no comparison, and brings values of any magnitude within range.
        factors = np.ldexp(factors, -math.frexp(np.abs(centers * factors).max())[1])

    def costs(values: list[str]) -> list[str]:
        filled = values
        if medians is not None:
            pairs = zip(values, medians, strict=True)
            filled = [f"COALESCE({value}, {sql.number(median)})" for value, median in pairs]
        term = functools.partial(_term, sql, p)
        sums = [_pairwise(list(map(term, filled, own, factors))) for own in centers]
        if prices is not None:
            sums = [
                f"{own}\n      + {sql.number(price)}"
                for own, price in zip(sums, prices, strict=True)
            ]
        return [f"CASE WHEN {_seen(values)} > 0 THEN\n      {total} END" for total in sums]

    bounded = {at: _bounded(sql, factor) for at, factor in enumerate(factors.tolist())}
    return query.then(bounded)._replace(costs=costs)


def of_mixed(query: Query, parts: MixedParts) -> Query:
    """Numbers come first, and the sum is scaled up from the columns that a row has to all."""
    sql, (p, factors, *_), kinds = query.sql, parts.distance, parts.is_categorical
    category_terms = parts.predictor.category_terms()

    def cost(values: list[str], cluster: int) -> str:
        terms = {
            value: _term(sql, p, value, center, factor)
            for value, center, factor in zip(
                itertools.compress(values, ~kinds),
                parts.centers.numbers[cluster],
                factors,
                strict=True,
            )
            if not np.isnan(center)
        }
        named, codes = itertools.compress(values, kinds), parts.centers.codes[cluster]
        for value, code, known, own in zip(
            named, codes, parts.categories, category_terms, strict=True
        ):
            if code != MISSING:
                cases = map("WHEN {} THEN {}".format, known, map(sql.number, own[:, cluster]))
                terms[value] = f"CASE {value} {' '.join(cases)} ELSE 0 END"
        total = "\n      + ".join(terms.values())
        return f"({total})\n      * ({sql.number(len(terms))} / NULLIF({_seen(terms)}, 0))"

    def costs(values: list[str]) -> list[str]:
        return [cost(values, cluster) for cluster in range(len(parts.centers.codes))]

    stages = [
        *(_bounded(sql, factor) for factor in factors),
        *(_among(sql, own) for own in parts.categories),
    ]
    positions = np.argsort(kinds, kind="stable").tolist()
    return query.then(dict(zip(positions, stages, strict=True)))._replace(costs=costs)


def _bounded(sql: Sql, factor: float) -> Stage:
    least, most = (sql.number(min(bound / (factor or 1), 1e300)) for bound in (_TINY, _HUGE))
    return lambda value: (
        f"CASE WHEN ABS({value}) < {least} THEN 0 WHEN ABS({value}) > {most} "
        f"THEN SIGN({value}) * {most} ELSE {value} END"
    )


def _among(sql: Sql, codes: Iterable[int]) -> Stage:
    """The estimator lacks a category that only rows outside the fit had."""
    return lambda code: f"CASE WHEN {sql.among(code, list(map(str, codes)))} THEN {code} END"


def _term(sql: Sql, p: float, value: str, center: float, factor: float) -> str:
    center = center if abs(center * factor) >= _TINY else 0
    difference = f"({value} - {sql.number(center)}) * {sql.number(factor)}"
    return f"COALESCE({f'ABS({difference})' if p == 1 else f'({difference}) * ({difference})'}, 0)"


def _seen(values: Iterable[str]) -> str:
    return " + ".join(f"CAST({value} IS NOT NULL AS INTEGER)" for value in values)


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
