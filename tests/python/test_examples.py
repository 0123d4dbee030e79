"""The examples and the manual's code run, and show what they claim to."""

import html
import re
import shlex
import subprocess
import sys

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
RECIPES = [
    "customer_segments",
    "vector_index",
    "near_duplicates",
    "territories",
    "load_curves",
    "natural_breaks",
    "watermelon",
]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def run_example(name, *arguments):
    return subprocess.check_output(
        [sys.executable, ROOT / "examples" / f"{name}.py", *arguments], text=True
    )


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def numbers(pattern, printed):
    return [float(number.replace(",", "")) for number in re.findall(pattern, printed)]


def recipe_outputs():
    return blocks(ROOT / "docs" / "recipes.md", "text")


@pytest.mark.parametrize("name", SHOWN)
def test_example(name):
    assert SHOWN[name] in run_example(name)


@pytest.mark.parametrize("name", ["quantise_colours", "choose_k", "methods"])
def test_example_with_a_picture(name, tmp_path):
    run_example(name, "picture.png")
    assert (tmp_path / "picture.png").stat().st_size > 20_000


def test_recipe_for_customer_segments(tmp_path):
    run_example("make_customers", "customers.csv")
    assert run_example("customer_segments", "customers.csv") in recipe_outputs()
    assert (tmp_path / "segments.xlsx").exists()


def test_recipe_for_a_vector_index():
    printed = run_example("vector_index")
    assert "128 bytes a vector become 8" in printed
    one, four, eight = numbers(r"(\d+)%", printed)
    assert 40 < one < 65
    assert 85 < four <= eight
    assert eight >= 95


def test_recipe_for_near_duplicates():
    printed = run_example("near_duplicates")
    assert "found 500 of 500 copies, and 0 others" in printed
    assert "kept 10,000 of 10,500 rows" in printed
    assert numbers(r"([\d.]+)% of all pairs", printed)[0] < 6


def test_recipe_for_territories(tmp_path):
    printed = run_example("territories", "picture.png")
    free, balanced = numbers(r"to ([\d,]+) parcels", printed)
    capacity = numbers(r"capacity of ([\d,]+)", printed)[0]
    assert balanced <= capacity < free / 4
    assert (tmp_path / "picture.png").stat().st_size > 20_000


def test_recipe_for_load_curves(tmp_path):
    printed = run_example("load_curves", "picture.png")
    kinds = {kind: int(hour) for hour, kind in re.findall(r"(\d+):00: (.*)", printed)}
    assert kinds == {"home": 19, "office": pytest.approx(13, abs=2), "bakery": 4}
    assert (tmp_path / "picture.png").stat().st_size > 20_000


def test_recipe_for_natural_breaks():
    assert run_example("natural_breaks") in recipe_outputs()


def test_recipe_for_the_watermelons(tmp_path):
    printed = run_example("watermelon", "picture.png")
    # These are the means that the book prints.
    assert printed.startswith("iteration 1: (0.493, 0.207) (0.394, 0.066) (0.602, 0.396)\n")
    assert printed in recipe_outputs()
    assert (tmp_path / "picture.png").stat().st_size > 20_000


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "(?:python|console)")],
    ids=lambda page: page.name,
)
def test_a_page_runs_and_its_commands_print_what_it_shows(page):
    run_example("make_customers", "customers.csv")
    if "make_transactions" in page.read_text(encoding="utf-8"):
        run_example("make_transactions", "december.csv", "1000000")
        run_example("make_transactions", "january.csv", "1000000", "2026-01-31")
    for step in "".join(blocks(page, "console")).split("$ ")[1:]:
        command, shown = step.split("\n", 1)
        printed = subprocess.check_output(
            [sys.executable, "-m", *shlex.split(command)], encoding="utf-8"
        )
        first, *later = shown.split("...")
        assert printed.startswith(first)
        assert all(part.strip() in printed for part in later)
    run_python("\n".join(blocks(page, "python")))


def test_the_built_manual_shows_the_code_of_its_examples(tmp_path):
    options = ["--config-file", ROOT / "mkdocs.yml", "--site-dir", tmp_path]
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", *options], check=True)
    markup = "".join(page.read_text(encoding="utf-8") for page in tmp_path.rglob("*.html"))
    shown = html.unescape(re.sub("<[^>]*>", "", markup))
    assert not re.findall(r"-+ *8 *< *-+.*", shown)
    for name in [*SHOWN, *RECIPES, "quantise_colours", "service"]:
        code = (ROOT / "examples" / f"{name}.py").read_text(encoding="utf-8")
        assert code.strip() in shown, name
