import shutil

import pytest
from reports.samples import FORMAT_1, HOSTILE, report_of, saying

from pytest_execugraph.reports import files

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on the PATH")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. The test fails if the page logs an error or asks for another file."""
    pages, trouble = [], []

    def show(report, **options):
        files.save(report, path := tmp_path / "report.html")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.goto(path.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert trouble == []


def names(page):
    shown = "rows => rows.filter(row => row.offsetHeight).map(row => row.dataset.name)"
    return page.eval_on_selector_all(".problem", shown)


def test_500_problems_can_be_filtered_and_sorted(show):
    kinds = files.load(FORMAT_1).problems
    rows = [kinds[n % 3].model_copy(update={"id": f"p{n}", "seconds": n}) for n in range(500)]
    page = show(report_of(rows))
    assert len(names(page)) == 500
    page.fill("#search", "P49 numbers")
    assert names(page) == ["p491", "p494", "p497", "p492", "p495", "p498"]
    page.select_option("#status", "solved")
    page.select_option("#order", "seconds")
    assert names(page) == ["p498", "p495", "p492"]
    page.select_option("#outcome", "syntax")
    assert page.inner_text("#shown") == "0 of 500 shown"


def test_a_problem_can_be_read_without_javascript(show):
    page = show(files.load(FORMAT_1), java_script_enabled=False)
    assert page.is_hidden("#filters") and "compares n" not in page.inner_text("body")
    page.click("[data-name=clamp] > summary")
    text = page.inner_text("[data-name=clamp]")
    for part in ("-    return max(n, low)", "assert 9 == 5", "no test ran this", "It compares n"):
        assert part in text


def test_foreign_text_is_shown_and_fits_a_phone(show):
    page = show(saying(HOSTILE), viewport={"width": 360, "height": 700})
    page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
    assert "</script><marquee>@octocat" in page.inner_text(".feedback")
    assert page.locator("marquee, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_follows_the_colour_scheme(show):
    page = show(files.load(FORMAT_1), color_scheme="light")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == "rgb(18, 21, 26)"
