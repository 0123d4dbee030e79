"""Numbers as people write them: 1.234,5 or $(1,234.50) or 12 %."""

from typing import Literal, NamedTuple, TypeAlias

import polars as pl

Mark: TypeAlias = Literal[".", ","]

GAPS = [
    "",
    "-",
    "--",
    "\u2014",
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
]
"""What stands for a missing value, in lower case."""
IS_NUMBER = pl.col("point").is_not_null() | pl.col("comma").is_not_null()
IS_AMBIGUOUS = (pl.col("point") != pl.col("comma")).fill_null(False)

_CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|INR"
    r"|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|元|円)"
)
_PARTS = (
    rf"^(?<open>[-+(])? ?(?<before>{_CURRENCY})? ?(?<sign>[-+(])? ?"
    r"(?<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?(?:[eE][-+]?[0-9]+)?) ?"
    rf"(?:(?<after>{_CURRENCY}|%)|(?<suffix>[\p{{L}}°][\p{{L}}/]{{0,4}}))? ?(?<close>[-)])?$"
)
_MULTIPLES = {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "万": 1e4, "亿": 1e8}
_LARGEST = 1e280
# With this many, it is no chance that all have three digits after their point.
_MANY_MARKED = 10


def tidied(text: pl.Expr) -> pl.Expr:
    """Without the differences that nobody means: width, spacing, and a spreadsheet's guards."""
    text = (
        text.str.normalize("NFKC").str.replace_all(r"[\s\x00\u200b\ufeff]+", " ").str.strip_chars()
    )
    text = text.str.replace_many(["\u2212", "\u2013", "\u2019"], ["-", "-", "'"])
    # Accountants write a zero as a dash.
    text = text.str.replace(r"^(\p{Sc}) ?-$|^- ?(\p{Sc})$", "${1}${2}0")
    return text.str.replace(r"""^=?"(.*)"$|^'([-+=@0-9].*)$""", "${1}${2}")


def parse(texts: pl.Series) -> pl.DataFrame:
    """Each text's value if the decimal mark is a `point` and if it is a `comma`, and its `unit`."""
    frame = texts.fill_null("").to_frame("text").with_columns(tidy=tidied(pl.col("text")))
    frame = frame.with_columns(parts=pl.col("tidy").str.extract_groups(_PARTS)).unnest("parts")
    signs = pl.concat_str("open", "sign", "close", ignore_nulls=True)
    sign = signs.replace_strict({"": 1, "+": 1, "-": -1, "()": -1}, default=None)

    # After a sum of money, a letter is a multiple.
    multiple = pl.col("suffix").str.to_lowercase().replace_strict(_MULTIPLES, default=None)
    multiple = pl.when(pl.col("before").is_not_null()).then(multiple)
    suffix = pl.when(multiple.is_null()).then(pl.col("suffix"))

    def value(mark: str, other: str) -> pl.Expr:
        groups = f"[{other} ']"
        whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{2,3}})*{groups}[0-9]{{3}})"
        is_valid = pl.col("digits").str.contains(rf"^{whole}(?:[{mark}][0-9]*)?(?:[eE].*)?$")
        digits = pl.col("digits").str.replace_all(groups, "").str.replace(",", ".", literal=True)
        number = digits.cast(pl.Float64, strict=False)
        return pl.when(is_valid & (number <= _LARGEST)).then(sign * number * multiple.fill_null(1))

    return frame.select(
        "text",
        "tidy",
        point=value(".", ","),
        comma=value(",", "."),
        unit=pl.concat_str("before", "after", suffix, ignore_nulls=True),
        has_suffix=suffix.is_not_null(),
        is_gap=pl.col("tidy").str.to_lowercase().is_in([*GAPS, "none"]),
    )


class Evidence(NamedTuple):
    """How many texts make sense with only one of the two decimal marks."""

    point: int = 0
    comma: int = 0

    @classmethod
    def of(cls, parsed: pl.DataFrame) -> "Evidence":
        point, comma = pl.col("point").is_not_null(), pl.col("comma").is_not_null()
        return cls(*parsed.select((point & ~comma).sum(), (comma & ~point).sum()).row(0))

    @property
    def mark(self) -> Mark | None:
        """The mark that nearly all of them have."""
        if self.point > 9 * self.comma:
            return "."
        return "," if self.comma > 9 * self.point else None


def has_whole_numbers(parsed: pl.DataFrame) -> bool:
    point = pl.col("point")
    return not parsed.filter(point == pl.col("comma"), point != 0, point % 1 == 0).is_empty()


def likely_mark(parsed: pl.DataFrame, delimiter: str | None) -> Mark | None:
    """For a column in which every mark has three digits after it, with no evidence elsewhere."""
    marked = parsed.filter(IS_AMBIGUOUS)["tidy"]
    has_commas, has_points = (marked.str.contains(sign, literal=True).any() for sign in ",.")
    if has_commas and has_points:
        return None
    # Decimals would have come in other lengths too, if whole numbers are written without any.
    has_whole = has_whole_numbers(parsed)
    if has_commas:
        return "." if has_whole or delimiter == "," else None
    if delimiter == ";":
        return "," if has_whole else None
    return None if has_whole and len(marked) >= _MANY_MARKED else "."
