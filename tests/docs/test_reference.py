import re
from pathlib import Path

import pytest

import pytest_execugraph

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")]


def test_every_option_is_documented(pytester, no_other_plugins):
    usage = pytester.runpytest_inprocess("--help", "-p", "no:langsmith_plugin").stdout.str()
    names = set(re.findall(r"--synth[\w-]+|\bsynth_\w+", usage)) - {"synth_notes"}
    page = (ROOT / "docs/options.md").read_text()
    assert len(names) > 30 and [name for name in names if f"`{name}" not in page] == []


def test_every_public_name_is_documented_and_loads():
    page = (ROOT / "docs/plugins.md").read_text()
    for name in pytest_execugraph.__all__:
        assert f"`{name}`" in page and getattr(pytest_execugraph, name)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
