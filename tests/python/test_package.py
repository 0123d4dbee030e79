"""The installed package, and what the tests need of the machine."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import centroidal
import support
from support import ROOT, run_python

WHEEL = os.environ.get("CENTROIDAL_WHEEL")


@pytest.mark.skipif(not WHEEL, reason="only for make test WHEEL=path")
def test_the_tests_import_the_wheel():
    assert run_python("import centroidal; print(centroidal.__file__)") == f"{centroidal.__file__}\n"
    folder = Path(centroidal.__file__).resolve().parents[1]
    assert folder != ROOT / "python"
    with zipfile.ZipFile(WHEEL) as wheel:
        for name in wheel.namelist():
            if name.startswith("centroidal/"):
                assert (folder / name).read_bytes() == wheel.read(name), name


def test_the_stub_matches_the_core(tmp_path):
    # An alias cannot be marked as existing only for type checkers, and __all__ is PyO3's own.
    stub = Path(centroidal.__file__).with_name("_native.pyi").read_text(encoding="utf-8")
    aliases = ["__all__", *re.findall(r"^(\w+): TypeAlias", stub, re.MULTILINE)]
    (tmp_path / "aliases").write_text("".join(f"centroidal._native.{name}\n" for name in aliases))
    command = [sys.executable, "-m", "mypy.stubtest", "centroidal._native"]
    options = ["--mypy-config-file", ROOT / "pyproject.toml", "--allowlist", "aliases"]
    subprocess.run([*command, *options], cwd=tmp_path, check=True)


@pytest.mark.parametrize("read", [support.reference, lambda: support.case_file("units.csv")])
@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_missing_data_fails_only_in_ci(read, ci, outcome, tmp_path, monkeypatch):
    monkeypatch.setattr(support, "DATA", tmp_path)
    monkeypatch.setenv("CI", ci)
    with pytest.raises(BaseException, match="CENTROIDAL_DATA") as raised:
        read()
    assert raised.type is outcome.Exception
