"""The report, in a real browser."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import centroidal as ct
from support import customers

HOSTILE = '</text><img src=x onerror="document.title=1">$x^$'


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    page, outside = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: outside.append(request.url))
    page.on("pageerror", outside.append)

    def shown(result):
        result.write_report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        assert outside == [page.url]
        return page

    yield shown
    page.close()


def test_it_has_every_part_and_fits_a_phone(show):
    frame = customers(300)[0].round()
    result = ct.cluster_table(frame)
    page = show(result)
    assert page.inner_text("h1") == "3 clusters in the table"
    assert "k = 3, of 2 to 10" in page.inner_text("body")
    for figure in ("map", "silhouette", "curves"):
        assert page.locator(f"#{figure} svg").bounding_box()["height"] > 200
    assert f"{result.sweep.silhouette[1]:.3f}" in page.text_content("#silhouette")
    for cluster, card in enumerate(page.locator(".cluster").all()):
        assert f"{frame['spend'][result.labels_ == cluster].mean():,.0f}" in card.inner_text()
    typical = pd.read_csv(io.StringIO(page.inner_text(".wide")), sep="\t")
    assert len(typical) == 9
    assert (result.predict(typical) == typical["Cluster"]).all()
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_names_stay_text_and_chinese_ones_render(show):
    steps = np.arange(30)
    frame = pd.DataFrame(
        {"年龄": steps % 3 * 9 + steps % 2, HOSTILE: steps % 5, "id": [f"<b>{at}" for at in steps]}
    )
    page = show(ct.cluster_table(frame, 3))
    assert page.locator("img, b, script").count() == 0
    for part in ("#map", ".cluster", ".wide"):
        assert HOSTILE in page.text_content(part)
        assert "年龄" in page.text_content(part)
    # A font that lacked these would draw the same box for each.
    cell, pictures = page.locator(".wide th").nth(1), set()
    for character in "年龄":
        cell.evaluate("(cell, text) => cell.textContent = text", character)
        pictures.add(cell.screenshot())
    assert len(pictures) == 2


@pytest.mark.parametrize("k", [1, 2])
def test_a_single_column_with_gaps(show, k):
    page = show(ct.cluster_table({"x": [1, 2, None, 8, 9.5]}, k))
    assert page.locator(".cluster").count() == k
