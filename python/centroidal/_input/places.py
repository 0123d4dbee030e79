"""Columns of latitude and longitude."""

import re
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from centroidal._input.arrays import Floats

DEGREES = 90, 180
"""The largest latitude and longitude."""
# In degrees. Places with no wider gap go all round the globe.
_LEAST_GAP = 20
_WORDS = {
    "latitude": "lat|latitud[eo]?|latitudine|breitengrad|широта|纬度|緯度|위도",
    "longitude": "lon|lng|long|longitud[eo]?|longitudine|längengrad|долгота|经度|経度|經度|경도",
}
_ABBREVIATIONS = {"lat", "lon", "lng", "long"}
_AXES = {"n", "e", "s", "w", "north", "east", "south", "west", "x", "y"}


def coordinate_of(name: Hashable) -> Literal["latitude", "longitude"] | None:
    """What a column holds, if a word of its name says so."""
    words = _words(name)
    is_latitude, is_longitude = (
        any(re.fullmatch(pattern, word) for word in words) for pattern in _WORDS.values()
    )
    return None if is_latitude == is_longitude else "latitude" if is_latitude else "longitude"


def are_a_pair(latitude: Hashable, longitude: Hashable) -> bool:
    """Whether two names of coordinates leave little doubt, as `lat_ms` and `long_calls` do not.

    An abbreviation may stand for another word, so then the rest of the two names must agree.
    """
    names = [set(_words(name)) for name in (latitude, longitude)]
    rests = [{word for word in words - _AXES if not coordinate_of(word)} for words in names]
    return rests[0] == rests[1] or not _ABBREVIATIONS & (names[0] | names[1])


def _words(name: Hashable) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def check_order(names: Sequence[Hashable] | None, name: str = "X") -> None:
    """Swapped columns are often in range, and would then give wrong distances in silence."""
    if names and len(names) == 2 and list(map(coordinate_of, names)) == ["longitude", "latitude"]:
        raise ValueError(
            f"the columns of {name} are {list(names)}, which look swapped: the haversine takes "
            f"latitude first; pass {name}[{list(names)[::-1]}]"
        )


def western_edge(longitudes: Floats) -> float:
    """A meridian in the widest stretch without a place, at which a map is best cut."""
    ordered = np.sort(longitudes[~np.isnan(longitudes)])
    gaps = np.diff(ordered, prepend=ordered[-1:] - 360)
    # The usual cut stays unless another is clearly better.
    if not len(gaps) or gaps[0] >= gaps.max() / 2 or gaps.max() < _LEAST_GAP:
        return -180.0
    return float(ordered[gaps.argmax()] - gaps.max() / 2)


def unwrapped(longitudes: Floats, edge: float) -> Floats:
    """Longitudes that rise eastwards from `edge`, beyond 180 if need be."""
    return np.where(longitudes < edge, longitudes + 360, longitudes)


def wrapped(longitude: float) -> float:
    return longitude - 360 if longitude > 180 else longitude
