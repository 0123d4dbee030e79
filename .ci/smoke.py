"""Uses an installation that has no extras."""

import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import centroidal as ct

rows = [[0, 0], [0, 1], [9, 0], [9, 1]]
with tempfile.TemporaryDirectory() as folder:
    ct.KMeans(2, random_state=0).fit(rows).save(Path(folder, "model"))
    assert ct.load(Path(folder, "model")).score(rows) == -1

for name, extra in {"plot": "plot", "cluster_table": "cli", "dask": "dask"}.items():
    try:
        getattr(ct, name)
        message = "no error"
    except ModuleNotFoundError as error:
        message = str(error)
    assert f'pip install ".[{extra}]"' in message, message

command = shutil.which("centroidal", path=sysconfig.get_path("scripts"))
done = subprocess.run([command, "fit", "table.csv"], capture_output=True, text=True, check=False)
assert (done.returncode, ".[cli]" in done.stderr) == (1, True), done.stderr
ct.show_config()
