import json

import pytest

from pytest_execugraph.base.limits import FEEDBACK_CHARACTERS

COMPARES_LISTS = "def test_list():\n    assert [1, net_price(1, 1)] == [1, 2]\n"
HOLDOUTS = """
    import pytest
    from pricing import net_price

    @pytest.mark.parametrize(("gross", "net"), [
        (2000, 1700),
        pytest.param(987600, 839460, marks=pytest.mark.holdout),
    ])
    def test_discount(gross, net):
        assert net_price(gross, 15) == net
"""


def test_shows_the_statement_and_the_real_values(project):
    assert project.verdict(project.price("return gross * 3 + 7")).feedback == (
        "test_discount failed:\n"
        "    assert net_price(2000, 15) == 1700\n"
        "AssertionError: assert 6007 == 1700\n"
        " +  where 6007 = net_price(2000, 15)"
    )


def test_leaves_out_the_diff_that_pytest_adds_on_ci(project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    project.write({"test_pricing.py": "from pricing import net_price\n\n" + COMPARES_LISTS})
    feedback = project.verdict(project.price("return 3")).feedback
    assert feedback.endswith("At index 1 diff: 3 != 2")


def test_shows_the_candidates_line_with_its_variables(project):
    feedback = project.verdict(project.price("rates = {10: 1}\nreturn rates[percent]")).feedback
    assert feedback.endswith(
        "KeyError: 15\n"
        "At this line in your code:\n"
        "    return rates[percent]\n"
        "with rates = {10: 1}, percent = 15"
    )


def test_quotes_the_lines_that_only_failing_tests_ran(project):
    body = f"if gross < 1000:\n    gross += 50\n{project.RIGHT}"
    verdict = project.verdict(project.price(body))
    assert (verdict.passed, verdict.total) == (1, 2)
    assert verdict.feedback.endswith("Only the failing tests ran these lines:\n    gross += 50")


def test_is_short_repeatable_and_free_of_machine_paths(project):
    body = "import os, tempfile\nraise OSError(object(), os.getcwd(), tempfile.gettempdir() * 999)"
    first, second = (project.verdict(project.price(body)).feedback for _ in "12")
    assert first == second
    assert len(first) <= FEEDBACK_CHARACTERS
    assert not any(part in first for part in ("0x", "café", "execugraph"))


def test_a_visible_failure_tells_nothing_of_a_holdout(project):
    project.write({"test_pricing.py": HOLDOUTS})
    verdict = project.verdict(project.price("return 0"))
    assert verdict.total == 1
    assert "gross = 2000" in verdict.feedback
    assert "987600" not in verdict.feedback


def test_a_holdout_failure_tells_nothing(project):
    project.write({"test_pricing.py": HOLDOUTS})
    verdict = project.verdict(project.price("return 1700"), holdouts="only")
    assert (verdict.outcome, verdict.total) == ("wrong_answer", 1)
    assert verdict.feedback == "A held-out test failed."


def test_a_file_without_holdouts_passes_them(project):
    verdict = project.verdict(project.price(), holdouts="only")
    assert (verdict.outcome, verdict.total) == ("passed", 0)


@pytest.mark.parametrize("body", ["print('x' * 10**6)\nreturn gross // 0", "return 0 // 0"])
def test_reports_can_be_replayed_and_show_the_candidate(project, pytestconfig, body):
    extra = "\nimport pytest\n@pytest.mark.skip\ndef test_later(): pass\n"
    project.write({"test_pricing.py": (project.root / "test_pricing.py").read_text() + extra})
    results = project.evaluate(project.price(body)).results
    data = [report for result in results.values() for report in result.reports]
    assert len(json.dumps(data, ensure_ascii=False).encode()) < 100_000
    load = pytestconfig.hook.pytest_report_from_serializable
    reports = [load(config=pytestconfig, data=each) for each in data]
    text = next(report.longreprtext for report in reports if report.failed)
    assert body.splitlines()[-1] in text
    assert "\npricing.py:" in text
    assert isinstance(next(report.longrepr for report in reports if report.skipped), tuple)


def test_leaves_out_the_insides_of_a_large_object_that_is_only_called(project):
    body = (
        "class Client:\n"
        "    def __init__(self): vars(self).update((f'option_{n}', 'x' * 30) for n in range(9))\n"
        "    def get(self, number): return None\n"
        "client, number = Client(), 0\n"
        "return client.get(number) + 1"
    )
    feedback = project.verdict(project.price(body)).feedback
    assert "with number = 0" in feedback and "option_" not in feedback
