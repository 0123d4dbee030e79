"""The report, in a real browser."""

import contextlib
import html
import io
import shutil
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import Error, sync_playwright

import centroidal as ct
from support import customers, unavailable

HOSTILE = '</text><img src=x onerror="document.title=1">$x^$'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if (program := shutil.which("chromium")) is None:
        (unavailable if sys.platform == "linux" else pytest.skip)("needs chromium")
    # A confined browser, such as a snap, starts but cannot read temporary files.
    (blank := tmp_path_factory.mktemp("browser") / "blank.html").write_text("<p>")
    with contextlib.ExitStack() as stack:
        try:
            playwright = stack.enter_context(sync_playwright())
            started = playwright.chromium.launch(executable_path=program)
            started.new_page().goto(blank.as_uri())
        except (Error, OSError) as error:
            unavailable(f"chromium cannot open a local page: {str(error).splitlines()[0]}")
        yield started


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
        name = "spend" if "spend" in result.rules[cluster].text else "age"
        assert f"{frame[name][result.labels_ == cluster].median():,.0f}"[:-1] in card.inner_text()
    typical = pd.read_csv(io.StringIO(page.inner_text("#typical")), sep="\t")
    assert len(typical) == 9
    assert (result.predict(typical) == typical["Cluster"]).all()
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_names_stay_text(show):
    steps = np.arange(30)
    frame = pd.DataFrame(
        {"年龄": steps % 3 * 9 + steps % 2, HOSTILE: steps % 5, "id": [f"<b>{at}" for at in steps]}
    )
    page = show(ct.cluster_table(frame, 3, column_weights={HOSTILE: 1}))
    assert page.locator("img, b, script").count() == 0
    for part in ("#map", ".cluster", ".wide"):
        assert HOSTILE in page.text_content(part)
        assert "年龄" in page.text_content(part)


def test_it_defends_the_clusters_and_shows_unusual_rows(show):
    frame = customers(300)[0].round()
    frame.loc[7, "spend"] = 123_456
    result = ct.cluster_table(frame)
    page = show(result)
    assert page.inner_text(".verdict").startswith("Separate groups")
    for cluster, card in enumerate(page.locator(".cluster").all()):
        assert f"stability {result.stability[cluster]:.2f}" in card.inner_text()
        assert result.rules[cluster].text in card.inner_text()
    assert "123456" in page.inner_text("#unusual")


def test_the_page_for_new_rows_keeps_text_as_text(show):
    frame = customers(300)[0].rename(columns={"spend": HOSTILE}).replace("Oslo", HOSTILE)
    changed = frame.assign(**{HOSTILE: frame[HOSTILE] * 100, "city": HOSTILE})
    page = show(ct.cluster_table(frame).label(changed))
    assert page.locator("img, script").count() == 0
    assert HOSTILE in page.inner_text(".verdict")
    assert page.locator("#columns .alarm").count() == 2


def draws_chinese(element):
    # A font that lacked these would draw the same box for each.
    screenshots = set()
    for character in "年龄":
        element.evaluate("(element, text) => element.textContent = text", character)
        screenshots.add(element.screenshot())
    return len(screenshots) == 2


def test_chinese_names_render(browser, show):
    with browser.new_page() as blank:
        if not draws_chinese(blank.locator("body")):
            unavailable("needs a font for Chinese, such as Debian's fonts-wqy-microhei")
    page = show(ct.cluster_table({"年龄": [1, 2, 8, 9.5]}, 2))
    assert draws_chinese(page.locator(".wide th", has_text="年龄").element_handle())


@pytest.mark.parametrize("k", [1, 2])
def test_a_single_column_with_gaps(show, k):
    page = show(ct.cluster_table({"x": [1, 2, None, 8, 9.5]}, k))
    assert page.locator(".cluster").count() == k


def page_of(result):
    result.write_report(page := io.BytesIO())
    return " ".join(page.getvalue().decode().split())


def test_plots_count_the_whole_table():
    frame = customers(30_000)[0]
    frame.loc[:500, "age"] = np.nan
    result = ct.cluster_table(frame, 3)
    page = page_of(result)
    assert "3 clusters of 30,000 rows<" in page
    assert all(f">{at} ({size:,})<" in page for at, size in enumerate(result.sizes))


def test_the_table_of_clusters_is_shaded_and_has_shares_of_sums(tmp_path):
    frame = customers(300)[0]
    result = ct.cluster_table(frame, 3)
    shares = frame["spend"].groupby(result.labels_).sum() / frame["spend"].sum()
    table = page_of(result).split('id="overview"')[1].split("</table>")[0]
    assert all(f"{share:.0%} of the sum" in table for share in shares)
    result.write(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Clusters"]
    rows = {(row[0].value, row[1].value): row[3:] for row in sheet.iter_rows()}
    assert [own.value for own in rows["spend", "share of the sum"]] == pytest.approx(list(shares))
    high, low = (
        rows["spend", "median"][at].fill.fgColor.rgb for at in (shares.idxmax(), shares.idxmin())
    )
    assert (high[2:4] > high[6:], low[2:4] < low[6:]) == (True, True)


def test_other_ks_stand_side_by_side():
    frame = pd.DataFrame(np.random.default_rng(0).random((600, 1)), columns=["x"])
    result = ct.cluster_table(frame)
    part = page_of(result).split('id="alternatives"')[1].split("</div>")[0]
    for k in result.to_dict()["other_k"]:
        asked, own = (
            ct.cluster_table(frame, k),
            part.split(f"<h3>k = {k} ")[1].split("</section>")[0],
        )
        assert all(f"{size} rows" in own for size in asked.sizes)
        assert all(html.escape(rule.text) in own for rule in asked.rules)
    assert "% in cluster" in part
