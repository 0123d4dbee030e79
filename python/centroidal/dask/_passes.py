"""What workers compute from their chunks. Nothing that they send back grows with the rows."""

import functools
from typing import NamedTuple

import numpy as np

from centroidal import _native
from centroidal._input.arrays import Floats
from centroidal.dask._chunks import Chunk, Chunks

# Sums of squares then fit in float64, and differences 1e270 times smaller still have a square.
_TOP_EXPONENT = 400


class Tally(NamedTuple):
    weights: Floats
    means: Floats
    scatter: float
    """The weighted squared distances to the means; `inertia` has those to the centres."""
    inertia: float
    fingerprint: int


class Draw(NamedTuple):
    keys: Floats
    rows: Floats


class Passes(NamedTuple):
    chunks: Chunks
    factors: Floats
    threads: int
    exponent: int
    """A weighted sum of costs is two to this power times as much in the user's units."""

    @classmethod
    def spanning(
        cls, chunks: Chunks, extents: Floats, factors: Floats | None, threads: int
    ) -> "Passes":
        """In a unit that puts the largest value high in float64's range, as the core does."""
        factors = np.ones(chunks.columns) if factors is None else factors
        exponents = np.frexp(factors)[1] + np.maximum(np.frexp(extents)[1], _TOP_EXPONENT - 1000)
        shift = _TOP_EXPONENT - int(exponents[factors > 0].max())
        return cls(chunks, np.ldexp(factors, shift), threads, chunks.weight_exponent - 2 * shift)

    def in_user_units(self, cost: float) -> tuple[float, float]:
        """Its binary logarithm, which is always in range, and itself."""
        with np.errstate(all="ignore"):
            return float(np.log2(cost)) + self.exponent, float(np.ldexp(cost, self.exponent))

    def tally(self, centers: Floats) -> Tally:
        """The rows' sums by nearest centre."""
        merge = functools.partial(_merged_tallies, self.factors)
        found: Tally = self.chunks.fold(_tally, merge, centers, self.factors, self.threads)
        return found

    def draw(self, centers: Floats, count: int, seed: list[int] | None) -> Floats:
        """Up to `count` rows that are not among `centers`.

        They are drawn in proportion to their weighted squared distance from those, or to their
        weight if there are none. Without a seed, they are the farthest.
        """
        merge = functools.partial(_merged_draws, count)
        found: Draw = self.chunks.fold(
            _draw, merge, centers, self.factors, self.threads, count, seed
        )
        return found.rows


def _predictor(centers: Floats, factors: Floats, threads: int) -> _native.Predictor:
    return _native.Predictor(centers, "euclidean", 2, factors, threads)


def _tally(chunk: Chunk, centers: Floats, factors: Floats, threads: int) -> Tally:
    return Tally(*_predictor(centers, factors, threads).tally(chunk.matrix, chunk.weights))


def _merged_tallies(factors: Floats, one: Tally, other: Tally) -> Tally:
    """Means merge by their difference, so an offset in the data costs no precision."""
    weights, gaps = one.weights + other.weights, other.means - one.means
    shares = other.weights / np.where(weights > 0, weights, 1)
    means = np.where(one.weights[:, None] > 0, one.means + shares[:, None] * gaps, other.means)
    between = float((one.weights * shares) @ ((gaps * factors) ** 2).sum(axis=1))
    scatter, inertia = one.scatter + other.scatter + between, one.inertia + other.inertia
    return Tally(weights, means, scatter, inertia, hash((one.fingerprint, other.fingerprint)))


def _draw(
    chunk: Chunk, centers: Floats, factors: Floats, threads: int, count: int, seed: list[int] | None
) -> Draw:
    """The rows whose exponential clocks ring first, which needs no total of the masses."""
    number, matrix, weights = chunk
    masses = np.ones(len(matrix))
    if len(centers):
        masses = _predictor(centers, factors, threads).nearest_costs(matrix, weights)
    if seed is not None and weights is not None:
        masses *= weights
    live = np.flatnonzero(masses > 0)
    if seed is None:
        keys = -masses[live]
    else:
        clocks = np.random.default_rng([*seed, number]).standard_exponential(len(live))
        keys = np.log(clocks) - np.log(masses[live])
    # All that tie with the last are kept, so that the first of them wins.
    is_kept = keys <= np.partition(keys, count)[count] if len(keys) > count else slice(None)
    order = np.argsort(keys[is_kept], kind="stable")[:count]
    return Draw(keys[is_kept][order], matrix[live[is_kept][order]].astype(np.float64))


def _merged_draws(count: int, one: Draw, other: Draw) -> Draw:
    keys, rows = map(np.concatenate, zip(one, other, strict=True))
    order = np.argsort(keys, kind="stable")[:count]
    return Draw(keys[order], rows[order])
