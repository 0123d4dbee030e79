"""Choosing the columns to cluster on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from centroidal._input.arrays import Floats
from centroidal.table._columns import identifiers, roles
from centroidal.table._columns.amounts import Amounts
from centroidal.table._columns.categories import Categories
from centroidal.table._columns.cells import Cells, Plain
from centroidal.table._columns.notation import Guess, settle
from centroidal.table._messages import Note, TableError, quoted
from centroidal.table._read.sheet import Sheet, text_column

Column = Amounts | Categories
_SHOWN_TEXTS = 6
# With no more values than these, a column is one of categories.
_LEAST_OWNERS = 20


class Choice(NamedTuple):
    """The keys of the columns that the user named."""

    wanted: set[str]
    excluded: set[str]
    categorical: set[str]
    demands: dict[str, str]
    """Those of the weights and the loads, by role."""
    settled: Mapping[str, str] = {}
    """Those that were left out before the rows were derived, each with the reason."""

    @classmethod
    def of(
        cls,
        sheet: Sheet,
        columns: Iterable[str] | None,
        exclude: Iterable[str] | None,
        categorical: Iterable[str] | None,
        **demands: object,
    ) -> "Choice":
        by_role: dict[str, str] = {}
        for role, name in demands.items():
            if not isinstance(name, str | None):
                raise TableError(
                    f"`{role}` must be the name of a column; add the {role}s to the table"
                )
            if len(keys := sheet.keys_of(role, name)) > 1:
                raise TableError(f"`{role}` names several columns; name one")
            by_role |= {role: keys.pop()} if keys else {}
        named = {"columns": columns, "exclude": exclude, "categorical": categorical}
        wanted, excluded, as_categories = map(sheet.keys_of, named, named.values())
        return cls(wanted, excluded, as_categories, by_role)

    @property
    def reserved(self) -> dict[str, str]:
        """The reason for each column that holds demands."""
        return {key: f"the rows' {role}s" for role, key in self.demands.items()}

    def reason_against(self, key: str) -> str | None:
        """Why the user's options leave a column out, if they do."""
        is_asked = key in self.wanted or key in self.categorical
        if key in self.reserved and not is_asked:
            return self.reserved[key]
        if key in self.settled and not is_asked:
            return self.settled[key]
        if key in self.excluded:
            return "excluded"
        return "not among the columns asked for" if self.wanted and not is_asked else None


class Chosen(NamedTuple):
    columns: dict[str, Column]
    """By key."""
    values: list[Floats]
    ignored: dict[str, str]
    """The names of the others, each with the reason."""


def choose(
    cells: Cells, choice: Choice, missing: Sequence[float] | None, numbers_only: str | None
) -> tuple[Chosen, list[Note]]:
    """`numbers_only` names a method that takes no categories."""
    sheet, chosen, notes = cells.sheet, Chosen({}, [], {}), list[Note]()
    for key, name in sheet.names.items():
        found = _role(cells, key, choice, numbers_only)
        column: Column
        if isinstance(found, str):
            chosen.ignored[name] = found
            continue
        if isinstance(found, Guess):
            column, values, told = settle(cells, key, found, missing)
            if flaw := roles.bareness_of_numbers(values):
                chosen.ignored[name] = flaw
                continue
        else:
            column, guesses = Categories.fit(cells, key)
            values, told, *_ = column.read(cells, key)
            told = [*found.notes, *guesses, *told]
        chosen.columns[key] = column
        chosen.values.append(values)
        notes += told
    if not chosen.columns:
        ignored = list(chosen.ignored.items())
        reasons = "; ".join(f"{quoted([name])}: {why}" for name, why in ignored[:8])
        raise TableError(
            f"{sheet.name} has no column to cluster on ({reasons}); name some as `columns`, or "
            f"name the right {'`delimiter`' if sheet.cells is None else '`sheet`'} or `header_row`"
        )
    pairs = zip(chosen.columns.values(), chosen.values, strict=True)
    amounts = {column.name: values for column, values in pairs if isinstance(column, Amounts)}
    # What was settled earlier has had its advice.
    return chosen, notes + (
        [] if choice.settled else advice(amounts) + _of_repeats(cells, chosen, choice)
    )


def encoding_notes(sheet: Sheet, columns: Iterable[Column]) -> list[Note]:
    """The examples are titles and categories, as other columns' cells must not be shown."""
    if sheet.encoding is None:
        return []
    texts = [*sheet.names.values(), *(label for column in columns for label in column.labels or ())]
    shown = quoted([text for text in dict.fromkeys(texts) if not text.isascii()], _SHOWN_TEXTS)
    read = f"The text was read as {sheet.encoding}" + f", as in {shown}" * bool(shown)
    return [Note(f"{read}. If that looks wrong, name its `encoding`.")]


def _role(
    cells: Cells, key: str, choice: Choice, numbers_only: str | None
) -> Guess | roles.Categorical | str:
    sheet, is_asked = cells.sheet, key in choice.wanted or key in choice.categorical
    found: Guess | roles.Categorical | str
    if reason := choice.reason_against(key):
        return reason
    if key in choice.categorical:
        found = roles.bareness(cells, key) or roles.Categorical()
    elif key in sheet.vectors:
        return "vectors"
    elif not is_asked and key in sheet.index:
        return "the index"
    else:
        found = roles.interpret(cells, key, is_asked)
    if not is_asked and not isinstance(found, str) and _is_margin(sheet, key, found):
        return "it has no title"
    if not (isinstance(found, roles.Categorical) and numbers_only):
        return found
    if is_asked:
        raise TableError(
            f"column {sheet.names[key]!r} is categorical, but {numbers_only} takes only numbers; "
            "leave out either the column or that option"
        )
    return f"categorical, and {numbers_only} takes only numbers"


def _is_margin(sheet: Sheet, key: str, found: Guess | roles.Categorical) -> bool:
    """Whether a column without a title holds row names or remarks, and not a run of numbers."""
    if sheet.header[key].strip():
        return False
    is_first = key == next(iter(sheet.header))
    return is_first or not isinstance(found, Guess) or bool(np.isnan(found.values).mean() > 0.5)


def advice(amounts: Mapping[str, Floats]) -> list[Note]:
    times = [name for name, values in amounts.items() if identifiers.may_count_time(values)]
    return [
        Note(f"Taken as amounts: {quoted(names)}. {remedy}")
        for names, remedy in (
            (
                roles.possible_codes(amounts),
                "If the numbers are codes, name them as `categorical`.",
            ),
            (times, "If the numbers are dates, `exclude` them."),
        )
        if names
    ]


def _of_repeats(cells: Cells, chosen: Chosen, choice: Choice) -> list[Note]:
    """If the rows look like transactions, the identifier with the most values that repeat."""
    counts = {}
    for key, name in cells.sheet.names.items():
        is_named = identifiers.names_person(name) and key not in choice.excluded
        if is_named or (chosen.ignored.get(name) == "identifier" and identifiers.names_key(name)):
            column = cells.columns[key]
            own = pl.Series(column.values) if isinstance(column, Plain) else text_column(column)
            if _LEAST_OWNERS < (count := own.n_unique()) <= len(own) / 2:
                counts[name] = count
    if not counts:
        return []
    name = max(counts, key=lambda name: (identifiers.names_person(name), counts[name]))
    text = (
        f"Each {name!r} has {len(cells.rows) / counts[name]:,.1f} rows on average, and each row "
        "was clustered on its own. For one row for each, name that column as `per`."
    )
    return [Note(text)]
