"""The names that users give to clusters."""

import collections
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from centroidal._common.brief import brief
from centroidal.table._messages import TableError

Names: TypeAlias = Sequence[str | None]
LONGEST = 100


def renamed(names: Names, changes: Mapping[Any, str | None]) -> list[str | None]:
    if not isinstance(changes, Mapping):
        raise TableError(f"the names are {brief(changes)}; pass a dict, as in {{0: 'Regulars'}}")
    found = list(names)
    for key, name in changes.items():
        cluster = names.index(key) if isinstance(key, str) and key in names else key
        cluster = int(cluster) if isinstance(cluster, str) and cluster.isdecimal() else cluster
        if not isinstance(cluster, int | np.integer) or not 0 <= cluster < len(names):
            raise TableError(
                f"there is no cluster {brief(key)}; pass a number from 0 to {len(names) - 1}, or a "
                "present name"
            )
        if name is not None and not (isinstance(name, str) and is_name(name.strip())):
            raise TableError(
                f"{brief(name)} cannot be a name; pass one line of up to {LONGEST} characters"
            )
        found[cluster] = (name or "").strip() or None
    name, count = collections.Counter(filled(found)).most_common(1)[0]
    if count > 1:
        raise TableError(f"two clusters would be named {name!r}; give each its own name")
    return found


def is_name(text: str) -> bool:
    kinds = set(map(unicodedata.category, text))
    return len(text) <= LONGEST and kinds.isdisjoint({"Cc", "Cs", "Zl", "Zp"})


def filled(names: Names) -> list[str]:
    return [name or f"Cluster {cluster}" for cluster, name in enumerate(names)]


def titles(names: Names) -> list[str]:
    """With the number, which the plots and the output show."""
    return [f"{name} ({at})" if name else f"Cluster {at}" for at, name in enumerate(names)]
