"""A column of categories, and how each of its cells is read on its own: in Python and in SQL."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from centroidal.table._columns.amounts import NUMBERS, NotPlain, Numbers
from centroidal.table._columns.cells import Cells
from centroidal.table._messages import Note, quoted
from centroidal.table._read.numbers import FLAGS, Parsed, parse
from centroidal.table._sql import Sql, Stage, ascii_lower

_TICKS = {"x", "y", "yes", "true", "ja", "oui", "\u2713", "\u2714", "是"}
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]{1,2})?")
# A float tells whole numbers apart up to here.
_LARGEST_CODE = 1e15
_MOMENT = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[ t]([0-9:]{8})(?:\.0+)?)?")
_SPACES = dict.fromkeys("\t\r\n\xa0\u2009\u202f\u3000", " ")


@dataclass(frozen=True)
class Categories:
    kind: ClassVar = "categories"
    unit: ClassVar = ""
    reach: ClassVar = -math.inf, math.inf

    name: str
    keys: list[str]
    """What is left of each category without differences of case and spacing."""
    labels: list[str]
    """The most common spelling of each."""
    spellings: list[list[str]]
    """The others."""

    @classmethod
    def fit(cls, cells: Cells, key: str) -> tuple["Categories", list[Note]]:
        """They are in order of appearance."""
        _, distinct, counts = texts = cells.texts(key)
        is_kept, members = is_category(distinct), dict[str, list[int]]()
        all_texts, keys = distinct.texts.to_list(), distinct.keys.to_list()
        for at in np.flatnonzero(is_kept).tolist():
            members.setdefault(keys[at], []).append(at)
        usual = (all_texts[max(own, key=counts.__getitem__)] for own in members.values())
        labels = [unicodedata.normalize("NFC", text.strip()) or "(blank)" for text in usual]
        codes, spellings, is_merged = cells.sheet.codes.get(key, {}), [], np.zeros_like(is_kept)
        for label, own in zip(labels, members.values(), strict=True):
            others = [all_texts[at] for at in own if all_texts[at] != label]
            spellings.append(others + ([codes[label]] if label in codes else []))
            is_merged[own] = [all_texts[at].strip() not in ("", label) for at in own]
        column = cls(cells.sheet.names[key], list(members), labels, spellings)
        merged = dict(zip(members, labels, strict=True)).get(keys[is_merged.argmax()])
        is_meant = is_kept & distinct.is_missing & (distinct.keys != "none").to_numpy()
        return column, [
            Note(f"{cells.place(key, texts.first(is_told))} {verdict}.", topic, column.name)
            for topic, is_told, verdict in (
                ("merged", is_merged, f"counts as {merged!r}"),
                ("meant", is_meant, "is a category"),
            )
            if is_told.any()
        ]

    def read(self, cells: Cells, key: str) -> Numbers:
        """A category that the fit did not see is a missing value."""
        codes, distinct, _ = texts = cells.texts(key)
        values, notes = np.array(list(map(self._code, distinct.texts, distinct.keys)), float), []
        is_placeholder = (
            np.isnan(values) & distinct.is_missing & (distinct.keys != "none").to_numpy()
        )
        if (is_told := is_placeholder & (distinct.keys != "").to_numpy()).any():
            text = f"{cells.place(key, texts.first(is_told))} was taken as missing."
            notes.append(Note(text, "placeholder", self.name))
        if new := distinct.texts.filter(np.isnan(values) & ~is_placeholder).to_list():
            notes.append(
                Note(f"New in column {self.name!r}, and taken as missing: {quoted(new, 5)}.")
            )
        return Numbers(values[codes], notes)

    def plain_value(self, value: Any) -> float:
        """What `read` gives for text, a number or None, mostly in a fraction of a microsecond."""
        if isinstance(value, str):
            text = value
        elif value is None or (isinstance(value, float) and math.isnan(value)):
            text = ""
        elif isinstance(value, bool | np.bool_):
            text = "true" if value else "false"
        elif isinstance(value, NUMBERS) and abs(value) < _LARGEST_CODE:
            text = str(value)
        else:
            raise NotPlain
        code = self._by_text.get(text)
        return self._code(text, _key_of(text)) if code is None else code

    def to_sql(self, sql: Sql) -> list[Stage]:
        """SQL cannot make a key of any text, so it gets the ways in which each might be written."""
        exact, loose = dict[int, list[str]](), dict[int, list[str]]()
        for spelling, code in self._by_text.items():
            exact.setdefault(code, []).append(spelling)
        for key, code in self._by_key.items():
            # Some databases know the case of ASCII letters only, and a single letter keeps its own.
            forms = [key, key.upper(), key.title(), key.capitalize(), *exact.get(code, ())]
            forms = [unicodedata.normalize(form, own) for own in forms for form in ("NFC", "NFD")]
            forms = [ascii_lower(own.strip()) for own in forms]
            forms += [f"{own}." for own in forms if len(own) > 2]
            loose.setdefault(code, []).extend(forms if len(key) > 1 else [key])

        text = f"COALESCE({sql.cell_text(self.name)}, '')"

        def spaced(_: str) -> str:
            return sql.replaced(text, _SPACES)

        def single_spaced(spaced: str) -> str:
            # Each space gets a mark after it, and a space that follows a mark goes.
            marked = sql.replaced(spaced, {" ": " \x01", "\x01 ": "", "\x01": ""})
            return f"TRIM({marked})"

        def key_of(trimmed: str) -> str:
            return f"CASE LENGTH({trimmed}) WHEN 1 THEN {trimmed} ELSE LOWER({trimmed}) END"

        def code_of(key: str) -> str:
            cases = "".join(
                f"\n      WHEN {sql.among(subject, sql.texts(texts))} THEN {code}"
                for subject, groups in ((text, exact), (key, loose))
                for code, texts in groups.items()
            )
            numbers = [f" WHEN {sql.number(own)} THEN {at}" for own, at in self._by_number.items()]
            # SQLite's text of a number may lack digits.
            parsed = sql.parsed(f"REPLACE({key}, ',', '.')")
            held = f"{sql.holds_number(self.name)} THEN {sql.cell_number(self.name)}"
            number = f"CASE WHEN {held} ELSE {parsed} END"
            rest = f" ELSE CASE {number}{''.join(numbers)} END" * bool(numbers)
            return f"CASE{cases}{rest} END" if cases else "CAST(NULL AS INTEGER)"

        return [spaced, single_spaced, key_of, code_of]

    def _code(self, text: str, key: str) -> float:
        code = self._by_text.get(text, self._by_key.get(key))
        return self._by_number.get(_number_of(key), math.nan) if code is None else code

    @functools.cached_property
    def _by_text(self) -> dict[str, int]:
        # A blank's label is no spelling of it.
        pairs = enumerate(zip(self.keys, self.labels, strict=True))
        codes = {text: code for code, own in enumerate(self.spellings) for text in own}
        return codes | {label if key else "": code for code, (key, label) in pairs}

    @functools.cached_property
    def _by_key(self) -> dict[str, int]:
        """With the ways in which other programs write the same booleans and dates."""
        codes, others = {key: code for code, key in enumerate(self.keys)}, dict[str, int]()
        truths = {key: FLAGS[key.lower()] for key in codes if key.lower() in FLAGS}
        if len(codes) == 2 and "" in codes and (tick := max(codes)).lower() in _TICKS:
            truths = {tick: 1.0, "": 0.0}
        # Beside a third category, a letter or a digit is no sign of a boolean.
        if sorted(truths.values()) == [0, 1] and (len(codes) == 2 or min(map(len, truths)) > 1):
            by_truth = {truth: codes[key] for key, truth in truths.items()}
            others = {own: by_truth[FLAGS[word]] for word in FLAGS for own in (word, word.upper())}
        for key, code in codes.items():
            if moment := _MOMENT.fullmatch(key):
                day, time = moment[1], moment[2] or "00:00:00"
                forms = [
                    f"{day}{t}{time}{end}"
                    for t in " t"
                    for end in ("", ".000", ".000000", ".000000000")
                ]
                others |= dict.fromkeys(forms + [day] * (time == "00:00:00"), code)
        return others | codes

    @functools.cached_property
    def _by_number(self) -> dict[float, int]:
        """A table may hold 1.50 as 1.5, or as a float32. Of equal numbers the first counts."""
        pairs = reversed([*self._by_text.items(), *self._by_key.items()])
        codes = {number: code for text, code in pairs if not math.isnan(number := _number_of(text))}
        return {float(np.float32(own)): code for own, code in codes.items() if own % 1} | codes


def is_category(distinct: Parsed) -> NDArray[np.bool_]:
    """For each distinct text, whether it is a category, even if it looks like a missing value."""
    is_kept = ~distinct.is_missing
    if not is_kept.all():
        meant = ["none", *_meant(distinct.texts.filter(is_kept).head(1000))]
        is_kept |= distinct.keys.is_in(meant).to_numpy()
    return is_kept


def _meant(others: Iterable[str]) -> list[str]:
    """NA beside other codes, a minus beside a plus and a blank beside a tick are categories."""
    others = set(map(str.strip, others))
    lowered = set(map(str.lower, others))
    return [
        *["na"] * any(re.fullmatch("[A-Z]{2,5}", other) for other in others),
        *["-"] * ("+" in others),
        *[""] * (len(lowered) == 1 and lowered <= _TICKS),
    ]


def _number_of(key: str) -> float:
    number = float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else math.nan
    return number if abs(number) < _LARGEST_CODE else math.nan


@functools.lru_cache(4096)
def _key_of(text: str) -> str:
    return str(parse(pl.Series([text])).keys[0]) if text else ""
