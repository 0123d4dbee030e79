"""Limits on the sizes or loads of a table's clusters."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from centroidal import _internals
from centroidal._balanced import BalancedKMeans
from centroidal._common import parameters
from centroidal._input.arrays import Floats
from centroidal.table._messages import TableError, counted, listed_rows, rounded
from centroidal.table._steps.step import Rows


class TableLimits(NamedTuple):
    """The options of `cluster_table`, which hold for every cluster alike."""

    size_min: int | None
    size_max: int | None
    equal_sizes: bool
    load_max: float | None

    @classmethod
    def asked(
        cls, size_min: object, size_max: object, equal_sizes: bool, load: object, load_max: object
    ) -> "TableLimits | None":
        if (load is None) != (load_max is None):
            raise TableError(
                "`load` names the column of demands and `load_max` a cluster's capacity; pass both"
            )
        if equal_sizes and (size_min, size_max) != (None, None):
            raise TableError(
                "`equal_sizes` leaves no choice for `size_min` or `size_max`; pass one"
            )
        limits = cls(
            None if size_min is None else parameters.count("size_min", size_min, least=0),
            None if size_max is None else parameters.count("size_max", size_max),
            bool(equal_sizes),
            None if load_max is None else parameters.number("load_max", load_max, "a number > 0"),
        )
        if limits.load_max is not None and not limits.load_max > 0:
            raise TableError(f"`load_max` is {limits.load_max:g}; pass a number above 0")
        if limits.size_max and (limits.size_min or 0) > limits.size_max:
            raise TableError("`size_min` is above `size_max`; lower the one or raise the other")
        return None if limits == (None, None, False, None) else limits

    def checked_ks(self, rows: int, loads: Floats | None) -> range:
        """The numbers of clusters that the limits allow, of which there must be one."""
        estimator = BalancedKMeans().set_params(**self.parameters(rows, None))
        if possible := _internals.possible_ks(estimator, rows, loads):
            return possible
        least, fewest = self.size_min or 1, possible.start
        if least > rows:
            raise TableError(
                f"`size_min` is {least:,}, but only {counted(rows, 'row')} can be used; lower it"
            )
        option = "size_max" if self.size_max and (fewest - 1) * self.size_max < rows else "load_max"
        raise TableError(
            f"no number of clusters suits these {rows:,} rows: `{option}` needs at least "
            f"{fewest:,} clusters, and `size_min` allows at most {rows // least:,}; raise "
            f"`{option}`, or lower `size_min` to {rows // fewest:,}"
        )

    def check_k(self, k: int, rows: int, loads: Floats | None) -> None:
        if k in (possible := self.checked_ks(rows, loads)):
            return
        clusters = counted(k, "cluster")
        if k > possible[-1]:
            raise TableError(
                f"`size_min` needs {k * (self.size_min or 1):,} rows for {clusters}, but there are "
                f"only {rows:,}; lower it to {rows // k:,}, or pass an `n_clusters` of at most "
                f"{possible[-1]:,}"
            )
        more = f"or pass an `n_clusters` of at least {possible.start:,}"
        if self.size_max and k * self.size_max < rows:
            raise TableError(
                f"`size_max` leaves room for {counted(k * self.size_max, 'row')} in {clusters}, "
                f"but there are {rows:,}; raise it to {-(-rows // k):,}, {more}"
            )
        raise TableError(
            f"the loads do not fit into {clusters}: {self._fill(loads)}; raise `load_max`, {more}"
        )

    def outside_range(self, possible: range, rows: int) -> TableError:
        span = f"{possible.start:,} to " * (len(possible) > 1) + counted(possible[-1], "cluster")
        return TableError(
            f"the limits allow only {span} of these {rows:,} rows, which `k_range` does not "
            "include; change it, or leave it out"
        )

    def unpacked(self, ks: Sequence[int], loads: Floats | None) -> TableError:
        span = f"{ks[0]:,} to " * (len(ks) > 1) + counted(ks[-1], "cluster")
        remedy = "loosen the limits on sizes" if self.size_min else "allow more clusters"
        return TableError(
            f"no way was found to pack the loads into {span} without splitting a row: "
            f"{self._fill(loads)}; raise `load_max`, or {remedy}"
        )

    def _fill(self, loads: Floats | None) -> str:
        assert loads is not None
        return (
            f"they add up to {rounded(loads.sum())}, the largest is {rounded(loads.max())}, and a "
            f"cluster holds {self.load_max:,.10g}"
        )

    def check_loads(self, rows: Rows) -> None:
        """The estimator would not know the row's number in the file."""
        loads = rows.loads
        if loads is not None and self.load_max and (is_heavy := loads > self.load_max).any():
            raise TableError(
                f"the `load` in {listed_rows(rows.numbers[is_heavy])} is above `load_max`, "
                f"{self.load_max:,.10g}; raise that to {loads[is_heavy].max():,.10g} or more, or "
                "split such a row"
            )

    def of_sample(self, share: float, loads: Floats | None, drawn: Floats | None) -> "TableLimits":
        """For this share of the rows, whose loads are `drawn`."""
        if share == 1:
            return self
        capacity = self.load_max
        if capacity is not None and loads is not None and drawn is not None and loads.any():
            capacity = capacity * drawn.sum() / loads.sum() + drawn.max()
        least = self.size_min and math.floor(self.size_min * share)
        most = self.size_max and math.ceil(self.size_max * share)
        return TableLimits(least, most, self.equal_sizes, capacity)

    def parameters(self, rows: int, k: int | None) -> dict[str, float | None]:
        """Beside loads, the estimator has to be told of equal sizes, and that takes k."""
        least, most = self.size_min, self.size_max
        if self.equal_sizes and self.load_max is not None and k is not None:
            least, most = rows // k, -(-rows // k)
        return {"size_min": least, "size_max": most, "load_max": self.load_max}

    def describe(self, sizes: list[int], loads: list[float] | None, estimator: Any) -> list[str]:
        least, most = (None if own is None else f"{own:,}" for own in self[:2])
        lines = []
        if self.equal_sizes or least or most:
            asked = [f"at least {least}"] * bool(least) + [f"at most {most}"] * bool(most)
            span = f"{min(sizes):,} to " * (min(sizes) < max(sizes))
            lines.append(
                f"Sizes are kept {' and '.join(asked) or 'equal'}: the clusters have "
                f"{span}{counted(max(sizes), 'row')}."
            )
        if loads is not None:
            lines.append(
                f"Loads are kept at most {self.load_max:,.10g}: the clusters have "
                f"{_span(rounded(min(loads)), rounded(max(loads)))}. Splitting rows between "
                f"clusters would lower the inertia by at most {1 - 1 / (1 + estimator.gap_):.2%}."
            )
        return lines


def _span(least: str, most: str) -> str:
    return most if least == most else f"{least} to {most}"
