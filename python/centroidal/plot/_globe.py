"""Places on a map, in their true proportions."""

from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from centroidal import _native
from centroidal._input.arrays import Floats
from centroidal._input.places import unwrapped, western_edge, wrapped

_KM_PER_DEGREE = 111.195
# Places are seen from the pole if all lie beyond the first latitude, some beyond the second, and
# they span this many degrees of longitude.
_POLAR = 45, 75, 90


class Chart(NamedTuple):
    """Longitude against latitude, to scale at the middle latitude; or else a view of a pole."""

    edge: float
    latitude: float
    is_polar: bool

    @classmethod
    def of(cls, places: Floats) -> "Chart":
        south, north = places[:, 0].min(), places[:, 0].max()
        edge = western_edge(places[:, 1])
        extent = max(south, -north), max(north, -south), np.ptp(unwrapped(places[:, 1], edge))
        return cls(edge, float(south + north) / 2, bool(np.greater(extent, _POLAR).all()))

    def points(self, places: Floats) -> Floats:
        if not self.is_polar:
            return np.column_stack([unwrapped(places[:, 1], self.edge), places[:, 0]])
        x, y, _ = _native.directions(places * [0, 1]).T
        reach = _KM_PER_DEGREE * (90 - np.abs(places[:, :1]))
        return np.asarray(reach * np.column_stack([y, -np.sign(self.latitude) * x]))

    def dress(self, ax: Axes, adjustable: Literal["box", "datalim"] = "datalim") -> None:
        if self.is_polar:
            up, pole = ("180°", "north") if self.latitude > 0 else ("0°", "south")
            ax.set(xlabel=f"km from the {pole} pole towards 90° E", ylabel=f"km towards {up}")
        else:
            ax.set(xlabel="longitude", ylabel="latitude")
            ax.xaxis.set_major_formatter(lambda value, _: _degrees(wrapped(value)))
            ax.yaxis.set_major_formatter(
                lambda value, _: _degrees(value) if abs(value) <= 90 else ""
            )
            ax.locator_params("x", nbins=6)
        stretch = 1 if self.is_polar else 1 / np.cos(np.radians(self.latitude))
        ax.set_aspect(stretch, adjustable=adjustable)


def _degrees(value: float) -> str:
    return f"{round(value, 7) + 0:.9g}°"
