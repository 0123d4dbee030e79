"""The command."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import centroidal as ct
from centroidal.cli import main
from centroidal.cli._options import in_flags
from support import customers, noise, run_python


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers(300)[0].to_csv("in.csv", index_label="id")
    return tmp_path


def command(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "centroidal", *arguments], check=False, **options)


def test_by_default_it_describes_the_clusters_and_writes_nothing(capsys):
    assert main(["fit", "in.csv"]) == main(["fit", "in.csv"]) == 0
    printed, errors = capsys.readouterr()
    assert printed == 2 * in_flags(f"{ct.cluster_table('in.csv')}\n")
    for part in (
        "300 rows",
        "Numeric: age, spend",
        "Left out: id (identifier)",
        "k = 3",
        "Cluster 2:",
    ):
        assert part in printed
    assert (errors, os.listdir()) == ("", ["in.csv"])


def test_json_and_the_options_for_columns(capsys):
    options = "--k-range 4:5 --columns age,spend plan --exclude spend --scale none"
    main(["fit", "in.csv", "--json", *options.split()])
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], sum(found["sizes"]), len(found["sizes"])) == (
        300,
        300,
        found["n_clusters"],
    )
    assert found["n_clusters"] in (4, 5)
    assert (found["columns"]["numeric"], found["columns"]["categorical"]) == (["age"], ["plan"])
    assert found["columns"]["ignored"]["spend"] == "excluded"


def test_the_options_for_weights(folder):
    options = (
        "-k 4 --weight age --details -o out.csv --column-weights spend=0.5,plan=2 city=1 in.csv"
    )
    assert main(["fit", *options.split()]) == 0
    weights = {"spend": 0.5, "plan": 2, "city": 1}
    expected = ct.cluster_table("in.csv", 4, weight="age", column_weights=weights)
    written = pd.read_csv("out.csv")
    assert (written["cluster"].tolist(), list(written)[-1]) == (
        expected.labels_.tolist(),
        "unusual",
    )


def test_predict_repeats_the_fit_through_pipes(folder):
    content = (folder / "in.csv").read_bytes()
    fit = command(
        "fit", "-", "-k", "3", "-o", "-", "--model", "m", input=content, capture_output=True
    )
    predict = command("predict", "m", "-", input=content, capture_output=True)
    assert fit.stdout == predict.stdout
    assert [line[:-2] for line in fit.stdout.splitlines()[1:]] == content.splitlines()[1:]
    assert (fit.stderr.startswith(b"standard input: 300 rows"), predict.stderr) == (True, b"")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit empty.csv -o out.csv", "empty.csv is empty"),
        ("fit header.csv -o out.csv", "header but no rows"),
        ("fit nope.csv -o out.csv", "nope.csv: No such file"),
        ("fit in.csv -o out.csv --model nowhere/m", "cannot write nowhere/m"),
        ("fit in.csv --report .", "cannot write ."),
        ("fit in.csv -o out/", "cannot write out/"),
        ("fit --exclude nope in.csv", "--exclude names 'nope'"),
        ("fit in.csv --sheet 2", "no workbook"),
        ("fit in.csv -o ./in.csv", "is the input"),
        ("fit in.csv -o out.csv --report out.csv", "same file"),
        ("fit in.csv -o out.pdf", "cannot write .pdf"),
        ("fit in.csv -k 301 -o out.csv", "-k is 301, but only 300 rows"),
        ("fit in.csv --k-range 2:300", "--k-range must end between 2 and 299"),
        ("fit in.csv --categorical nope", "--categorical names 'nope'"),
        ("fit in.csv --method fuzzy --metric cosine", "fuzzy has no --metric 'cosine'"),
        ("fit in.csv --details", "--details go into the table"),
        ("fit in.csv --details -o out.npy", "no room for --details"),
        ("fit in.csv --weight plan", "the --weight column 'plan' holds no numbers"),
        ("fit in.csv --column-weights id=2", "--column-weights names 'id'"),
        ("predict model in.csv -o out.csv --report out.csv", "same file"),
        ("sql plain", "holds a KMeans for arrays"),
        ("predict model narrow.csv -o out.csv", "lacks 1 column that the model needs: 'age'"),
        ("predict model in.csv -o model", "is the input"),
        ("predict in.csv model", "in.csv is not a centroidal model"),
        ("predict plain in.csv", "holds a KMeans for arrays"),
    ],
)
def test_a_failure_is_one_line_and_leaves_no_file(arguments, message, folder, capsys):
    (folder / "empty.csv").touch()
    (folder / "header.csv").write_text("a,b\n")
    pd.read_csv("in.csv").drop(columns="age").to_csv("narrow.csv")
    ct.cluster_table("in.csv", 2).save("model")
    ct.KMeans(2).fit(noise()).save("plain")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(arguments.split()) == 1
    printed, errors = capsys.readouterr()
    assert (printed, errors.count("\n")) == ("", 1)
    assert message in errors
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_text_from_a_file_cannot_steer_the_terminal_or_break_its_encoding(folder, encoding):
    (folder / "odd.csv").write_text("\x1b[31m年龄,b\n1,2\n3,9\n8,1\n", encoding="utf-8")
    done = command(
        "fit", "odd.csv", capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}
    )
    assert (done.returncode, b"\x1b" in done.stdout) == (0, False)
    assert rb"\u5e74" in done.stdout


def test_tables_sql_and_errors_survive_the_encoding_of_a_pipe(folder):
    (folder / "odd.csv").write_bytes("年龄,b\r\n1,2\r\n3,9\r\n8,1\r\n".encode())
    ct.cluster_table("odd.csv", 2).save("m")
    options = {"capture_output": True, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    table = command("predict", "m", "odd.csv", **options).stdout
    assert (table.startswith("年龄,b,cluster\n".encode()), b"\r" in table) == (True, False)
    assert "年龄".encode() in command("sql", "m", **options).stdout
    assert rb"\u5e74" in command("predict", "m", "in.csv", **options).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar():
    code = """
        import os, pty, sys, termios
        from centroidal.cli import _commands, main
        _commands._PATIENCE = 0
        reader, writer = pty.openpty()
        termios.tcsetwinsize(writer, (24, 100))
        sys.stderr = open(writer, "w")
        main(["fit", "in.csv"])
        print(b"% |" in os.read(reader, 9999))
    """
    assert run_python(code).endswith("True\n")


def test_a_missing_extra_is_named():
    code = """
        import sys
        from centroidal.cli import main
        sys.modules["polars"], sys.stderr = None, sys.stdout
        main(["fit", "in.csv"])
    """
    assert 'pip install ".[cli]"' in run_python(code)
