"""Rows and centres on a plane."""

from typing import Any, NamedTuple

import numpy as np

from centroidal._input.arrays import Floats
from centroidal._input.names import Names

_DIRECTIONS = 8
_ITERATIONS = 6


class Plane(NamedTuple):
    rows: Floats
    labels: tuple[str, str]
    origin: Floats
    axes: Floats
    """A point lies at ``(point - origin) @ axes``."""


def project(rows: Any, weights: Floats, names: Names, factors: Floats | None) -> Plane:
    """One or two columns as they are; more by their principal components, after scaling.

    `rows` is dense or sparse. Each stands for as many of all the rows as its weight says.
    """
    columns, dense = rows.shape[1], isinstance(rows, np.ndarray)
    if columns <= 2:
        labels = [f"column {at}" if names is None else str(names[at]) for at in range(columns)]
        first, second = [*labels, "random height"][:2]
        placed = rows @ np.eye(columns, 2)
        if columns == 1:
            placed[:, 1] = np.random.default_rng(0).uniform(-1, 1, len(placed))
        return Plane(placed, (first, second), np.zeros(columns), np.eye(columns, 2))

    # Sparse rows cannot be centred, so every product takes their mean off instead.
    anchor = rows[0] if dense else np.zeros(columns)
    rows = rows - anchor if dense else rows
    shares = weights / weights.sum()
    mean = shares @ rows
    factors = np.ones(columns) if factors is None else factors
    scaled = rows * factors if dense else rows.multiply(factors).tocsr()
    # In units of the largest value, no square overflows or underflows.
    unit = float(abs(scaled).max()) or 1.0
    scaled, middle = scaled / unit, mean * factors / unit

    basis = np.random.default_rng(0).normal(size=(columns, _DIRECTIONS))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(scaled.T @ (shares[:, None] * (scaled @ basis - middle @ basis))).Q
    along = scaled @ basis - middle @ basis
    variances, turns = np.linalg.eigh(along.T @ (shares[:, None] * along))
    directions = basis @ turns[:, :-3:-1]
    # The sign is arbitrary, so it is fixed: the heaviest column counts positively.
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])

    squares = scaled**2 if dense else scaled.power(2)
    total = (shares @ squares).sum() - middle @ middle
    first, second = (
        f"component {number} ({max(variance, 0) / total if total > 0 else 0:.0%} of the variance)"
        for number, variance in enumerate(variances[:-3:-1], 1)
    )
    axes = factors[:, None] * directions
    return Plane(rows @ axes - mean @ axes, (first, second), anchor + mean, axes)
