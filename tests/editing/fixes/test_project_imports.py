"""A fix gets the project's names as its other modules do."""

import pytest
from fix_fixtures import CHECKOUT, RATES, editable, fix_for, texts

from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.neighbourhood import Neighbourhood
from pytest_execugraph.source.project import ProjectIndex, ProjectLayout
from pytest_execugraph.source.resolver import NameResolver

ERRORS = "class TooHeavy(Exception):\n    pass\n"
FILES = [editable(CHECKOUT, name="shop.checkout"), editable(RATES, "insured")]


@pytest.fixture
def rates(tmp_path, monkeypatch):
    """The text of the rates once a reply is in the shop."""
    (tmp_path / "shop").mkdir()
    for name, text in {
        "__init__": "",
        "checkout": CHECKOUT,
        "rates": RATES,
        "errors": ERRORS,
    }.items():
        (tmp_path / "shop" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    index = ProjectIndex(ProjectLayout(root=tmp_path, pythonpath=(tmp_path,)))
    around = Neighbourhood(index, [file.name for file in FILES], [])
    known = KnownImports(index, NameResolver(index), around, [])
    return lambda reply: texts(fix_for(FILES, reply, known=known))["shop.rates"]


@pytest.mark.parametrize("given", ["", "from exceptions import TooHeavy\n"])
def test_an_import_is_added_or_corrected(rates, given):
    text = rates(f"{given}def insured(cents):\n    raise TooHeavy")
    assert '"""\n\nfrom shop.errors import TooHeavy\n\nFREE_FROM' in text


@pytest.mark.parametrize(
    ("name", "others"),
    [("due", ""), ("limit", "# module: shop.checkout\ndef limit(a):\n    return a\n")],
)
def test_an_import_that_would_make_a_circle_goes_into_the_function(rates, name, others):
    text = rates(f"def insured(cents):\n    return {name}(cents)\n{others}")
    body = f"from shop.checkout import {name}\n\n    return {name}(cents)"
    assert text == RATES.replace("return cents >= 20000", body)
