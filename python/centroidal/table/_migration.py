"""Table models of formats 1 and 2, as documents of the present format.

They did not keep every guess of their fit, so the others are made here from the fitted values.
"""

from typing import Any

import numpy as np

from centroidal._persist.pickles import Fields, alias
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.missing_codes import far_codes
from centroidal.table._columns.notation import SMALL, are_fractions, fraction_limit
from centroidal.table._columns.totals import Totals
from centroidal.table._read.numbers import is_currency
from centroidal.table._saved import as_data
from centroidal.table._segment.profile import Profile, Trait

# Format 1 has no ranges. A column is taken to reach this many deviations from its mean.
_DEVIATIONS = 4


def migrated(old: dict[str, Any]) -> dict[str, Any]:
    if "steps" in old:
        return old
    count, state = len(old["columns"]), old["estimator"]["state"]
    scales = old.get("scales") or {
        "log_units": np.zeros(count),
        "used": np.arange(count),
        "fences": None,
    }
    demands = {role: as_data(Amounts(old[role])) for role in ("weight", "load") if old.get(role)}
    first: dict[str, Any] = {"ignored": old["ignored"], "demands": demands}
    distributions, has_places = old.get("distributions") or [], state.get("metric") == "haversine"
    steps: list[dict[str, Any]]
    if "vectors" in old:
        steps = [first | {"kind": "vectors", "name": old["vectors"], "length": state["n_features"]}]
    else:
        columns = [
            _amounts(column, distributions[at]["marks"] if distributions else None, old["profiles"])
            if column["keys"] is None
            else _categories(column)
            for at, column in enumerate(old["columns"])
        ]
        first |= {"kind": "columns", "columns": columns, "needed": scales["used"].tolist()}
        steps = [first | {"totals": as_data(Totals()), "encoding": old["encoding"], "titles": {}}]
        steps += [{"kind": "places", "names": [own["name"] for own in columns]}] * has_places
        if scales["log_units"].any():
            steps.append({"kind": "logarithms", "units": scales["log_units"]})
        if scales["fences"]:
            steps.append({"kind": "circle" if has_places else "fences", **scales["fences"]})
        steps += [{"kind": "selection", "used": scales["used"]}] * (len(scales["used"]) < count)
    is_in_order = np.array_equal(old["numbering"], np.arange(len(old["profiles"])))
    numbering = None if is_in_order else old["numbering"]
    steps.append({"kind": "clusters", "numbering": numbering, "medians": scales.get("medians")})
    kept = {name: old.get(name) for name in ("kind", "estimator", "profiles", "stability", "rules")}
    kept |= {"names": [None] * len(old["profiles"]), "options": {}}
    kept |= {"derivation": {"query": None, "per": None}}
    return kept | {"steps": steps, "distributions": distributions}


def of_first_pickle(attributes: dict[str, Any]) -> dict[str, Any]:
    """Version 0.1 pickled the attributes as they were. This is their document, in format 1."""
    rest = dict(attributes)
    columns, ignored, encoding = rest.pop("_schema")
    fields = "name", "unit", "size", "is_grouped", "keys", "labels"
    document = {name: as_data(rest.pop(name)) for name in ("numbering", "profiles")}
    document |= {"kind": "table", "estimator": rest.pop("estimator"), "attributes": rest}
    columns = [dict(zip(fields, column, strict=True)) for column in columns]
    return document | {"columns": columns, "ignored": ignored, "encoding": encoding}


def _categories(column: dict[str, Any]) -> dict[str, Any]:
    spellings = column.get("spellings") or [[] for _ in column["keys"]]
    return {"kind": "categories", "spellings": spellings} | {
        own: column[own] for own in ("name", "keys", "labels")
    }


def _amounts(column: dict[str, Any], marks: Any, profiles: list[dict[str, Any]]) -> dict[str, Any]:
    """`marks` are the fitted quantiles, which are values of the table."""
    name, unit, size = column["name"], column["unit"], float(column["size"])
    if marks is None:
        trait = {own["column"]: own for own in profiles[0]["traits"]}[name]
        middle, reach = float(trait["overall"]), _DEVIATIONS * float(trait["spread"])
        marks = [middle - reach, middle + reach]
    values = list(map(float, marks))
    least, largest, is_flag = values[0], values[-1], set(values) == {0, 1}
    reach, codes = max(-least, largest), column.get("missing_codes", [])
    # Either mark may have been decimal, but large sums of money have no third decimal.
    is_decimal = column["is_grouped"] is False and not (reach >= SMALL and is_currency(unit))
    return as_data(  # type: ignore[no-any-return]
        Amounts(
            name,
            unit,
            thousands=".," if column["is_grouped"] else "" if is_decimal else ",",
            fraction_limit=fraction_limit(np.nan_to_num(values)) if unit == "%" else 0.0,
            holds_fractions=not unit and not is_flag and are_fractions(reach, size),
            is_flag=is_flag,
            missing_codes=[
                *(codes or ()),
                *(() if codes == [] else far_codes(least, largest, size)),
            ],
            least=least,
            largest=largest,
        )
    )


alias("centroidal.table._schema", Column=Fields, Schema=Fields)
alias("centroidal.table._profile", Profile=Profile, Trait=Trait)
