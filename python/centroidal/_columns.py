"""The column names of data frames."""

from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeAlias, TypeVar

from centroidal._arrays import Matrix

Names: TypeAlias = list[Hashable] | None
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def names_of(data: Any) -> Names:
    # An Arrow table's `columns` are the values themselves.
    names = getattr(
        data, "column_names" if hasattr(type(data), "column_names") else "columns", None
    )
    return None if names is None else names.tolist() if hasattr(names, "tolist") else list(names)


def in_order(matrix: Matrix, found: Names, expected: Names, name: str) -> Matrix:
    """`matrix` with its columns matched by name, if both sides have names."""
    if found is None or expected is None or found == expected:
        return matrix
    positions, known = {column: at for at, column in enumerate(found)}, set(expected)
    missing = [column for column in expected if column not in positions]
    unexpected = [column for column in found if column not in known]
    if missing or unexpected:
        raise ValueError(
            f"the columns of {name} differ from those given to fit: missing {missing}, "
            f"unexpected {unexpected}; pass the same columns, in any order"
        )
    if not len(found) == len(expected) == len(known):
        raise ValueError(
            f"the columns of {name}, {found}, repeat a name and cannot be matched to those given "
            f"to fit, {expected}; pass them in that order"
        )
    return matrix.take([positions[column] for column in expected], axis=1)


def naming(
    names: Names,
    call: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> Result:
    """Calls the core, and adds the column's name to an error about one value."""
    try:
        return call(*arguments, **keywords)
    except ValueError as error:
        column = getattr(error, "column", None)
        if names is None or column is None:
            raise
        raise ValueError(f"{error}. Column {column} is {names[column]!r}") from None
