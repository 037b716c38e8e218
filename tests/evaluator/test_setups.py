"""The user's own configuration, plugins and layout, inside the child."""

import pytest

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.problem import Candidate

pytestmark = pytest.mark.usefixtures("installed_plugins")

DISCOUNT = "test_pricing.py::test_discount"
STRICT = "--strict-markers --strict-config"
SETTINGS = {
    "strict": f"addopts = -x {STRICT}\nfilterwarnings = error",
    "importlib": "addopts = --import-mode=importlib\npythonpath = .",
    "no-cache": f"addopts = -p no:cacheprovider --tb=no {STRICT}",
    "selecting": "addopts = -k nothing -m nothing --lf --sw --deselect test_pricing.py",
    "interactive": "addopts = -s --pdb --trace -vv --assert=plain --color=yes",
    "writing": "addopts = --junitxml=j.xml --basetemp=tmp --debug\nlog_file = run.log",
    "cov": "addopts = --cov=. --cov-fail-under=100 --cov-report=html\nfilterwarnings = error",
    "xdist": "addopts = -n 2 --dist=loadfile",
    "random": "addopts = -p randomly --randomly-seed=last --timeout=30",
    "foreign-option": "addopts = --from-another-conftest=1",
}


@pytest.mark.parametrize("settings", SETTINGS.values(), ids=SETTINGS)
def test_settings_distort_nothing(project, settings):
    project.configure(settings)
    before = set(project.root.rglob("*"))
    wrong = project.evaluate(project.price("return gross * 3 + 7"))
    assert "assert 6007 == 1700" in wrong.verdict.feedback
    assert [result.status for result in wrong.results.values()] == ["failed", "failed"]
    right = project.verdict(project.price())
    assert (right.outcome, right.coverage.percent) == ("passed", 100)
    assert set(project.root.rglob("*")) == before


def test_the_command_line_applies_from_a_subfolder(project, reopen):
    conftest = "def pytest_addoption(parser):\n    parser.addoption('--net', type=int)"
    test = """
        from pricing import net_price

        def test_it(pytestconfig):
            assert net_price(2000, 15) == pytestconfig.getoption("net") == int(open("net").read())
    """
    project.write({"sub/conftest.py": conftest, "sub/test_it.py": test, "sub/net": "1700"})
    reopen("--synthesize", "--synth-timeout", "5", "-k", "none", "--net", "1700", directory="sub")
    assert project.verdict(project.price(), "sub/test_it.py::test_it").outcome == "passed"


def test_async_plugins_and_hypothesis_work(project):
    tests = """
        import pytest
        from hypothesis import HealthCheck, given, settings, strategies
        from pricing import net_price

        @pytest.fixture
        def anyio_backend():
            return "asyncio"

        @pytest.mark.asyncio
        async def test_asyncio():
            assert net_price(0, 0) == 0

        @pytest.mark.anyio
        async def test_anyio():
            assert net_price(0, 0) == 0

        @settings(max_examples=20, deadline=None, suppress_health_check=list(HealthCheck))
        @given(strategies.integers(0, 1000))
        def test_property(gross):
            assert net_price(gross, 0) == gross
    """
    project.write({"test_pricing.py": tests})
    verdict = project.verdict(project.price("return 0"))
    assert (verdict.outcome, verdict.passed) == ("wrong_answer", 2), verdict.feedback
    assert "gross = 1" in verdict.feedback


def test_pytest_timeout_gives_a_timeout(project):
    project.configure("timeout = 2")
    verdict = project.verdict(project.price("import time\ntime.sleep(99)"), DISCOUNT)
    assert verdict.outcome == "timeout"


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_doctests_of_the_candidates_own_module(project, mode):
    project.configure(f"addopts = --doctest-modules --import-mode={mode}")
    stub = 'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n'
    project.write({"src/shop/__init__.py": "", "src/shop/maths.py": stub})

    def verdict(body):
        file = "src/shop/maths.py"
        candidate = project.candidate(f"{stub}    {body}", file, kept=5, name="shop.maths")
        return project.verdict(candidate, f"{file}::shop.maths.double")

    assert verdict("return 2 * n").outcome == "passed"
    assert ">>> double(2)\nExpected: 4\nGot: 2" in verdict("return n").feedback
    assert "At this line in your code:\n    return n.x" in verdict("return n.x").feedback


@pytest.mark.parametrize("regular", [True, False])
def test_a_package_that_does_not_exist_yet(project, regular):
    test = """
        import inspect, shop.tax.rates as rates

        def test_it():
            assert rates.__file__.endswith("rates.py") and rates.__package__ == "shop.tax"
            assert "19" in inspect.getsource(rates.Rate)
    """
    project.write({"test_pricing.py": test})
    packages = [project.edit("", f"{name}/__init__.py") for name in ("shop", "shop/tax") if regular]
    edit = project.edit("class Rate:\n    VAT = 19", "shop/tax/rates.py")
    assert project.verdict(Candidate("", (*packages, edit))).outcome == "passed"


def test_a_module_is_served_under_any_name_that_leads_to_its_file(project):
    project.write(
        {"src/vat.py": "", "test_pricing.py": "from src.vat import *\ndef test_it(): VAT"}
    )
    assert project.verdict(project.candidate("VAT = 1", "src/vat.py", name="vat")).passed == 1


def test_other_interpreters_get_the_candidate(project):
    test = """
        import subprocess, sys, pytest

        WAYS = [["-c", "import pricing"], ["-m", "pricing"], ["pricing.py"]]

        @pytest.mark.parametrize("how", WAYS)
        def test_it(how):
            assert subprocess.check_output([sys.executable, *how, "a"]).split() == [b"a"]
    """
    project.write({"test_pricing.py": test})
    verdict = project.verdict(project.candidate("import sys\nprint(*sys.argv[1:])"))
    assert (verdict.outcome, verdict.passed) == ("passed", 3), verdict.feedback


def test_a_faked_file_system_does_not_reach_our_own_calls(project):
    conftest = """
        import os, pytest

        @pytest.fixture(autouse=True)
        def fake(monkeypatch):
            for name in ("open", "write", "close"):
                monkeypatch.setattr(os, name, lambda first, *rest: {}[first])
    """
    project.write({"conftest.py": conftest})
    verdict = project.verdict(project.price(), DISCOUNT)
    assert verdict.outcome == "passed", verdict.feedback


@pytest.mark.parametrize(
    ("need", "key"),
    [("os.environ['SHOP_URL']", "synth_env"), ("open('log.txt', 'w')", "synth_writable")],
)
def test_the_report_names_the_setting_that_a_candidate_needs(project, monkeypatch, need, key):
    monkeypatch.setenv("SHOP_URL", "made-up")
    evaluation = project.evaluate(project.price(f"import os\n{need}"), DISCOUNT)
    assert key in dict(evaluation.results[DISCOUNT].reports[1]["sections"])["execugraph"]
    assert key not in evaluation.verdict.feedback


def test_a_pytest_that_cannot_start_is_an_outage(project):
    project.configure("required_plugins = pytest-absent")
    with pytest.raises(SandboxError, match="pytest-absent"):
        project.evaluate(project.price())
