"""The auditor from outside, with the real sandbox."""

import textwrap

import pytest

from pytest_execugraph import Agent
from pytest_execugraph.workflow.audit import differences, runs

AUDIT = "--synth-with=auditor"
STUB = "def fee(total):\n    raise NotImplementedError\n"
FEE = "def fee(total):\n    return 0 if total >= 100 else 5\n"
WEAK = "from fees import fee\n\ndef test_fee():\n    assert (fee(10), fee(500)) == (5, 0)\n"
BOUNDARY = {"module": "fees", "line": 2, "edit": "`total >= 100` to `total > 100`"}


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr(runs, "SECONDS", 600)
    monkeypatch.setattr(differences, "_SECONDS_PER_RUN", 60)
    monkeypatch.setattr(differences, "_MOST_INPUTS", 120)


def audited(execugraph, stubs, tests, code, *arguments):
    execugraph.write({"fees.py": stubs, "test_fees.py": tests})
    execugraph.model.says(textwrap.dedent(code))
    result = execugraph.synthesize(AUDIT, *arguments)
    assert result.exit == 0 and not result.problem["warnings"], result
    return result


def edits_of(result):
    return [each["edit"] for each in result.problem["mutants"]["survivors"]]


def test_weak_tests_get_a_mark_and_a_test_to_paste_and_all_else_is_as_without(execugraph):
    execugraph.write({"fees.py": STUB, "test_fees.py": WEAK})
    execugraph.model.says(FEE)
    plain = execugraph.synthesize().problem
    result = execugraph.synthesize(AUDIT, "--synth-write")
    problem = result.problem
    assert plain["mutants"] is None and problem["reused"] and problem["diff"] == plain["diff"]
    assert (execugraph.path / "fees.py").read_text() == FEE
    assert problem["mutants"]["tried"] >= 8 and problem["mutants"]["survivors"] == [BOUNDARY]
    assert f"else 5    <- no test notices a change from {BOUNDARY['edit']}" in result.output
    (difference,) = problem["differences"]
    assert difference["test"] in result.output
    assert difference["test"] == (
        "from fees import fee\n\n"
        "def test_fee_open_case_1():\n"
        "    # the solution: 0\n"
        "    # with the change from `total >= 100` to `total > 100`: 5\n"
        "    assert fee(100) == ...\n"
    )


def test_strong_tests_leave_nothing_though_some_mutants_are_equivalent_or_hang(execugraph):
    tests = """
        from fees import fee

        def test_fee():
            assert [fee(n) for n in (0, 1, 9, 10, 11, 12, 19, 25)] == [0, 0, 0, 0, 1, 2, 9, 15]
    """
    code = """
        def fee(total):
            if total <= 10:
                return 0
            owed = 0
            while total != 10:
                owed, total = owed + 1, total - 1
            return owed
    """
    problem = audited(execugraph, STUB, tests, code).problem
    assert problem["mutants"]["tried"] > 20
    assert (problem["mutants"]["survivors"], problem["differences"]) == ([], [])


def test_an_async_method_is_shown_with_the_calls_that_lead_to_it(execugraph, pytester):
    stubs = """
        class Cart:
            def __init__(self):
                self.prices = []

            def add(self, price):
                self.prices.append(price)

            async def fee(self):
                raise NotImplementedError
    """
    tests = """
        import asyncio
        from fees import Cart

        def test_fee():
            cart = Cart()
            cart.add(10)
            assert asyncio.run(cart.fee()) == 5
            cart.add(500)
            assert asyncio.run(cart.fee()) == 0
    """
    code = "async def fee(self):\n    return 0 if sum(self.prices) >= 100 else 5"
    result = audited(execugraph, stubs, tests, code, "--synth-write")
    test = result.problem["differences"][0]["test"]
    assert "subject.add(100)" in test and "assert asyncio.run(subject.fee()) == ..." in test
    execugraph.write({"test_pasted.py": test.replace("...", "0")})
    assert pytester.runpytest_inprocess("test_pasted.py").parseoutcomes() == {"passed": 1}


def test_a_rewrite_and_a_sample_that_pass_are_compared_and_neither_is_picked(execugraph):
    def generate(turn):
        first, *_ = (turn.ask_for_code() for _ in range(3))
        return first

    class Batch:
        def pytest_execugraph_agents(self):
            return [Agent("generator", "generate", generate)]

    execugraph.write({"fees.py": STUB, "test_fees.py": WEAK})
    execugraph.model.says(FEE, FEE.replace("100", "101"), FEE.replace("5", "6"))
    execugraph.model.says(FEE.replace(">= 100", "> 98"), agent="optimizer")
    problem = execugraph.synthesize(AUDIT, "--synth-with=optimizer", plugins=(Batch(),)).problem
    found = [(each["other"], each["test"].split()[-3]) for each in problem["differences"]]
    assert found == [("the optimizer's rewrite", "fee(99)"), ("another sample", "fee(100)")]


def test_the_stored_solution_is_compared_with_a_fresh_one_and_no_holdout_is_used(execugraph):
    holdout = "import pytest\n@pytest.mark.holdout\ndef test_edge():\n    assert fee(7777) == 0\n"
    execugraph.write({"fees.py": STUB, "test_fees.py": WEAK + holdout})
    execugraph.model.says(FEE)
    execugraph.synthesize()
    execugraph.model.says("def fee(total):\n    return 5 if total < 100 or total > 7000 else 0")
    result = execugraph.synthesize(AUDIT, "--synth-fresh")
    assert result.problem["status"] == "overfit" and "7777" not in str(
        result.problem["differences"]
    )
    assert len(edits_of(result)) == 1  # of the many on that line
    first = result.problem["differences"][0]
    assert first["other"] == "the stored solution" and "fee(7001)" in first["test"]
    assert "fees: no test notices a change from `total < 100`" in result.output


def test_only_the_changed_lines_of_a_fix_are_edited(execugraph):
    buggy = (
        "def fee(total):\n    rate = 5 if total < 9000 else 4\n    return rate * (total > 100)\n"
    )
    execugraph.write({"fees.py": buggy, "test_fees.py": WEAK})
    result = execugraph.synthesize(AUDIT, "--synth-fix")
    assert result.exit == 0 and result.problem["calls"] == 0, result
    assert [each["line"] for each in result.problem["mutants"]["survivors"]] == [3]


def test_a_crash_or_a_cached_fixture_makes_no_survivor(execugraph):
    tests = """
        import pytest
        from fees import fee

        @pytest.fixture(scope="session")
        def once():
            return fee(1)

        def test_fee(once):
            assert once == 5
    """
    code = "import os\ndef fee(total):\n    return os._exit(1) if total is None else 5"
    result = audited(execugraph, STUB, tests, code)
    assert not any("6" in edit or "is not" in edit for edit in edits_of(result))
    assert result.problem["mutants"]["tried"] >= 2


def test_no_input_is_made_up_for_code_that_uses_files_or_chance(execugraph):
    stubs = f"{STUB}\ndef roll(total):\n    raise NotImplementedError\n"
    tests = WEAK.replace("import fee", "import fee, roll") + "    assert roll(1) < 2\n"
    code = """
        import os, random

        def fee(total):
            open(os.devnull, "w").close()
            return 0 if total >= 100 else 5

        def roll(total):
            return random.random() * total
    """
    result = audited(execugraph, stubs, tests, code)
    assert BOUNDARY["edit"] in edits_of(result) and result.problem["differences"] == []


def test_an_audit_agent_that_fails_changes_nothing(execugraph):
    class Plugin:
        def pytest_execugraph_agents(self):
            return [Agent("broken", "audit", lambda turn: 1 / 0)]

    execugraph.write({"fees.py": STUB, "test_fees.py": WEAK})
    execugraph.model.says(FEE)
    result = execugraph.synthesize("--synth-with=broken", "--synth-write", plugins=(Plugin(),))
    assert (result.exit, result.problem["written"]) == (0, True), result
    assert "broken was passed over" in result.output
