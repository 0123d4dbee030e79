"""The core's record of each metric between vectors."""

import functools
import math
from numbers import Real
from typing import NamedTuple

from centroidal import _native


class MetricRecord(NamedTuple):
    """`src/geometry/metric.rs` describes the fields. The defaults are for any other metric."""

    names: tuple[str, ...] = ()
    degree: float = 2
    work: float = 1
    reads_p: bool = False
    of_directions: bool = False
    of_places: bool = False
    has_means: bool = False
    takes_limits: bool = False
    is_separable: bool = False


@functools.lru_cache(16)
def _records(p: float) -> dict[str, MetricRecord]:
    return {
        name: MetricRecord(tuple(names), degree, work, *flags)
        for names, degree, work, flags in _native.metric_records(p)
        for name in names
    }


RECORDS = _records(2)
"""By name or alias."""
PLAIN = {name: own for name, own in RECORDS.items() if name == own.names[0] and not own.reads_p}
"""Those that need no `p`, without aliases. Tables and the command offer these."""
_OTHER = MetricRecord()


def record_of(metric: object, p: object = 2) -> MetricRecord:
    """Takes unchecked parameters, as the fit is what refuses them."""
    if not isinstance(metric, str):
        return _OTHER
    if (record := RECORDS.get(metric, _OTHER)).reads_p:
        return _records(float(p) if isinstance(p, Real) else math.nan)[metric]
    return record
