"""Numbers as people write them: 1.234,5 or $(1,234.50) or 12 %."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal._input.arrays import Floats

Mark: TypeAlias = Literal[".", ","]
OTHER_MARK: dict[str, Mark] = {".": ",", ",": "."}

MISSING = [
    "",
    *[
        "-",
        "--",
        "—",
        "?",
        ".",
        "..",
        "...",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "nan",
        "null",
        "<na>",
        "\\n",
    ],
]
"""What stands for a missing value, in lower case."""
FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "wahr", "ja", "vrai", "oui", "是"], 1.0)
FLAGS |= dict.fromkeys(["false", "f", "no", "n", "0", "falsch", "nein", "faux", "non", "否"], 0.0)
"""How programs and databases write a boolean, in lower case."""
LARGEST = 1e280

_CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|INR"
    r"|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|元|円)"
)
_PARTS = (
    rf"^(?<open>[-+(])? ?(?<before>{_CURRENCY})? ?(?<sign>[-+(])? ?"
    r"(?<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?(?:[eE][-+]?[0-9]+)?) ?"
    rf"(?:(?<after>{_CURRENCY}|%)|(?<suffix>[\p{{L}}°][\p{{L}}/]{{0,4}}))? ?(?<close>[-)])?$"
)
# Accountants write a zero as a dash.
_DASH = r"^(\p{Sc}) ?-$|^- ?(\p{Sc})$"
MULTIPLES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "万": 4, "亿": 8}
"""The power of ten that each stands for, after a sum of money."""


class Parsed(NamedTuple):
    """What each of some texts could mean."""

    texts: pl.Series
    keys: pl.Series
    """What is left of each without differences of case, width and spacing."""
    point: Floats
    """Its value if the decimal mark is a point, or NaN."""
    comma: Floats
    units: NDArray[np.object_]
    has_suffix: NDArray[np.bool_]
    """Whether its unit is some letters, and no currency or percent sign."""
    is_shorthand: NDArray[np.bool_]
    """Whether it has a multiple, as in $2M, a minus that is not in front, or a dash for 0."""
    is_code: NDArray[np.bool_]
    """Whether it has leading zeros or very many digits, which a float would spoil."""
    is_missing: NDArray[np.bool_]

    def part(self, start: int, end: int) -> "Parsed":
        fields: list[Any] = [field[start:end] for field in self]
        return Parsed(*fields)

    def values(self, mark: Mark) -> Floats:
        """With this mark, or with the other where that alone makes sense."""
        first, second = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(first), second, first)

    def needs(self, mark: Mark) -> NDArray[np.bool_]:
        """Which make sense with this decimal mark only."""
        own, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.isnan(other) & ~np.isnan(own)

    def some_keys(self, among: NDArray[np.bool_]) -> list[str]:
        """Up to about a thousand, evenly spread."""
        positions = np.flatnonzero(among)
        return [self.keys[at] for at in positions[:: len(positions) // 1000 + 1].tolist()]

    @property
    def is_number(self) -> NDArray[np.bool_]:
        return ~(np.isnan(self.point) & np.isnan(self.comma))

    @property
    def share_of_numbers(self) -> float:
        """Of the texts that are not missing, about the share that are numbers."""
        return float((self.is_number.sum() + 0.1) / ((~self.is_missing).sum() or 0.1))

    @property
    def is_ambiguous(self) -> NDArray[np.bool_]:
        return np.asarray(np.abs(self.point - self.comma) > 0)

    @property
    def mark(self) -> Mark | None:
        """The decimal mark that nearly all need, of those that need one."""
        points, commas = (np.count_nonzero(self.needs(mark)) for mark in (".", ","))
        return "." if points > 9 * commas else "," if commas > 9 * points else None


def is_currency(unit: str) -> bool:
    return bool(pl.Series([unit], dtype=pl.String).str.contains(f"^{_CURRENCY}$")[0])


def bare(text: pl.Expr, mark: Mark | None) -> pl.Expr:
    """The value of nothing but digits, a sign, an exponent and this decimal mark; else null."""
    if mark != ".":
        text = pl.when(~text.str.contains(".", literal=True)).then(text)
        text = text.str.replace(",", ".", literal=True) if mark else text
    return text.cast(pl.Float64, strict=False)


def parse(texts: pl.Series) -> Parsed:
    text, digits = pl.col("text"), pl.col("digits")
    # Most numbers are bare, and are spared the slower patterns.
    is_bare = text.str.contains(r"^[0-9]+(?:[.,][0-9]+)?$")
    frame = texts.to_frame("text").lazy().with_columns(tidy=_tidied(pl.when(~is_bare).then(text)))
    frame = frame.with_columns(
        parts=pl.col("tidy").str.replace(_DASH, "${1}${2}0").str.extract_groups(_PARTS),
        is_bare=is_bare,
    ).unnest("parts")
    frame = frame.with_columns(
        digits=pl.when("is_bare").then(text).otherwise(digits), tidy=pl.coalesce("tidy", text)
    )
    signs = pl.concat_str("open", "sign", "close", ignore_nulls=True)
    sign = signs.replace_strict({"": 1, "+": 1, "-": -1, "()": -1}, default=None)
    # After a sum of money, a letter is a multiple.
    multiple = pl.col("suffix").str.to_lowercase().replace_strict(MULTIPLES, default=None)
    multiple = pl.when(pl.col("before").is_not_null()).then(multiple)
    suffix = pl.when(multiple.is_null()).then(pl.col("suffix"))

    def value(mark: Mark, other: Mark) -> pl.Expr:
        groups = [rf"(?:[{sign}][0-9]{{2,3}})*[{sign}][0-9]{{3}}" for sign in f"{other} '"]
        part = rf"(?:[{mark}][0-9]*)?"
        is_valid = digits.str.contains(
            rf"^(?:[0-9]*{part}(?:[eE].*)?|[1-9][0-9]{{0,2}}(?:{'|'.join(groups)}){part})$"
        )
        ungrouped = pl.when(is_valid).then(digits).str.replace_all(f"[{other} ']", "")
        number = bare(pl.concat_str(ungrouped, ("e" + multiple.cast(str)).fill_null("")), mark)
        return pl.when(number <= LARGEST).then(sign * number)

    tidy = pl.col("tidy").str.replace(_DASH, "${1}${2}0")
    key = pl.when(tidy.str.len_chars() > 1).then(tidy.str.to_lowercase()).otherwise(tidy)
    keys, *fields = frame.select(
        key=key.str.replace(r"^0*([0-9]+?)(?:\.0*)?$|^(.{3,})\.$", "${1}${2}"),
        point=value(".", ","),
        comma=value(",", "."),
        unit=pl.concat_str("before", "after", suffix, ignore_nulls=True),
        has_suffix=suffix.is_not_null(),
        is_shorthand=multiple.is_not_null()
        | pl.col("close").is_not_null()
        | (tidy != pl.col("tidy")),
        is_code=tidy.str.contains("^0[0-9]+$|^[0-9]{16,}$"),
        is_missing=tidy.str.to_lowercase().is_in([*MISSING, "none"]),
    ).collect()
    arrays: list[Any] = [field.to_numpy() for field in fields]
    return Parsed(texts, keys, *arrays)


def _tidied(text: pl.Expr) -> pl.Expr:
    """Without the differences that nobody means: width, spacing, and a spreadsheet's guards."""
    text = (
        text.str.normalize("NFKC").str.replace_all(r"[\s\x00\u200b\ufeff]+", " ").str.strip_chars()
    )
    text = text.str.replace_many(["\u2212", "\u2013", "\u2019"], ["-", "-", "'"])
    # A price without cents may end in a dash.
    text = text.str.replace(r"([0-9][.,])--?( ?\D{0,3})$", "${1}00${2}")
    return text.str.replace(r"""^=?"(.*)"$|^'([-+=@0-9].*)$""", "${1}${2}")
