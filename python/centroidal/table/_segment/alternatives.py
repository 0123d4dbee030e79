"""The clusterings at other k that are about as good, and how each grows out of the one before."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from centroidal.table._messages import TableError
from centroidal.table._segment.fitting import Segmentation
from centroidal.table._segment.kinds import Table
from centroidal.table._segment.previous import overlaps
from centroidal.table._segment.profile import Profile, profiles
from centroidal.table._segment.rules import Rule
from centroidal.table._segment.verdict import Verdict, judge, other_ks

# A cluster comes from another if that gave it this share of its rows.
_LEAST_SHARE = 0.15


class Described(NamedTuple):
    found: Segmentation
    verdict: Verdict | None
    profiles: list[Profile]
    rules: list[Rule] | None


class Alternative(NamedTuple):
    described: Described
    origins: list[list[tuple[int, float]]]
    """For each cluster, those of the next smaller k that its rows come from, with their shares."""


def described(table: Table) -> Described:
    found, progress = table.segment(), table.request.progress
    verdict = judge(found, progress)
    progress("Describing", 0)
    of_clusters = profiles(table.reader.columns, table.rows.matrix, found, table.longitude)
    rules, notes = table.rules(found, of_clusters)
    return Described(found._replace(notes=found.notes + notes), verdict, of_clusters, rules)


def side_by_side(table: Table, chosen: Described) -> list[Alternative]:
    """Each is what the user gets by asking for its k. There are none without a verdict."""
    each = [chosen]
    for k in other_ks(chosen.found.sweep) if chosen.verdict else ():
        # A k that the sample allowed may have too few distinct rows once it is asked for.
        with contextlib.suppress(TableError):
            request = table.request._replace(k=k, k_range=None)
            each.append(described(replace(table, request=request)))
    each = sorted((own for own in each if own.verdict), key=lambda own: len(own.profiles))
    if len(each) < 2:
        return []
    return [Alternative(each[0], []), *map(Alternative, each[1:], map(_origins, each, each[1:]))]


def _origins(coarse: Described, fine: Described) -> list[list[tuple[int, float]]]:
    shared = overlaps(fine.found.labels, coarse.found.labels, len(fine.profiles))
    shares = shared / shared.sum(axis=1, keepdims=True).clip(1)
    return [
        [(at, own[at]) for at in (-own).argsort(kind="stable") if own[at] >= _LEAST_SHARE]
        for own in shares
    ]
