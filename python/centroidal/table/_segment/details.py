"""What else is known of each row, and the profiles as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table._segment.profile import Profile, Trait
from centroidal.table._segment.rules import Rule
from centroidal.table._steps.clusters import Clusters
from centroidal.table._steps.step import Rows


def of_rows(clusters: Clusters, seen: Rows, labels: NDArray[np.int32]) -> pl.DataFrame:
    """For those that have a cluster."""
    matrix = clusters.completed(seen.of(is_labelled := labels >= 0))
    is_unusual = seen.find_unusual() if seen.find_unusual else np.zeros(len(labels), bool)
    columns = clusters.details(matrix, labels[is_labelled]) | {"unusual": is_unusual[is_labelled]}
    return pl.DataFrame(columns | clusters.memberships(matrix))


def of_clusters(
    profiles: Sequence[Profile], stability: Sequence[float] | None, rules: Sequence[Rule] | None
) -> list[list[Any]]:
    """A header, and a row for each cluster and column."""
    titles = ["cluster", "rows", "stability", "rule", "rule's recall", "rule's precision"]
    titles += ["column", "unit", "median", "lower quartile", "upper quartile", "mean"]
    table: list[list[Any]] = [[*titles, "category", "share", "all rows", "difference"]]
    for cluster, size, traits in profiles:
        rule = rules[cluster] if rules else None
        head = [cluster, size, stability[cluster] if stability else None]
        head += [rule.text, rule.recall, rule.precision] if rule else [None] * 3  # type: ignore[list-item]
        for trait in traits:
            if trait.category is None:
                overall = trait.overall if trait.median is None else trait.overall_median
                cells = [trait.median, trait.low, trait.high, trait.value, None, None, overall]
            else:
                cells = [None, None, None, None, trait.category, trait.value, trait.overall]  # type: ignore[list-item]
            table.append([*head, trait.column, trait.unit, *cells, trait.difference])
        table += [] if traits else [head]
    return table


def by_column(profiles: Sequence[Profile], order: Sequence[str]) -> list[list[Trait]]:
    """For each of these columns, its trait in each cluster. Categories need to say something."""
    found = [{trait.column: trait for trait in profile.traits} for profile in profiles]
    lines = [[own[column] for own in found] for column in order]
    return [
        line for line in lines if any(own.category is None or own.says_something for own in line)
    ]
