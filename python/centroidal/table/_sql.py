"""A SELECT that a model's steps build up, in the dialect of one database."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from centroidal.table._messages import TableError

Dialect: TypeAlias = Literal["sqlite", "duckdb", "postgresql"]
Stage: TypeAlias = Callable[[str], str]
"""An expression, given the name of the one before it."""

# Databases limit the depth of an expression and the width of a row.
_MOST_COLUMNS, _MOST_CLUSTERS = 400, 1000
# SQLite limits a function's arguments.
_MOST_ARGUMENTS = 100
# PostgreSQL would hash a longer list, and expect to do so for each row.
_MOST_LISTED = 8
_POSTGRESQL_NUMBERS = "{smallint,integer,bigint,numeric,real,double precision}"
# PostgreSQL's casts fail on any other text, and beyond the range of a float.
_POSTGRESQL_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-2]?[0-9]{1,2})?$"


def ascii_lower(text: str) -> str:
    """As LOWER gives it in SQLite and PostgreSQL."""
    return "".join(own.lower() if own.isascii() else own for own in text)


def refusal(what: str) -> TableError:
    return TableError(
        f"{what} cannot be exported to SQL; use predict, or fit a model to columns under the "
        "Euclidean or Manhattan distance"
    )


def identifier(name: str) -> str:
    if not isinstance(name, str) or not name or "\0" in name:
        raise TableError(f"{name!r} cannot be a name in SQL; pass text that is not empty")
    return '"' + name.replace('"', '""') + '"'


class Sql(NamedTuple):
    """The expressions in which the databases differ."""

    dialect: Dialect
    names: Mapping[str, str]
    """The database's name for each of the model's columns that it names otherwise."""

    def number(self, value: float) -> str:
        """A bare literal would be a decimal in PostgreSQL, and without an exponent in DuckDB."""
        text = repr(float(value))
        if self.dialect == "postgresql":
            return f"'{text}'::float8"
        text += "e0" * ("e" not in text)
        return f"({text})" if text.startswith("-") else text

    def text(self, text: str) -> str:
        quoted = "'" + text.replace("'", "''") + "'"
        # An escape string means the same under any setting of the server.
        is_escaped = self.dialect == "postgresql" and "\\" in text
        return "E" + quoted.replace("\\", "\\\\") if is_escaped else quoted

    def texts(self, texts: Iterable[str]) -> list[str]:
        return [self.text(text) for text in dict.fromkeys(texts) if "\0" not in text]

    def among(self, value: str, literals: Sequence[str]) -> str:
        step = _MOST_LISTED if self.dialect == "postgresql" else len(literals) or 1
        lists = (", ".join(literals[at : at + step]) for at in range(0, len(literals), step))
        return " OR ".join(f"{value} IN ({listed})" for listed in lists) or "FALSE"

    def replaced(self, text: str, changes: Mapping[str, str]) -> str:
        for old, new in changes.items():
            text = f"REPLACE({text}, {self.text(old)}, {self.text(new)})"
        return text

    def least(self, terms: Sequence[str]) -> str:
        if len(terms) > _MOST_ARGUMENTS:
            starts = range(0, len(terms), _MOST_ARGUMENTS)
            terms = [self.least(terms[at : at + _MOST_ARGUMENTS]) for at in starts]
        function = "MIN" if self.dialect == "sqlite" else "LEAST"
        return terms[0] if len(terms) == 1 else f"{function}({', '.join(terms)})"

    def with_names(self, select: str, labels: str, added: str, names: Sequence[str]) -> str:
        cases = "".join(f"\n  WHEN {at} THEN {self.text(own)}" for at, own in enumerate(names))
        return f"SELECT *, CASE {labels}{cases} END AS {added}\nFROM (\n{select}\n) AS labelled"

    def cell(self, column: str) -> str:
        name = identifier(self.names.get(column, column))
        return name if self.dialect == "duckdb" else f"source.{name}"

    def cell_text(self, column: str) -> str:
        """It compares byte for byte, whatever the column's collation."""
        collation = "BINARY" if self.dialect == "sqlite" else '"C"'
        return f"(CAST({self.cell(column)} AS TEXT) COLLATE {collation})"

    def holds_number(self, column: str) -> str:
        """Whether the database holds the cell as a number, which has one reading only."""
        cell = self.cell(column)
        if self.dialect == "postgresql":
            return f"pg_typeof({cell}) = ANY('{_POSTGRESQL_NUMBERS}'::regtype[])"
        if self.dialect == "duckdb":
            return f"REGEXP_MATCHES(TYPEOF({cell}), '^(U?[A-Z]*INT|FLOAT|DOUBLE|DECIMAL)')"
        return f"TYPEOF({cell}) IN ('integer', 'real')"

    def cell_number(self, column: str) -> str:
        """Where `holds_number` is true."""
        cell = self.cell(column)
        if self.dialect == "postgresql":
            return f"CAST(CAST({cell} AS TEXT) AS float8)"
        return (
            f"TRY_CAST({cell} AS DOUBLE)" if self.dialect == "duckdb" else f"CAST({cell} AS REAL)"
        )

    def parsed(self, text: str) -> str:
        """The value of a plain number, and NULL for any other text."""
        if self.dialect == "postgresql":
            return f"CASE WHEN {text} ~ '{_POSTGRESQL_NUMBER}' THEN CAST({text} AS float8) END"
        if self.dialect == "duckdb":
            return f"CASE WHEN NOT CONTAINS({text}, '_') THEN TRY_CAST({text} AS DOUBLE) END"
        # SQLite casts any text to 0, but finds only a number equal to its cast.
        return f"CASE WHEN CAST({text} AS REAL) = {text} THEN CAST({text} AS REAL) END"


class Query(NamedTuple):
    sql: Sql
    columns: Sequence[Sequence[Stage]] = ()
    """For each column of the matrix so far, the stages from its cell to its value."""
    costs: Callable[[list[str]], list[str]] = list
    """From the names of those values, the cost in each cluster."""
    labels: Sequence[int] = ()

    def then(self, stages: Mapping[int, Stage]) -> "Query":
        """With a further stage for the columns at these positions."""
        columns = [
            [*own, stages[at]] if at in stages else own for at, own in enumerate(self.columns)
        ]
        return self._replace(columns=columns)

    def select(self, source: str, added: str) -> str:
        """Each stage is in a layer of its own, as it names the one before it several times."""
        if len(self.columns) > _MOST_COLUMNS or len(self.labels) > _MOST_CLUSTERS:
            raise refusal(f"a model of over {_MOST_COLUMNS} columns or {_MOST_CLUSTERS:,} clusters")
        layers: list[dict[str, str]] = [{} for _ in range(max(map(len, self.columns)))]
        values = []
        for at, stages in enumerate(self.columns):
            name = ""
            for depth, stage in enumerate(stages, len(layers) - len(stages)):
                text, name = stage(name), f"centroidal_{depth}_{at}"
                layers[depth][name] = text
            values.append(name)
        costs = {f"centroidal_cost_{at}": text for at, text in enumerate(self.costs(values))}
        # A row without a value has no cost, and so matches no cluster.
        cases = "".join(
            f"\n    WHEN {cost} THEN {at}" for cost, at in zip(costs, self.labels, strict=True)
        )
        layers += [costs, {"centroidal_label": f"CASE {self.sql.least(list(costs))}{cases} END"}]
        lists = [
            ",".join(f"\n    {text} AS {name}" for name, text in own.items()) for own in layers
        ]
        inputs = [f"\n  FROM centroidal_{depth}" for depth in range(len(layers))]

        def chain(first: str, kept: str, end: str) -> str:
            parts = zip(lists, [first, *inputs], strict=False)
            return "WITH " + ", ".join(
                f"centroidal_{depth} AS (\n  SELECT{kept}{listed}{below}{end})"
                for depth, (listed, below) in enumerate(parts)
            )

        if self.sql.dialect == "duckdb":
            # DuckDB would turn a subquery for each row into a join, and lose the rows' order.
            helpers, layered = (
                ", ".join(itertools.chain(*layers)),
                chain(f"\n  FROM {source}", " *,", ""),
            )
            return (
                f"{layered}\nSELECT * EXCLUDE ({helpers}), centroidal_label AS {added}{inputs[-1]}"
            )
        # The limit keeps the planner from copying a layer's expressions into the next.
        layered, label = (
            chain("", "", "\n  LIMIT 1 OFFSET 0"),
            f"SELECT centroidal_label{inputs[-1]}",
        )
        if self.sql.dialect == "postgresql":
            # PostgreSQL compiles a query that it expects to be costly, which takes far longer than
            # running it. It expects the first of many rows to cost next to nothing.
            copies = f"SELECT centroidal_label, generate_series(1, 1000000){inputs[-1]}"
            label = f"SELECT centroidal_label FROM ({copies}) AS copies LIMIT 1"
        return f"SELECT source.*, ({layered}\n  {label}\n) AS {added}\nFROM {source} AS source"
