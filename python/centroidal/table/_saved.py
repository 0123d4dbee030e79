"""A table model's parts, and the plain data in which they are saved."""

import dataclasses
from typing import Any, NamedTuple

from centroidal._base.clusterer import BaseClusterer
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.categories import Categories
from centroidal.table._columns.totals import Totals
from centroidal.table._derive.dates import Dates
from centroidal.table._derive.derivation import Derivation
from centroidal.table._derive.per import Measure, Per
from centroidal.table._derive.query import Select
from centroidal.table._derive.source import Source
from centroidal.table._segment.drift import Distribution
from centroidal.table._segment.profile import Profile, Trait
from centroidal.table._segment.rules import Condition, Rule
from centroidal.table._steps.clusters import Clusters, clusters_of
from centroidal.table._steps.columns import Columns
from centroidal.table._steps.places import Places
from centroidal.table._steps.scales import Clipping, Logarithms, Selection
from centroidal.table._steps.step import Step
from centroidal.table._steps.unusual import Circle, Fences
from centroidal.table._steps.vectors import Vectors

_PARTS = (
    Amounts,
    Categories,
    Dates,
    Columns,
    Vectors,
    Places,
    Logarithms,
    Fences,
    Circle,
    Clipping,
    Selection,
)
_KINDS: dict[str, Any] = {part.kind: part for part in _PARTS}


class Fitted(NamedTuple):
    """A model's steps, in order. `predict`, its path for one row, and SQL all walk them."""

    reader: Columns | Vectors
    checks: list[Step]
    """Those after which the values are still in the table's own units."""
    scales: list[Step]
    clusters: Clusters


class Description(NamedTuple):
    profiles: list[Profile]
    stability: list[float] | None
    rules: list[Rule] | None
    distributions: list[Distribution]
    names: list[str | None]
    options: dict[str, Any]
    """Those of the fit that a later one takes over."""


def as_data(value: Any) -> Any:
    """With named tuples and dataclasses as dicts."""
    if isinstance(value, list):
        return list(map(as_data, value))
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        value = ({"kind": value.kind} if hasattr(value, "kind") else {}) | fields
    value = value._asdict() if hasattr(value, "_asdict") else value
    return {name: as_data(own) for name, own in value.items()} if isinstance(value, dict) else value


def document_of(derivation: Derivation, fitted: Fitted, description: Description) -> dict[str, Any]:
    """Without the estimator."""
    reader, checks, scales, clusters = fitted
    last = {"kind": "clusters", "numbering": clusters.numbering, "medians": clusters.medians}
    return {
        "kind": "table",
        "derivation": as_data(derivation),
        "steps": [*as_data([reader, *checks, *scales]), last],
        **as_data(description),
    }


def parts_of(
    document: dict[str, Any], estimator: BaseClusterer
) -> tuple[Derivation, Fitted, Description]:
    first, *middle, last = document["steps"]
    first = first | {"demands": {role: _built(own) for role, own in first["demands"].items()}}
    if first["kind"] == Columns.kind:
        first |= {
            "columns": list(map(_built, first["columns"])),
            "totals": Totals(**first["totals"]),
        }
    checks = [_built(step) for step in middle if step["kind"] == Places.kind]
    scales = list(map(_built, middle[len(checks) :]))
    profiles = [
        Profile(cluster, profile["size"], [Trait(**trait) for trait in profile["traits"]])
        for cluster, profile in enumerate(document["profiles"])
    ]
    rules = document["rules"] and [
        Rule(**rule | {"conditions": [Condition(**own) for own in rule["conditions"]]})
        for rule in document["rules"]
    ]
    distributions = [Distribution(**own) for own in document["distributions"]]
    return (
        _derivation(**document["derivation"]),
        Fitted(
            _built(first),
            checks,
            scales,
            clusters_of(estimator, last["numbering"], last["medians"]),
        ),
        Description(
            profiles,
            document["stability"],
            rules,
            distributions,
            document["names"],
            document["options"],
        ),
    )


def _derivation(query: Any, per: Any) -> Derivation:
    def source(data: dict[str, Any]) -> Source:
        amounts, dates = (list(map(_built, data[own])) for own in ("amounts", "dates"))
        return Source(amounts, dates, data["texts"], data["encoding"])

    if query is not None:
        query = Select(query["text"], {name: source(own) for name, own in query["sources"].items()})
    if per is not None:
        measures = [Measure(**own) for own in per["measures"]]
        per = Per(source(per["source"]), measures, per["clock"], per["today"], per["ignored"])
    return Derivation(query, per)


def _built(data: dict[str, Any]) -> Any:
    return _KINDS[data["kind"]](**{name: own for name, own in data.items() if name != "kind"})
