"""The examples run, and show what they claim to."""

import pytest

from support import ROOT, run_python

SHOWN = {
    "misspelt_names": "'Kopenhagen': 'Copenhagen', 'San Fransisco': 'San Francisco'",
    "time_series": "series, 100% alike",
    "graph": "depots at [(",
    "mixed_table": "volunteer",
    "preprocessing": "20 centres: 9",
    "semi_supervised": "178 give 9",
}


@pytest.mark.parametrize("name", SHOWN)
def test_example(name):
    code = f"import runpy; runpy.run_path({str(ROOT / 'examples' / f'{name}.py')!r})"
    assert SHOWN[name] in run_python(code)
