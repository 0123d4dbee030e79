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
_LARGEST = 1e290


def tidied(text: pl.Expr) -> pl.Expr:
    """Without the differences that nobody means: width, spacing, and a spreadsheet's guards."""
    text = (
        text.str.normalize("NFKC").str.replace_all(r"[\s\x00\u200b\ufeff]+", " ").str.strip_chars()
    )
    text = text.str.replace_many(["\u2212", "\u2013", "\u2019"], ["-", "-", "'"])
    return text.str.replace(r"""^=?"(.*)"$|^'([-+=@0-9].*)$""", "${1}${2}")


def parse(texts: pl.Series) -> pl.DataFrame:
    """Each text's value if the decimal mark is a `point` and if it is a `comma`, and its `unit`."""
    frame = texts.fill_null("").to_frame("text").with_columns(tidy=tidied(pl.col("text")))
    frame = frame.with_columns(parts=pl.col("tidy").str.extract_groups(_PARTS)).unnest("parts")
    signs = pl.concat_str("open", "sign", "close", ignore_nulls=True)
    sign = signs.replace_strict({"": 1, "+": 1, "-": -1, "()": -1}, default=None)

    def value(mark: str, other: str) -> pl.Expr:
        groups = f"[{other} ']"
        whole = rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{2,3}})*{groups}[0-9]{{3}})"
        is_valid = pl.col("digits").str.contains(rf"^{whole}(?:[{mark}][0-9]*)?(?:[eE].*)?$")
        digits = pl.col("digits").str.replace_all(groups, "").str.replace(",", ".", literal=True)
        number = digits.cast(pl.Float64, strict=False)
        return pl.when(is_valid & (number <= _LARGEST)).then(sign * number)

    return frame.select(
        "text",
        "tidy",
        point=value(".", ","),
        comma=value(",", "."),
        unit=pl.coalesce("before", "after", "suffix", pl.lit("")),
        has_suffix=pl.col("suffix").is_not_null(),
        is_gap=pl.col("tidy").str.to_lowercase().is_in([*GAPS, "none"]),
    )


def is_number_or_gap(text: str) -> bool:
    is_plain = IS_NUMBER & ~pl.col("has_suffix")
    return bool(parse(pl.Series([text])).select(is_plain | pl.col("is_gap")).item())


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


def likely_mark(parsed: pl.DataFrame, delimiter: str | None) -> Mark | None:
    """For a column in which every mark has three digits after it, with no evidence elsewhere."""
    marked = parsed.filter(IS_AMBIGUOUS)["tidy"]
    has_commas, has_points = (marked.str.contains(sign, literal=True).any() for sign in ",.")
    if has_commas and has_points:
        return None
    # Decimals would have come in other lengths too, if whole numbers are written without any.
    has_whole = not parsed.filter(
        pl.col("point") == pl.col("comma"), pl.col("point") != 0
    ).is_empty()
    if has_commas:
        return "." if has_whole or delimiter == "," else None
    if delimiter == ";":
        return "," if has_whole else None
    return None if has_whole and len(marked) >= 10 else "."
