"""The outcome of ``choose_k``, and how it reads."""

from __future__ import annotations

import html
import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from centroidal._input.arrays import Floats
from centroidal._persist.pickles import PublicPickle, alias

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

    from centroidal._base.clusterer import BaseClusterer


@dataclass(frozen=True, repr=False, eq=False)
class KSweep(PublicPickle):
    """The result of ``choose_k``: the scores for each number of clusters, and the best number.

    Printing it shows a table.

    Attributes
    ----------
    ks : array of int
        The numbers of clusters tried, in ascending order. The next six arrays have an entry for
        each, which is NaN where the score is undefined.
    inertia : array
        The estimator's objective. It can rise with k only if cluster sizes are limited. With
        categorical columns, whose inertias are not comparable across k, it is measured on the
        scaled numbers and one-hot columns.
    log_inertia : array
        The base-2 logarithm of the inertia, used to find the elbow. It is correct even if the
        inertia overflows or underflows. For ``MahalanobisKMeans`` it is the logarithm of a variance
        that gives the same likelihood.
    silhouette, silhouette_error : array
        The mean silhouette and its standard error, which is 0 unless the rows were sampled.
    calinski_harabasz, davies_bouldin : array
        The Calinski-Harabasz score (higher is better) and Davies-Bouldin score (lower is better).
    elbow_k, silhouette_k, calinski_harabasz_k : int
        The k that each criterion picks.
    best_k : int
        The chosen k. If ``by_vote`` is true, it is the median of those three picks.
    by_vote : bool
        False if ``cluster_table`` chose by ``separate_k`` or ``macro_silhouette`` instead.
    separate_k : int or None
        Set by ``cluster_table``: the number of separate groups that make up the table, if any.
    macro_silhouette : array or None
        Set by ``cluster_table``: for each k, the mean of the clusters' mean silhouettes, in which a
        small cluster counts as much as a large one.
    has_structure : bool
        Whether the density of rows dips between some pair of clusters, at any of the three picks.
        If not, the clusters may be arbitrary pieces of a single group.
    sample_size : int or None
        The approximate number of rows sampled for the silhouette, or None if all were used.
    model : estimator
        The model fitted with ``best_k`` clusters.
    """

    ks: NDArray[np.int_]
    inertia: Floats
    log_inertia: Floats
    silhouette: Floats
    silhouette_error: Floats
    calinski_harabasz: Floats
    davies_bouldin: Floats
    elbow_k: int
    silhouette_k: int
    calinski_harabasz_k: int
    best_k: int
    by_vote: bool
    has_structure: bool
    sample_size: int | None
    model: BaseClusterer
    separate_k: int | None = None
    macro_silhouette: Floats | None = None

    @property
    def at_edge(self) -> bool:
        """Whether ``best_k`` is at an end of ``ks``, so a wider range might find a better k."""
        return bool(self.best_k == self.ks[-1] or self.best_k == self.ks[0] > 2)

    @property
    def objective_name(self) -> str:
        """The name of the quantity in ``inertia``, for tables and plots."""
        # Version 0.1 scored categories by a likelihood, and took its elbow.
        is_inertia = self.by_vote or self.separate_k or self.macro_silhouette is not None
        return "inertia" if is_inertia else "penalised misfit"

    @property
    def reason(self) -> str:
        """Why ``best_k`` is the pick, in words."""
        if self.by_vote:
            return "the median of the three picks"
        if self.separate_k:
            return "the most clusters that all stand apart"
        if self.macro_silhouette is None:
            return "the elbow"
        return (
            "the finest with stable clusters and nearly the best silhouette, or else the coarsest"
        )

    def plot(self, ax: Sequence[Axes] | None = None) -> NDArray[Any]:
        """Plot the elbow curve and the silhouette against k, and return the two Axes."""
        # matplotlib is optional, so the plot is looked up only now.
        axes: NDArray[Any] = importlib.import_module("centroidal.plot").sweep(self, ax=ax)
        return axes

    def __repr__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in table)
        return "\n".join([*lines, "", *self._remarks()])

    def _repr_html_(self) -> str:
        def cells(tag: str, row: list[str]) -> str:
            *numbers, picks = map(html.escape, row)
            text = "".join(f'<{tag} style="text-align:right">{cell}</{tag}>' for cell in numbers)
            return f'{text}<{tag} style="text-align:left">{picks}</{tag}>'

        header, *rows = self._table()
        weights = np.where(self.ks == self.best_k, "bold", "normal")
        body = "".join(
            f'<tr style="font-weight:{weight}">{cells("td", row)}</tr>'
            for weight, row in zip(weights, rows, strict=True)
        )
        remarks = "<br>".join(map(html.escape, self._remarks()))
        head = f"<thead><tr>{cells('th', header)}</tr></thead>"
        return f"<table>{head}<tbody>{body}</tbody></table><p>{remarks}</p>"

    def _table(self) -> list[list[str]]:
        picks = {
            "elbow": self.elbow_k,
            "silhouette": self.silhouette_k,
            "Calinski-Harabasz": self.calinski_harabasz_k,
        }
        columns = {
            "k": [str(k) for k in self.ks],
            self.objective_name: _cells(self.inertia),
            "silhouette": _cells(self.silhouette, ".4f"),
            "std. error": _cells(self.silhouette_error, ".4f"),
            "Calinski-Harabasz": _cells(self.calinski_harabasz),
            "Davies-Bouldin": _cells(self.davies_bouldin, ".4f"),
            "picked by": [", ".join(by for by in picks if picks[by] == k) for k in self.ks],
        }
        if self.sample_size is None:
            del columns["std. error"]
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]

    def _remarks(self) -> list[str]:
        remarks = [f"Best k: {self.best_k}, {self.reason}."]
        if not self.has_structure:
            remarks.append(
                "No clear clusters: nothing shows that rows thin out between these groups. Either "
                "there are too few rows to tell, or any k only cuts one cloud into pieces."
            )
        if self.at_edge:
            remarks.append("The pick lies at the edge of the range; try a wider one.")
        elif self.by_vote and self.ks[-1] in (
            self.elbow_k,
            self.silhouette_k,
            self.calinski_harabasz_k,
        ):
            remarks.append("One criterion picks the largest k; a wider range may change the pick.")
        if self.sample_size is not None:
            remarks.append(
                f"Silhouettes are from a sample of about {self.sample_size:,} of the "
                f"{len(self.model.labels_):,} rows."
            )
        return remarks


def _cells(values: Floats, style: str | None = None) -> list[str]:
    """Without a style, the whole column gets the decimals that its smallest value needs."""
    if style is None:
        sizes = values[np.isfinite(values) & (values > 0)]
        smallest, largest = (sizes.min(), sizes.max()) if len(sizes) else (1.0, 1.0)
        decimals = max(0, 3 - int(np.floor(np.log10(smallest))))
        style = f",.{decimals}f" if decimals <= 7 and largest < 1e10 else ".4e"
    return ["-" if np.isnan(value) else format(value, style) for value in values]


alias("centroidal._sweep", KSweep=KSweep)
