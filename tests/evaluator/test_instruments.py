"""Nothing that we add to a run, and no plugin's way of running a test, changes a verdict."""

import pytest

from pytest_execugraph.base.runs import Selection

DISCOUNT = "test_pricing.py::test_discount"
FORKING = """
    import os, pickle
    from _pytest.runner import runtestprotocol

    def pytest_runtest_protocol(item):
        hook, (reading, writing) = item.config.hook, os.pipe()
        if not (fork := os.fork()):
            reports = runtestprotocol(item, log=False)
            serialize = hook.pytest_report_to_serializable
            with open(writing, "wb") as pipe:
                pickle.dump([serialize(config=item.config, report=r) for r in reports], pipe)
            os._exit(0)
        os.close(writing)
        with open(reading, "rb") as pipe:
            for data in pickle.load(pipe):
                report = hook.pytest_report_from_serializable(config=item.config, data=data)
                hook.pytest_runtest_logreport(report=report)
        os.waitpid(fork, 0)
        return True
"""
RERUNNING = """
    from _pytest.runner import runtestprotocol

    def pytest_runtest_protocol(item, nextitem):
        for last in (False, True):
            reports = runtestprotocol(item, nextitem=nextitem, log=False)
            failed = any(report.failed for report in reports)
            for report in reports:
                report.outcome = "rerun" if report.failed and not last else report.outcome
                item.ihook.pytest_runtest_logreport(report=report)
            if not failed:
                break
        return True
"""


def test_code_that_cannot_bear_rewriting_passes(project):
    code = """
        def compiled(function):
            assert not function.__code__.co_names, "only arithmetic can be compiled"
            return function

        @compiled
        def net_price(gross, percent):
            return gross * (100 - percent) // 100
    """
    verdict = project.verdict(project.candidate(code, kept=6))
    assert (verdict.outcome, verdict.coverage.percent) == ("passed", 100), verdict.feedback


def test_tests_in_forks_are_judged_and_measured(project):
    project.write({"conftest.py": FORKING})
    right = project.verdict(project.price())
    assert (right.outcome, right.coverage.percent) == ("passed", 100), right.feedback
    assert "assert 1 == 1700" in project.verdict(project.price("return 1")).feedback
    assert project.verdict(project.price("import pytest\npytest.skip()")).outcome == "runtime"


def test_a_pass_on_a_rerun_is_a_pass(project):
    test = """
        from pricing import net_price

        tries = []

        def test_it():
            tries.append(1)
            assert len(tries) > 1 and net_price(2000, 15) == 1700
    """
    project.write({"conftest.py": RERUNNING, "test_pricing.py": test})
    assert project.verdict(project.price()).outcome == "passed"
    assert project.verdict(project.price("return 1")).outcome == "wrong_answer"


def test_a_plugin_may_reorder_the_tests(project):
    test = """
        import pricing

        steps = []
        def test_second(): assert steps
        def test_first(): steps.append(1)
    """
    conftest = "def pytest_collection_modifyitems(items):\n    items.reverse()"
    project.write({"conftest.py": conftest, "test_pricing.py": test})
    tests = ("test_pricing.py::test_second", "test_pricing.py::test_first")
    assert project.verdict(project.price(), *tests).outcome == "passed"


def test_an_option_that_records_snapshots_is_switched_off(project):
    conftest = "def pytest_addoption(parser):\n    parser.addoption('--update-golden', nargs='?')"
    test = "import pricing\ndef test_it(pytestconfig): assert not pytestconfig.option.update_golden"
    project.configure("addopts = --update-golden=all")
    project.write({"conftest.py": conftest, "test_pricing.py": test})
    assert project.verdict(project.price()).outcome == "passed"


def test_our_seed_raises_no_warning_in_a_derandomized_hypothesis_test(project, installed_plugins):
    test = """
        import pytest
        from hypothesis import given, settings, strategies as st
        from pricing import net_price

        pytestmark = pytest.mark.filterwarnings("error")

        @settings(derandomize=True, max_examples=3)
        @given(st.integers(0, 1000))
        def test_it(gross):
            assert net_price(gross, 0) == gross
    """
    project.write({"test_pricing.py": test})
    verdict = project.verdict(project.price())
    assert verdict.outcome == "passed", verdict.feedback


@pytest.mark.parametrize(("name", "value"), [("PYTHONOPTIMIZE", "1"), ("PYTHONHASHSEED", "77")])
def test_variables_that_change_python_apply(project, reopen, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    reopen()
    body = f"import os\nif __debug__ and os.environ['PYTHONHASHSEED'] != '77': 1/0\n{project.RIGHT}"
    assert project.verdict(project.price(body)).outcome == "passed"


# Without the call, Python 3.10 would never handle a signal in this loop.
HANGS = "while True:\n    try:\n        abs(0)\n    except Exception:\n        pass"
LOCKING = """
import pathlib, pytest

@pytest.fixture(autouse=True, scope={scope!r})
def lock():
    pathlib.Path("state/lock").touch()
    yield
    pathlib.Path("state/lock").unlink()
    pathlib.Path("state/released").touch()
"""


@pytest.mark.parametrize(
    ("scope", "plugin"),
    [("function", ""), ("session", ""), ("function", FORKING), ("function", RERUNNING)],
    ids=["function", "session", "forked", "rerun"],
)
def test_fixtures_are_torn_down_after_a_timeout(project, reopen, scope, plugin):
    state = project.root / "state"
    project.configure("addopts = -p locking\npythonpath = .")
    project.write({"state/.keep": "", "locking.py": LOCKING.format(scope=scope)})
    project.write({"conftest.py": plugin})
    reopen(writable=(state,), timeout=2)
    verdict = project.verdict(project.price(HANGS), DISCOUNT)
    assert verdict.outcome == "timeout" and "while True" in verdict.feedback
    assert {path.name for path in state.iterdir()} == {".keep", "released"}


def test_fixtures_are_torn_down_after_a_trace_of_a_hang(project, reopen):
    state = project.root / "state"
    project.write({"state/.keep": "", "conftest.py": LOCKING.format(scope="function")})
    reopen(writable=(state,), timeout=4)
    assert project.evaluator.trace(project.price(HANGS), DISCOUNT)
    assert {path.name for path in state.iterdir()} == {".keep", "released"}


def test_a_secret_that_is_handed_over_stays_out_of_the_feedback(project, reopen, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up-4471")
    monkeypatch.setenv("SHOP_URL", "postgres://shop:postgres@db/shop")
    project.write({".env": "API_KEY='made-up-9902'\nCURRENCY=euro-cents\n"})
    reopen(environment=("SHOP_*",), readable=(project.root / ".env",))
    values = "os.environ['SHOP_TOKEN'], os.environ['SHOP_URL'], open('.env').read()"
    candidate = project.price(f"import os\nraise ValueError({values})")
    evaluation = project.evaluator.evaluate(candidate, Selection(tests=(DISCOUNT,)))
    assert "made-up" not in str(evaluation) and ":postgres@" not in str(evaluation)
    for kept in ("<SHOP_TOKEN>", "postgres://shop:***@db", "<API_KEY>", "euro-cents"):
        assert kept in evaluation.verdict.feedback


def test_a_password_stays_out_of_the_feedback_when_its_url_is_taken_apart(
    project, reopen, monkeypatch
):
    monkeypatch.setenv("SHOP_URL", "postgres://shop:made%2Fup-4471@db/shop")
    reopen(environment=("SHOP_URL",))
    candidate = project.price(
        "import os\nfrom urllib.parse import unquote, urlsplit\n"
        "given = urlsplit(os.environ['SHOP_URL']).password\n"
        "raise ValueError(given, unquote(given))"
    )
    evaluation = project.evaluator.evaluate(candidate, Selection(tests=(DISCOUNT,)))
    assert "up-4471" not in str(evaluation)
    assert "('***', '***')" in evaluation.verdict.feedback
