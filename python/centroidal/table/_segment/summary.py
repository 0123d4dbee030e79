"""A clustering in plain words."""

import re
import statistics
import textwrap
from typing import Any

from centroidal._selection.sweep import KSweep
from centroidal.table._segment.profile import Profile
from centroidal.table._sheet import counted

_WIDTH = 100
_TRAITS = 5
_NAMES = 60
# Of more clusters than the first number, only the largest few are described.
_MANY_CLUSTERS, _LARGEST_FEW = 60, 12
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


def of_choice(clusters: int, method: str, sweep: KSweep | None) -> list[str]:
    if sweep is None:
        return [f"k = {clusters}, as asked, by {method}."]
    reason = "It is where one more cluster stops paying for itself."
    if sweep.by_vote:
        reason = (
            f"The elbow picks {sweep.elbow_k}, the silhouette {sweep.silhouette_k} and "
            f"Calinski-Harabasz {sweep.calinski_harabasz_k}; k is their median."
        )
    lines = [f"k = {clusters}, of {sweep.ks[0]} to {sweep.ks[-1]}, by {method}. {reason}"]
    if not sweep.has_structure:
        lines.append(
            "No clear clusters: nothing shows that rows thin out between these groups. They may "
            "only cut one cloud into pieces, or there are too few rows to tell."
        )
    if sweep.at_edge:
        lines.append("That is the edge of the range; try a wider one.")
    return lines


def level(difference: float) -> str:
    if abs(difference) < _HIGH:
        return "near average"
    return "very " * (abs(difference) >= _VERY_HIGH) + ("high" if difference > 0 else "low")


def described(profiles: list[Profile]) -> list[Profile]:
    """The clusters that get words of their own."""
    return profiles if len(profiles) <= _MANY_CLUSTERS else profiles[:_LARGEST_FEW]


def of_sizes(profiles: list[Profile]) -> list[str]:
    """What stands in for the clusters that are not described."""
    if (shown := len(described(profiles))) == len(profiles):
        return []
    sizes = [profile.size for profile in profiles]
    return [
        f"The {len(sizes):,} clusters have {min(sizes):,} to {max(sizes):,} rows, with a median of "
        f"{statistics.median_low(sizes):,}. Only the {shown} largest are shown."
    ]


def share(size: int, total: int) -> str:
    """A small share keeps two digits."""
    percent = 100 * size / total
    return f"{percent:.0f}%" if percent >= 1 else f"{percent:.2g}%"


def of_profiles(profiles: list[Profile]) -> list[list[str]]:
    total, groups = sum(profile.size for profile in profiles), []
    for cluster, size, traits in described(profiles):
        lines = [f"Cluster {cluster}: {counted(size, 'row')} ({share(size, total)})"]
        telling = [trait for trait in traits[:_TRAITS] if abs(trait.difference) >= _HIGH]
        for trait in telling or traits[:1]:
            value, overall = trait.shown()
            verdict = "" if trait.category else f"{level(trait.difference)}; "
            lines.append(
                f"  {trait.column}: {value}"
                + (f" ({verdict}all rows {overall})" if overall else "")
            )
        groups.append(lines)
    if not profiles[0].traits:
        groups = [[line for lines in groups for line in lines]]
    return [of_sizes(profiles), *groups]
