"""Pictures of clusterings. Every function takes ``ax=`` and returns the Axes."""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "centroidal.plot needs matplotlib; install it with: pip install 'centroidal[plot]'",
        name=error.name,
    ) from error

from centroidal.plot._curves import elbow, silhouette_curve, sweep
from centroidal.plot._diagram import silhouette
from centroidal.plot._map import clusters

__all__ = ["clusters", "elbow", "silhouette", "silhouette_curve", "sweep"]
