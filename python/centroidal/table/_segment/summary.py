"""A clustering in plain words."""

import re
import statistics
import textwrap
from collections.abc import Sequence
from typing import Any

from centroidal._selection.sweep import KSweep
from centroidal.table._messages import counted, rounded
from centroidal.table._segment.drift import Drift
from centroidal.table._segment.previous import Moves
from centroidal.table._segment.profile import SHOWN_OF_MANY, Profile, Trait
from centroidal.table._segment.resampling import DOUBTFUL, MANY_CLUSTERS, STABLE
from centroidal.table._segment.rules import Rule
from centroidal.table._segment.verdict import Verdict, other_ks

_WIDTH = 100
_TRAITS, _MOVES = 5, 3
_NAMES = 60
_FOLLOWERS = 4
# Names longer than this on average get a line each.
_LONG_NAME = 25
# In standard deviations: from here on a mean is called high or low, and then very much so.
_HIGH, _VERY_HIGH = 0.4, 1.2


def printable(text: str) -> str:
    """Control characters from a file would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+", " ", text)


def paragraphs(*groups: list[str]) -> str:
    def wrapped(line: str) -> str:
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        return textwrap.fill(
            printable(line), _WIDTH, subsequent_indent=indent, break_on_hyphens=False
        )

    return "\n\n".join("\n".join(map(wrapped, lines)) for lines in groups if lines)


def of_columns(columns: dict[str, Any]) -> list[str]:
    def lines(title: str, names: list[str], reason: str = "") -> list[str]:
        shown = [name or "(no title)" for name in names[:_NAMES]]
        shown += [f"and {len(names) - _NAMES} more"] * (len(names) > _NAMES)
        if len(shown) > 2 and sum(map(len, shown)) > _LONG_NAME * len(shown):
            return [f"{title}{reason}:", *(f"  {name}" for name in shown)]
        return [f"{title}: {', '.join(shown)}{reason}"] if shown else []

    by_reason: dict[str, list[str]] = {}
    for name, reason in columns["ignored"].items():
        by_reason.setdefault(reason, []).append(name)
    found = lines("Numeric", columns["numeric"]) + lines("Categorical", columns["categorical"])
    found += lines("Vectors", [columns["vectors"]] if "vectors" in columns else [])
    for reason, names in by_reason.items():
        found += lines("Left out", names, f" ({reason})")
    return found


def of_choice(clusters: int, method: str, sweep: KSweep | None, reason: str) -> list[str]:
    """`reason` is that for a k which no sweep chose."""
    if sweep is None:
        return [f"k = {clusters}, {reason}, by {method}."]
    reason = f"That is {sweep.reason}."
    if sweep.by_vote:
        reason = (
            f"The elbow picks {sweep.elbow_k}, the silhouette {sweep.silhouette_k} and "
            f"Calinski-Harabasz {sweep.calinski_harabasz_k}; k is their median."
        )
    lines = [f"k = {clusters}, of {sweep.ks[0]} to {sweep.ks[-1]}, by {method}. {reason}"]
    if sweep.at_edge:
        lines.append("That is the edge of the range; try a wider one.")
    if others := other_ks(sweep):
        lines.append(f"By the silhouette, k = {_joined(others, 'or')} is about as good.")
    return lines


def of_verdict(verdict: Verdict | None) -> list[str]:
    if verdict is None:
        return []
    least, most = min(verdict.stability), max(verdict.stability)
    span = f"{least:.2f}" + f" to {most:.2f}" * (f"{least:.2f}" != f"{most:.2f}")
    if verdict.kind == "separate groups":
        return [
            "Separate groups: few rows lie between any two clusters, and they come again when the "
            f"rows are resampled (stability {span})."
        ]
    apart = [cluster for cluster, is_apart in enumerate(verdict.is_apart) if is_apart]
    if verdict.kind == "stable division":
        text = (
            f"A stable division{' of one cloud' * (not apart)}: the clusters come again when the "
            f"rows are resampled (stability {span}), but {'some' if apart else 'they'} blend into "
            "their neighbours, as segments usually do."
        )
        weak = [cluster for cluster, index in enumerate(verdict.stability) if index < STABLE]
        text += f" A gap sets off {_clusters(apart)}." * bool(apart)
        return [text + f" Rely less on {_clusters(weak)}." * bool(weak)]
    bar = DOUBTFUL if least < DOUBTFUL else STABLE
    weak = [cluster for cluster, index in enumerate(verdict.stability) if index < bar]
    firm = [cluster for cluster, index in enumerate(verdict.stability) if index >= STABLE]
    return [
        "This division does not reproduce: resampled rows give other clusters (stability "
        f"{span}). Do not rely on {_clusters(weak)}"
        + f", though {_clusters(firm)} hold{'s' * (len(firm) == 1)}" * bool(firm)
        + ". Try fewer clusters, other columns or more rows."
    ]


def _clusters(numbers: Sequence[int]) -> str:
    return f"cluster{'s' * (len(numbers) > 1)} {_joined(numbers, 'and')}"


def _joined(items: Sequence[object], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(map(str, items[:-1])), *map(str, items[-1:])]))


def of_rule(rule: Rule) -> str:
    return (
        f"catches {_percent(rule.recall)} of the cluster, and {_percent(rule.precision)} of the "
        "rows that it catches belong"
    )


def _percent(share: float) -> str:
    """Only all is 100%."""
    return f"{share if share == 1 else min(share, 0.99):.0%}"


def leading(traits: Sequence[Trait], most: int) -> list[tuple[Trait, str]]:
    """The first traits that say something new, each with the columns that say the same."""
    found = []
    leads = [trait for trait in traits if trait.follows is None and trait.says_something]
    for lead in leads[:most]:
        names = [trait.column for trait in traits if trait.follows == lead.column]
        if len(names) > _FOLLOWERS + 1:
            names[_FOLLOWERS:] = [f"{len(names) - _FOLLOWERS:,} more"]
        found.append((lead, _joined(names, "and")))
    return found


def of_drift(drift: Drift, titles: Sequence[str]) -> list[str]:
    then, now = sum(drift.sizes_then), sum(drift.sizes_now) or 1
    lines = [f"Shares of the clusters, in {counted(then, 'fitted row')} and now:"]
    for at in drift.shown_clusters():
        had, has = share(drift.sizes_then[at], then), share(drift.sizes_now[at], now)
        lines.append(f"  {titles[at]}: {had}, now {has}")
    return lines + [f"Warning: {alarm}" for alarm in drift.alarms]


def of_moves(moves: Moves, titles: Sequence[str]) -> list[str]:
    """A sentence, and then the largest moves."""
    total, changed = int(moves.counts.sum()), moves.changed
    count = f"{changed:,} of {counted(total, 'row')} ({share(changed, total or 1)})"
    text = f"The new model puts {count} in another cluster than the previous model does."
    if moves.gone is not None and moves.keys is not None:
        text = (
            f"Since the previous output, {count} changed their cluster. New rows: "
            f"{moves.new.sum():,}. Gone: {moves.gone.sum():,}. They were matched by "
            f"{moves.keys.name!r}."
        )
        text += " Check that the output is the previous model's own." * (2 * changed > total)
    largest = moves.largest(_MOVES, 0)
    return [text, *(f"  {titles[old]} to {titles[new]}: {size:,}" for old, new, size, _ in largest)]


def level(difference: float) -> str:
    if abs(difference) < _HIGH:
        return "near average"
    return "very " * (abs(difference) >= _VERY_HIGH) + ("high" if difference > 0 else "low")


def described(profiles: list[Profile]) -> list[Profile]:
    """The clusters that get words of their own."""
    return profiles if len(profiles) <= MANY_CLUSTERS else profiles[:SHOWN_OF_MANY]


def of_sizes(profiles: list[Profile]) -> list[str]:
    """What stands in for the clusters that are not described."""
    if (shown := len(described(profiles))) == len(profiles):
        return []
    sizes = [profile.size for profile in profiles]
    is_by_size = sizes == sorted(sizes, reverse=True)
    return [
        f"The {len(sizes):,} clusters have {min(sizes):,} to {max(sizes):,} rows, with a median of "
        f"{statistics.median_low(sizes):,}. Only the "
        f"{f'{shown} largest' if is_by_size else f'first {shown}'} are shown."
    ]


def share(size: float, total: int) -> str:
    """A small share keeps two digits."""
    percent = 100 * size / total
    return f"{percent:.0f}%" if percent >= 1 or not size else f"{percent:.2g}%"


def of_profiles(
    profiles: list[Profile],
    titles: Sequence[str],
    stability: Sequence[float] | None,
    rules: Sequence[Rule] | None,
    loads: Sequence[float] | None = None,
) -> list[list[str]]:
    total, groups = sum(profile.size for profile in profiles), []
    for cluster, size, traits in described(profiles):
        lines = [f"{titles[cluster]}: {counted(size, 'row')} ({share(size, total)})"]
        if loads:
            lines[0] += f", load {rounded(loads[cluster])}"
        if stability:
            lines[0] += f", stability {stability[cluster]:.2f}"
        if rules:
            lines += [f"  Rule: {rules[cluster]}", f"    ({of_rule(rules[cluster])})"]
        leads = leading(traits, _TRAITS)
        for trait, alike in [own for own in leads if abs(own[0].difference) >= _HIGH] or leads[:1]:
            (value, overall), span = trait.shown(), trait.shown_range()
            basis = trait.shown_basis(size)
            verdict = "" if trait.category else f"{level(trait.difference)}; "
            lines.append(
                f"  {trait.column}: {value}"
                + f", typically {span}" * bool(span)
                + f" ({verdict}all rows {overall})" * bool(overall)
                + f", {basis}" * bool(basis)
                + f"; likewise {alike}" * bool(alike)
            )
        lines += ["  Near the average in every column."] * bool(traits and not leads)
        groups.append(lines)
    if not profiles[0].traits:
        groups = [[line for lines in groups for line in lines]]
    return [of_sizes(profiles), *groups]
