"""A table's rows as the numbers that are clustered."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Points(NamedTuple):
    matrix: NDArray[Any]
    """Columns are float64, with NaN for a missing value. Vectors keep their type, and have none."""
    has_vector: NDArray[np.bool_] | None = None
    """For vectors, the table's rows that the matrix holds. For columns it holds them all."""
