"""Written tables hold the values that came in, and a failed write leaves nothing."""

import datetime
import io
import os
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

import centroidal as ct
from centroidal._common import atomic
from centroidal.cli import main
from support import customers

DAYS = [(1900, 1, 1), (1900, 2, 28), (1900, 3, 1), (2024, 2, 29), (1899, 12, 31), (1776, 7, 4)]
COLUMNS = {
    "x": [1.5, 2.0, 9.0, 8.0, 3.0, 7.0],
    "day": [datetime.date(*day) for day in DAYS],
    "moment": [datetime.datetime(*day, 6, 30) for day in DAYS],
    "price": list(
        map(Decimal, ["19.99", "0.10", "-3.00", "1000.00", "0.00", "1234567890123456.78"])
    ),
    "text": ["<r>a&b</r>", "=1", "b", "c", "d", "e"],
}
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")


def written(source, format):
    ct.cluster_table(source, 2, columns=["x"]).write(stream := io.BytesIO(), format=format)
    stream.seek(0)
    return stream


def sheet_columns(stream):
    return {
        name: cells
        for name, *cells in zip(*openpyxl.load_workbook(stream).active.values, strict=True)
    }


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame])
def test_dates_and_decimals_of_a_frame(hold):
    assert (
        pl.read_parquet(written(hold(COLUMNS), "parquet")).drop("cluster").to_dict(as_series=False)
        == COLUMNS
    )
    found = sheet_columns(written(hold(COLUMNS), "xlsx"))
    # A workbook has no dates before 1900, and no numbers of over 15 digits.
    assert found["day"] == [
        *(datetime.datetime(*day) for day in DAYS[:4]),
        "1899-12-31",
        "1776-07-04",
    ]
    assert found["moment"] == COLUMNS["moment"][:4] + list(map(str, COLUMNS["moment"][4:]))
    assert found["price"] == [19.99, 0.1, -3, 1000, 0, "1234567890123456.78"]
    assert found["text"] == COLUMNS["text"]


def test_dates_of_a_workbook():
    source = written(pd.DataFrame(COLUMNS)[:4], "xlsx").read()
    again = sheet_columns(written(io.BytesIO(source), "xlsx"))
    assert all(again[name] == cells for name, cells in sheet_columns(io.BytesIO(source)).items())
    found = pl.read_parquet(written(io.BytesIO(source), "parquet"))
    assert [found[name].to_list() for name in ("day", "moment")] == [
        COLUMNS["day"][:4],
        COLUMNS["moment"][:4],
    ]


def test_digits_that_a_float_would_lose_stay_text():
    source = io.BytesIO(b"x,long\n1.5,0.12345678901234567891\n2,1.5\n9,3.5\n")
    assert pl.read_parquet(written(source, "parquet")).row(0)[:2] == (1.5, "0.12345678901234567891")


@pytest.mark.parametrize("refused", ["open", "replace"])
def test_a_workbook_that_windows_has_locked_is_kept(refused, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    customers(60)[0].to_csv("in.csv")
    (tmp_path / "out.xlsx").write_bytes(b"old")
    original = getattr(Path, refused)

    def locked(path, *arguments):
        if any(str(part).endswith("out.xlsx") for part in (path, *arguments)):
            raise PermissionError(13, "Access is denied")
        return original(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(atomic, "_IS_WINDOWS", True)
        patch.setattr(atomic, "_PAUSES", (0, 0))
        patch.setattr(Path, refused, locked)
        assert main(["fit", "in.csv", "-k", "2", "-o", "out.xlsx"]) == 1
    assert "open in another program, such as Excel" in capsys.readouterr().err
    assert (tmp_path / "out.xlsx").read_bytes() == b"old"
    assert sorted(os.listdir()) == ["in.csv", "out.xlsx"]


def command(folder, prelude, output):
    customers(3000)[0].to_csv(folder / "in.csv", index=False)
    (folder / "temporary").mkdir()
    code = f"{prelude}; import sys, centroidal.cli; sys.exit(centroidal.cli.main())"
    done = subprocess.run(
        [sys.executable, "-c", code, "fit", "in.csv", "-k", "2", "-o", output],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder / "temporary")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert sorted(path.name for path in folder.rglob("*")) == ["in.csv", "temporary"]
    assert (done.returncode > 0, done.stderr.count("\n")) == (True, 1), done.stderr
    return done.stderr


@posix_only
@pytest.mark.parametrize("output", ["out.xlsx", "out.csv", "out.parquet"])
def test_a_write_that_runs_out_of_room(output, tmp_path):
    prelude = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000,) * 2)"
    assert "File too large" in command(tmp_path, prelude, output)


@posix_only
def test_a_closed_terminal_during_a_write(tmp_path):
    prelude = (
        f"import os, signal; signal.signal({signal.SIGHUP}, signal.SIG_DFL); "
        f"os.fsync = lambda _: os.kill(os.getpid(), {signal.SIGHUP})"
    )
    assert "interrupted" in command(tmp_path, prelude, "out.xlsx")
