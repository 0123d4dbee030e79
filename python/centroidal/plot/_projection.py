"""Rows and centres on a plane."""

from typing import NamedTuple

import numpy as np

from centroidal._arrays import Floats
from centroidal._space import Space

_DIRECTIONS = 8
_ITERATIONS = 6


class Plane(NamedTuple):
    rows: Floats
    centers: Floats
    labels: tuple[str, str]


def project(space: Space, rows: Floats, weights: Floats, centers: Floats) -> Plane:
    """One or two columns as they are; more by their principal components, after scaling.

    Each of `rows` stands for as many of all the rows as its weight says.
    """
    columns = rows.shape[1]
    names = [f"column {at}" for at in range(columns)] if space.names is None else space.names
    if columns == 1:
        heights = np.random.default_rng(0).uniform(-1, 1, (len(rows), 1))
        flat = np.pad(centers, ((0, 0), (0, 1)))
        return Plane(np.hstack([rows, heights]), flat, (str(names[0]), "random height"))
    if columns == 2:
        return Plane(rows, centers, (str(names[0]), str(names[1])))

    points = np.vstack([rows, centers])
    factors = 1.0 if space.column_factors is None else space.column_factors
    points = (points - points[0]) * factors
    shares = weights / weights.sum()
    points -= shares @ points[: len(rows)]
    # In units of the largest value, no square overflows or underflows.
    weighted = points[: len(rows)] / (np.abs(points).max() or 1.0) * np.sqrt(shares)[:, None]
    directions = _main_directions(weighted)
    explained = ((weighted @ directions) ** 2).sum(axis=0) / ((weighted**2).sum() or 1.0)
    first, second = (
        f"component {number} ({share:.0%} of the variance)"
        for number, share in enumerate(explained, 1)
    )
    placed = points @ directions
    return Plane(placed[: len(rows)], placed[len(rows) :], (first, second))


def _main_directions(points: Floats) -> Floats:
    """By subspace iteration, whose cost grows only in proportion to the columns."""
    basis = np.random.default_rng(0).normal(size=(points.shape[1], _DIRECTIONS))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(points.T @ (points @ basis)).Q
    along = points @ basis
    directions: Floats = basis @ np.linalg.eigh(along.T @ along).eigenvectors[:, :-3:-1]
    # The sign is arbitrary, so it is fixed: the heaviest column counts positively.
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
    return directions
