"""Choosing the number of clusters."""

from __future__ import annotations

import copy
import functools
import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from centroidal._base.clusterer import BaseClusterer, check_estimator
from centroidal._base.sweeper import Sweeper
from centroidal._common import parameters
from centroidal._common.brief import brief
from centroidal._common.errors import ConvergenceWarning, compatible
from centroidal._common.parameters import Seed
from centroidal._common.progress import ProgressLine, Watcher
from centroidal._kmeans import KMeans
from centroidal._many import fit_all, side_by_side
from centroidal._selection.scores import sample_of
from centroidal._selection.sweep import KSweep

AS_GOOD = 0.9
"""A k is about as good as the best if it has this share of its silhouette."""
_SWEEP_EFFORT = 1 / 15
"""Each k gets this share of one silhouette's work, so that a sweep takes about as long as one."""


class Segmenting(NamedTuple):
    """In place of the vote: of the ks with about the best macro silhouette, the largest stable."""

    separate_k: int | None
    """If the data is known to be so many separate groups, that is the pick."""
    least_size: int
    """A k with a smaller cluster is picked only if every k has one."""
    far_groups: int
    """Small groups that lie far out. Any k that only sets them off has a high silhouette."""
    is_stable: Callable[[BaseClusterer], bool] = bool


def choose_k(
    X: Any,
    ks: Iterable[int] = range(2, 11),
    *,
    estimator: BaseClusterer | None = None,
    load: ArrayLike | None = None,
    random_state: Seed = None,
    sample_size: int | Literal["auto"] | None = "auto",
    progress: bool | Literal["auto"] | Watcher = "auto",
) -> KSweep:
    """Fit each number of clusters in ``ks``, and pick one.

    The pick is the median of three: the elbow of the objective, the highest silhouette and the
    highest Calinski-Harabasz score. The result also says whether the data has clusters at all.

    Parameters
    ----------
    X : array or data frame of shape (n_samples, n_features)
    ks : iterable of int, default range(2, 11)
        Each below ``n_samples``. 1 may be among them: it has an objective, but is never the pick.
        Those that the limits of a ``BalancedKMeans`` rule out are left out.
    estimator : an estimator of this library, default ``KMeans()``
        Copies of it are fitted, and judged in its own distance and scaling; with categories, on
        scaled numbers and one-hot columns. It is not changed.
    load : array of shape (n_samples,), optional
        Each row's demand, for a ``BalancedKMeans`` with ``load_max``.
    random_state : int, numpy Generator or RandomState, optional
        Seeds the fits and the sample. By default the estimator's own is used.
    sample_size : int, "auto" or None, default "auto"
        The rows whose silhouettes are taken; see :func:`silhouette_score`. None is all of them.
    progress : bool, "auto" or callable, default "auto"
        Shows each k on standard error; ``"auto"`` begins after two seconds. A function is called
        instead, with a line of text and the share that is done.

    Examples
    --------
    >>> choose_k([[0], [1], [10], [11], [20], [21]], range(2, 5), random_state=0).best_k
    3
    """
    template = _template(estimator, random_state)
    data = template._with_loads(template._prepare(X, None), load)
    return sweep_of(template, data, ks, sample_size, progress)


def sweep_of(
    template: BaseClusterer,
    data: Any,
    ks: Iterable[int],
    sample_size: object,
    progress: bool | Literal["auto"] | Watcher,
    segmenting: Segmenting | None = None,
) -> KSweep:
    """`choose_k` for prepared input and a fixed seed."""
    sweep = _Sweep(template, data, _checked(ks, data.rows), sample_size, segmenting)
    size, ready = side_by_side(template, sweep.data), dict[int, BaseClusterer]()
    with ProgressLine("choose_k", progress) as line:
        for done, k in enumerate(sweep.grid):
            step = f"k={k}, fit {done + 1} of {len(sweep.grid)}"
            watcher = functools.partial(_show_part, line, step, done, len(sweep.grid))
            watcher("", 0)
            if size > 1 and not ready:
                ready = {own: sweep.sweeper.unfitted(own) for own in sweep.grid[done:][: 2 * size]}
                fit_all(list(ready.values()), [sweep.data] * len(ready))
            sweep.add(
                k, ready.pop(k) if ready else sweep.sweeper.fit(k, watcher if progress else None)
            )
        return sweep.result()


def _show_part(line: ProgressLine, step: str, done: int, fits: int, _: str, share: float) -> None:
    line.show(step, (done + share) / fits)


class _Sweep:
    """Fits in ascending order of k, and keeps only the models that may yet be picked."""

    def __init__(
        self,
        template: BaseClusterer,
        data: Any,
        ks: list[int],
        sample_size: object,
        segmenting: Segmenting | None,
    ) -> None:
        self.sweeper: Sweeper[BaseClusterer] = template._sweeper(data, ks[-1])
        ks = self.sweeper.possible(ks)
        self.data, self.ks = self.sweeper.data, ks
        self.asked_size = sample_size
        self.segmenting, self.too_fine = segmenting, set[int]()
        self.sample_size: int | None = None
        # An elbow at either end of the range needs a fit beyond it.
        first_step, last_step = (ks[1] - ks[0], ks[-1] - ks[-2]) if len(ks) > 1 else (1, 1)
        beyond = max(1, ks[0] - first_step), min(data.rows, ks[-1] + last_step)
        self.grid = sorted({*ks, *beyond})
        self.models: dict[int, BaseClusterer] = {}
        self.inertia: dict[int, float] = {}
        self.log_inertia: dict[int, float] = {}
        self.sharpness: dict[int, float] = {}
        self.silhouette: dict[int, float] = {}
        self.silhouette_error: dict[int, float] = {}
        self.macro_silhouette: dict[int, float] = {}
        self.calinski_harabasz: dict[int, float] = {}
        self.davies_bouldin: dict[int, float] = {}
        self.distinct_rows: int | None = None

    def add(self, k: int, model: BaseClusterer) -> None:
        previous = max(self.models, default=None)
        bound = previous if self.sweeper.falls_with_k else None
        if bound is not None and self.sweeper.objective(model)[1] > self.log_inertia[bound]:
            model = self.sweeper.grown(self.models[bound], k) or model
        self.models[k], (self.inertia[k], self.log_inertia[k]) = (
            model,
            self.sweeper.objective(model),
        )
        if bound is not None and self.log_inertia[k] > self.log_inertia[bound]:
            self.inertia[k], self.log_inertia[k] = self.inertia[bound], self.log_inertia[bound]
        if model._occupied < k:
            self.distinct_rows = model._occupied
        elif k in self.ks:
            self._score(model, k)
            least = self.segmenting and self.segmenting.least_size
            if least and np.bincount(model.labels_ + 1)[1:].min() < least:
                self.too_fine.add(k)
        if previous in self.silhouette:
            before = self.grid[self.grid.index(k) - 2]
            self.sharpness[previous] = _sharpness(
                self._fall(before, previous), self._fall(previous, k)
            )
        wanted = {k, *self._candidates(), *self._picks()}
        self.models = {kept: model for kept, model in self.models.items() if kept in wanted}

    def result(self) -> KSweep:
        if self.distinct_rows is not None and self.distinct_rows < self.ks[-1]:
            self._object_to_few_rows(self.distinct_rows)
        if not self.silhouette:
            raise ValueError("every fit put all rows in one cluster; try other parameters")
        elbow_k, silhouette_k, _ = picks = self._picks()
        best_k = self._segments_k() or sorted(picks)[1]
        separate_k = best_k if self.segmenting and self.segmenting.separate_k == best_k else None
        model = self.models[best_k]
        # Too small a k can place a centre in the valley itself, so all three picks are tested.
        has_valley = any(
            pick._space(self.data).has_structure(pick.labels_.view(np.uint32))
            for pick in map(self.models.__getitem__, {*picks, best_k})
        )
        model._warn_of_flaws(stacklevel=5)

        def column(values: Mapping[int, float]) -> np.ndarray:
            return np.array([values.get(k, np.nan) for k in self.ks])

        return KSweep(
            ks=np.array(self.ks),
            inertia=column(self.inertia),
            log_inertia=column(self.log_inertia),
            silhouette=column(self.silhouette),
            silhouette_error=column(self.silhouette_error),
            calinski_harabasz=column(self.calinski_harabasz),
            davies_bouldin=column(self.davies_bouldin),
            elbow_k=elbow_k,
            silhouette_k=silhouette_k,
            calinski_harabasz_k=picks[2],
            best_k=model.n_clusters,
            by_vote=self.segmenting is None,
            has_structure=has_valley or best_k == separate_k,
            sample_size=None
            if self.sample_size is None
            else max(self.sample_size, 2 * model.n_clusters),
            model=model,
            separate_k=separate_k,
            macro_silhouette=column(self.macro_silhouette) if self.segmenting else None,
        )

    def _score(self, model: BaseClusterer, k: int) -> None:
        space, codes = self.sweeper.scored(model)
        if np.ptp(codes[codes.view(np.int32) >= 0]) == 0:
            return
        # A macro silhouette rests on the few rows that small clusters give a sample.
        effort = 1 if self.segmenting else _SWEEP_EFFORT
        sample = sample_of(space, self.asked_size, model.random_state, effort)
        found, self.sample_size = space.silhouette(codes, sample), sample[0] if sample else None
        self.silhouette[k], self.silhouette_error[k] = found["mean"], found["standard_error"]
        if self.segmenting:
            scored = codes.view(np.int32)[found["rows"]] + 1
            counts, sums = np.bincount(scored)[1:], np.bincount(scored, found["values"])[1:]
            self.macro_silhouette[k] = float(np.mean(sums[counts > 0] / counts[counts > 0]))
        self.calinski_harabasz[k], self.davies_bouldin[k] = space.scores(codes)

    def _fall(self, smaller: int, larger: int) -> float:
        """How far the objective's logarithm falls for each added cluster."""
        before, after = self.log_inertia[smaller], self.log_inertia[larger]
        return (before - after) / (larger - smaller) if before > after else 0.0

    def _segments_k(self) -> int | None:
        if self.segmenting is None:
            return None
        (*larger, smallest), is_stable = self._candidates(), self.segmenting.is_stable
        return next((k for k in larger if is_stable(self.models[k])), smallest)

    def _candidates(self) -> list[int]:
        """Those so far, the largest first. A k that was passed over never becomes one later."""
        if self.segmenting is None:
            return []
        # A group whose rows all have a missing value is not scored, but is still a group.
        k, scores = self.segmenting.separate_k or 0, self.macro_silhouette
        if k in self.ks and k in self.models and self.models[k]._occupied == k:
            return [k]
        scores = {k: own for k, own in scores.items() if k not in self.too_fine} or scores
        coarse = [k for k in scores if k <= self.segmenting.far_groups + 1]
        scores = {k: own for k, own in scores.items() if k not in coarse}
        best = max(scores.values(), default=0)
        return [k for k in reversed(scores) if scores[k] >= min(best, AS_GOOD * best)] + coarse[-1:]

    def _picks(self) -> list[int]:
        """The best k so far by each criterion. A tie goes to the smallest."""
        # A perfect fit has an infinite ratio, though the score's convention gives it 1.
        ratios = {
            k: math.inf if self.log_inertia[k] == -math.inf else ratio
            for k, ratio in self.calinski_harabasz.items()
        }
        criteria = self.sharpness, self.silhouette, ratios
        return [max(values, key=values.__getitem__) for values in criteria if values]

    def _object_to_few_rows(self, distinct: int) -> None:
        cause = f"X has only {distinct} distinct row{'s' * (distinct > 1)}"
        if not self.silhouette:
            remedy = f"pass ks up to {distinct}" if distinct > 1 else "pass rows that differ"
            raise ValueError(f"{cause}, too few for any k in ks; {remedy}")
        message = f"{cause}, so ks up to {self.ks[-1]} cannot all be scored; pass ks <= {distinct}"
        warnings.warn(compatible(ConvergenceWarning, message), stacklevel=5)


def _sharpness(fall_before: float, fall_after: float) -> float:
    if fall_after > 0:
        return fall_before / fall_after
    return math.inf if fall_before > 0 else 0.0


def _template(estimator: object, random_state: Seed) -> BaseClusterer:
    """A copy with one fixed seed, so that each k draws the same numbers in any range."""
    estimator = KMeans() if estimator is None else check_estimator(estimator)
    if not (isinstance(estimator.init, str) or callable(estimator.init)):
        raise ValueError(
            "the estimator's init holds centres, which suit one k only; pass the name of a start"
        )
    seed = parameters.seed(estimator.random_state if random_state is None else random_state)
    template = copy.copy(estimator).set_params(random_state=seed)
    # The scores need labels.
    return (
        template.set_params(compute_labels=True)
        if hasattr(template, "compute_labels")
        else template
    )


def _checked(ks: object, rows: int) -> list[int]:
    if isinstance(ks, str) or not isinstance(ks, Iterable) or getattr(ks, "ndim", 1) == 0:
        raise TypeError(
            f"ks={brief(ks)} is not valid; pass the numbers to try, such as range(2, 11)"
        )
    if rows < 3:
        raise ValueError(f"X has {rows} rows, too few to compare clusterings; pass at least 3")
    checked = set()
    for k in ks:
        if (k := parameters.count("a k in ks", k)) >= rows:
            raise ValueError(
                f"ks holds {k}, but the {rows} rows of X allow scores for at most {rows - 1} "
                f"clusters; pass ks=range(2, {rows}) or supply more rows"
            )
        checked.add(k)
    if max(checked, default=1) < 2:
        raise ValueError(f"ks={brief(ks)} has no k of 2 or more; pass some, such as range(2, 11)")
    return sorted(checked)
