"""Prints the lowest versions that pyproject.toml allows users and the tests, as pins for pip."""

import re
import tomllib
from itertools import chain
from pathlib import Path

settings = tomllib.loads((Path(__file__).resolve().parents[1] / "pyproject.toml").read_text())
project = settings["project"]
extras = project["optional-dependencies"].values()
for requirement in chain(project["dependencies"], *extras, settings["dependency-groups"]["test"]):
    if floor := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
