"""How SQL reads a column of amounts. Text is rewritten in stages until the database can cast it."""

import functools
import itertools
import math
import unicodedata

from centroidal.table._columns.amounts import SAME_UNITS, Amounts, same_unit
from centroidal.table._read.numbers import FLAGS, LARGEST, MULTIPLES, OTHER_MARK, is_currency
from centroidal.table._sql import Sql, Stage, ascii_lower

# These are taken off a number in a column that has no unit.
_COMMON_UNITS = [*"$€£¥₹₩₽", "USD", "US$", "EUR", "GBP", "CHF", "kr", "%"]
_SPELLINGS = dict.fromkeys(" \t\r\n\xa0\u2009\u202f'\u2019", "") | dict.fromkeys(
    "\u2212\u2013", "-"
)
_SPELLINGS |= {",--": ",00", ".--": ".00", ",-": ",00", ".-": ".00"}
_PERCENT_SIGNS = "%\uff05"
# SQLite's parser limits the depth of calls.
_MOST_NESTED = 7


def stages(column: Amounts, sql: Sql) -> list[Stage]:
    is_number, changes = sql.holds_number(column.name), iter(_changes(column.unit).items())
    text = f"CASE WHEN NOT {is_number} THEN LOWER({sql.cell_text(column.name)}) END"
    found: list[Stage] = []
    while some := dict(itertools.islice(changes, _MOST_NESTED)):
        found.append(functools.partial(lambda some, own: sql.replaced(own or text, some), some))
    rest = _signed, _ungrouped, _multiplied, _cast, _known
    return found + [functools.partial(stage, column, sql) for stage in rest]


@functools.cache
def _changes(unit: str) -> dict[str, str]:
    """A dollar sign stands in for any currency, as a multiple needs one before it."""
    same = [own for own in SAME_UNITS if same_unit(own) == same_unit(unit)]
    units = [*same, unit, same_unit(unit)] if unit else list(_COMMON_UNITS)
    # The unit is kept in its normal form, and the database has it as typed: ℃ for °C.
    for typed in map(chr, itertools.chain(range(0xA0, 0x3400), range(0xFF00, 0xFFF0))):
        if (normal := unicodedata.normalize("NFKC", typed)) != typed:
            is_part = normal in unit and (typed < "\u0100" or not normal.isascii())
            units += [typed] if normal in units and not normal.isalpha() else []
            units += [unit.replace(normal, typed)] if is_part or normal == unit != unit[:1] else []
    marker = "$" if not unit or is_currency(unit) else ""
    spellings = (
        form(own)
        for own in sorted(units, key=len, reverse=True)
        for form in (str.lower, ascii_lower)
    )
    return {
        own: marker * (own not in _PERCENT_SIGNS) for own in spellings if own != marker
    } | _SPELLINGS


def _signed(column: Amounts, sql: Sql, text: str) -> str:
    negated = sql.replaced(f"RTRIM({text}, '-')", {"(": "", ")": ""})
    return (
        f"CASE WHEN {text} IN ('$-', '-$') THEN '0' WHEN {text} LIKE '%(%)' "
        f"OR {text} LIKE '%_-' THEN '-' || {negated} "
        f"""WHEN {text} LIKE '="%"' THEN TRIM({text}, '="') ELSE {text} END"""
    )


def _ungrouped(column: Amounts, sql: Sql, text: str) -> str:
    digits, cases = f"TRIM({text}, '-+${''.join(MULTIPLES)}')", ""
    for mark, other in OTHER_MARK.items():
        tests = f"{digits} LIKE '%{mark}___{other}%' OR {digits} LIKE '%{mark}%{mark}___'"
        if mark in column.thousands:
            tests += (
                f" OR {digits} LIKE '%_{mark}___' AND LENGTH({digits}) < 8 "
                f"AND {digits} NOT LIKE '0%' AND {digits} NOT LIKE '%e%'"
            )
        cases += f" WHEN {tests} THEN REPLACE({text}, '{mark}', '')"
    return f"REPLACE(CASE WHEN {text} IS NULL THEN NULL{cases} ELSE {text} END, ',', '.')"


def _multiplied(column: Amounts, sql: Sql, text: str) -> str:
    cases = "".join(
        f" WHEN {text} LIKE '%$%{word}' THEN REPLACE({text}, '{word}', 'e{power}')"
        for word, power in MULTIPLES.items()
    )
    if column.is_flag:
        cases += "".join(f" WHEN {text} = '{word}' THEN '{own:.0f}'" for word, own in FLAGS.items())
    return f"REPLACE(CASE WHEN {text} IS NULL THEN NULL{cases} ELSE {text} END, '$', '')"


def _cast(column: Amounts, sql: Sql, text: str) -> str:
    number = sql.cell_number(column.name)
    return f"CASE WHEN {sql.holds_number(column.name)} THEN {number} ELSE {sql.parsed(text)} END"


def _known(column: Amounts, sql: Sql, value: str) -> str:
    """NULL for a missing value. NaN is above every number in DuckDB and PostgreSQL."""
    codes = sql.among(value, list(map(sql.number, sorted(filter(math.isfinite, column.codes)))))
    cases = f"WHEN NOT ABS({value}) <= {sql.number(LARGEST)} OR {codes} THEN NULL"
    text = sql.cell_text(column.name)
    is_bare = f"{sql.replaced(text, dict.fromkeys(_PERCENT_SIGNS, ''))} = {text}"
    if column.fraction_limit:
        is_small = f"ABS({value}) <= {sql.number(column.fraction_limit)}"
        cases += f" WHEN {is_small} AND {is_bare} THEN {value} * 100"
    elif column.holds_fractions:
        cases += f" WHEN NOT {sql.holds_number(column.name)} AND NOT {is_bare} THEN {value} / 100"
    return f"CASE {cases} ELSE {value} END"
