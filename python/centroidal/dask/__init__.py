"""k-means for a Dask array or data frame, on one machine or many."""

from centroidal._common.extras import require

require("dask", "centroidal.dask", "dask")

from centroidal.dask._kmeans import KMeans

__all__ = ["KMeans"]
