"""Imports that a reply forgets or gets wrong come from the project, with no further model call."""

import pytest

SHOP = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/__init__.py": "",
    "shop/errors.py": "class OutOfStock(Exception):\n    pass\n",
    "shop/money/__init__.py": "from shop.money.rounding import to_cents\n",
    "shop/money/rounding.py": "def to_cents(amount):\n    return round(amount * 100)\n",
    "shop/receipts.py": "from shop.money import to_cents\n\nEMPTY = to_cents(0)\n",
    "shop/reports.py": "from shop.orders import price\n\ndef markup():\n    return 100\n",
    "shop/orders.py": 'def price(amount):\n    """In cents."""\n    raise NotImplementedError\n',
    "tests/helpers.py": "def expected(amount):\n    return 250\n",
    "tests/test_orders.py": """
        import shop.reports
        from helpers import expected
        from shop.orders import price

        def test_price():
            assert price(2.5) == expected(2.5)
    """,
}


@pytest.fixture
def written(execugraph):
    def written(reply, files=None):
        execugraph.write(SHOP | (files or {}))
        execugraph.model.says(f"```python\n{reply}\n```")
        result = execugraph.synthesize("--synth-write", "--synth-retries=0")
        assert (result.exit, result.outcomes) == (0, ["passed"]), result
        return (execugraph.path / "shop/orders.py").read_text()

    return written


def test_a_name_is_imported_as_the_rest_of_the_project_does(written):
    text = written("def price(amount):\n    return to_cents(amount)")
    assert text.startswith("from shop.money import to_cents\n")


def test_a_name_that_nothing_imports_yet(written):
    text = written(
        "def price(amount):\n    if amount < 0:\n        raise OutOfStock\n    return 250"
    )
    assert text.startswith("from shop.errors import OutOfStock\n")


@pytest.mark.parametrize(
    "given", ["", "from shop.reports import markup\n", "from . import reports\n"]
)
def test_an_import_that_would_make_a_circle_goes_into_the_function(written, given):
    call = "reports.markup()" if "import reports" in given else "markup()"
    text = written(f"{given}def price(amount):\n    return amount * {call}")
    assert text.startswith('def price(amount):\n    """In cents."""\n    from ')


def test_a_package_that_imports_the_target_is_passed_by(written):
    files = {
        "shop/__init__.py": "from shop.orders import price\nfrom shop.errors import OutOfStock\n",
        "shop/receipts.py": "from shop import OutOfStock\n",
    }
    text = written("def price(amount):\n    return OutOfStock and 250", files)
    assert text.startswith("from shop.errors import OutOfStock\n")


@pytest.mark.parametrize("module", ["shop.utils", "shop.errors", "my_project.money", ".utils"])
def test_an_import_from_the_wrong_module_is_corrected(written, module):
    text = written(
        f"from {module} import to_cents\ndef price(amount):\n    return to_cents(amount)"
    )
    assert text.startswith("from shop.money import to_cents\n")


def test_a_wrong_import_inside_the_function_is_corrected(written):
    body = "    from shop.utils import to_cents\n    return to_cents(amount)"
    assert "    from shop.money import to_cents\n" in written(f"def price(amount):\n{body}")


def test_a_name_of_a_library_that_the_project_uses(written):
    files = {"shop/__init__.py": "from packaging.version import parse\n"}
    text = written("def price(amount):\n    return Version('250').major", files)
    assert text.startswith("from packaging.version import Version\n")


@pytest.mark.parametrize("field", ["parse = True", "parse: bool"])
def test_a_name_of_the_projects_fields_is_not_taken_from_a_library(execugraph, field):
    options = f"from packaging.version import Version\n\nclass Options:\n    {field}\n"
    execugraph.write(SHOP | {"shop/__init__.py": options})
    execugraph.model.says("def price(amount):\n    return 250 if parse else 0\n")
    result = execugraph.synthesize("--synth-retries=0")
    assert result.outcomes == ["runtime"] and "NameError" in str(result.problem), result


def test_the_standard_library_keeps_its_names(written):
    files = {"shop/clock.py": "import datetime\n", "tools.py": "def floor(x):\n    return 0\n"}
    text = written("def price(amount):\n    return floor(amount * 100) + datetime.min.hour", files)
    assert text.startswith("from datetime import datetime\nfrom math import floor\n")


def test_test_code_is_never_imported(execugraph):
    execugraph.write(SHOP)
    execugraph.model.says("def price(amount):\n    return expected(amount)\n")
    result = execugraph.synthesize("--synth-retries=0")
    assert result.outcomes == ["runtime"] and "NameError" in str(result.problem), result
