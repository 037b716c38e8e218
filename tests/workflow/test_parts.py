"""Large problems, which are solved a part at a time, and problems of which only a part works."""

import random
import re

import pytest

from pytest_execugraph.base.problem import Target
from pytest_execugraph.workflow.splitting import choose_part


def rules(count, words=1):
    stub = 'def rule_{0}(x):\n    """Add {0}. ' + "To any amount. " * words + '"""\n    ...\n'
    test = "def test_rule_{0}(): assert rules.rule_{0}(1) == 1 + {0}\n"
    return {
        "rules.py": "".join(map(stub.format, range(count))),
        "test_rules.py": "import rules\n" + "".join(map(test.format, range(count))),
    }


def asked(prompt):
    return re.findall(r"`([\w.]+)`", prompt.rpartition("Write ")[2].partition(". Reply")[0])


def answering(wrong=()):
    """A model that writes just what it is asked for."""

    def reply(request):
        numbers = [int(name.removeprefix("rule_")) for name in asked(request.prompt)]
        return "".join(f"def rule_{n}(x):\n    return x + {n + (n in wrong)}\n" for n in numbers)

    return reply


def names(*numbers):
    return [f"rules:rule_{number}" for number in numbers]


def test_a_large_problem_is_one_problem_of_several_parts(execugraph):
    execugraph.write(rules(20))
    execugraph.model.says(answering())
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert (result.exit, result.problem["solved_targets"]) == (0, names(*range(20))), result
    assert [len(asked(prompt)) for prompt in execugraph.model.prompts()] == [8, 8, 4]
    assert result.problem["attempts"][-1]["total"] == 20
    parts = [step["part"] for step in result.problem["steps"] if step["stage"] == "evaluate"]
    assert list(map(len, parts)) == [8, 8, 4, 0] and not result.problem["fix"]
    assert len(list(execugraph.path.glob(".execugraph/solutions/*"))) == 1


def test_parts_shrink_until_they_fit_the_window(execugraph):
    execugraph.write(rules(4, words=80) | {"pytest.ini": "[pytest]\nsynth_context_tokens = 2048\n"})
    execugraph.model.says(answering())
    assert execugraph.synthesize().exit == 0
    assert [len(asked(prompt)) for prompt in execugraph.model.prompts()] == [1, 1, 1, 1]


def test_each_part_has_its_own_retries_and_one_that_fails_stops_no_other(execugraph):
    execugraph.write(rules(16))
    execugraph.model.says(answering(wrong={1, 9}))
    result = execugraph.synthesize("--synth-retries=1")
    assert (result.problem["status"], result.problem["calls"]) == ("unsolved", 4), result
    assert result.problem["solved_targets"] == names(0, *range(2, 9), *range(10, 16))


def test_a_run_that_is_stopped_goes_on_from_the_store(execugraph):
    execugraph.write(rules(16))
    execugraph.model.says(answering(), KeyboardInterrupt(), answering())
    assert execugraph.synthesize().exit == 2
    result = execugraph.synthesize()
    assert (result.exit, result.problem["calls"]) == (0, 1), result
    assert asked(execugraph.model.prompts()[-1]) == [f"rule_{n}" for n in range(8, 16)]


def test_what_the_rest_builds_on_comes_first_and_is_shown_later(execugraph):
    methods = "".join(f"    def get_{n}(self): raise NotImplementedError\n" for n in range(14))
    source = f"class Box:\n{methods}    def __init__(self, size): raise NotImplementedError\n"
    tests = "".join(f"def test_{n}(): assert Box(2).get_{n}() == 2\n" for n in range(14))
    execugraph.write({"box.py": source, "test_box.py": f"from box import Box\n{tests}"})

    def reply(request):
        code = "class Box:\n"
        for name in (each.removeprefix("Box.") for each in asked(request.prompt)):
            getter = f"    def {name}(self): return self._held\n"
            code += getter if "get" in name else "    def __init__(self, size): self._held = size\n"
        return code

    execugraph.model.says(reply)
    assert execugraph.synthesize("--synth-retries=0").exit == 0
    first, second = execugraph.model.prompts()
    assert "Box.__init__" in asked(first) and "self._held = size" in second


def test_the_live_line_counts_targets(execugraph, monkeypatch):
    lines = []
    monkeypatch.setattr(
        "pytest_execugraph.reports.terminal.screen.Terminal.status", lambda _, t: lines.append(t)
    )
    execugraph.write(rules(13))
    execugraph.model.says(answering())
    assert execugraph.synthesize().exit == 0
    assert any("rules, 8/13 targets, attempt 1: generator" in line for line in lines)


def test_working_targets_are_written_only_on_request(execugraph):
    execugraph.write(files := rules(3))
    execugraph.model.says(answering(wrong={1}))
    result = execugraph.synthesize("--synth-write")
    assert "--synth-partial" in result.output and result.problem["diff"] == "", result
    assert (execugraph.path / "rules.py").read_text() == files["rules.py"]
    result = execugraph.synthesize("--synth-write", "--synth-partial")
    assert (result.exit, result.problem["status"], result.problem["written"]) == (
        1,
        "unsolved",
        True,
    )
    assert result.problem["solved_targets"] == names(0, 2) and "1 failed, 2 passed" in result.output
    written = (execugraph.path / "rules.py").read_text()
    assert re.findall(r"return x \+ \d|\.\.\.", written) == ["return x + 0", "...", "return x + 2"]


def test_a_target_that_fails_its_holdout_is_not_among_them(execugraph):
    files = rules(3)
    files["test_rules.py"] += (
        "import pytest\n@pytest.mark.holdout\ndef test_h(): 1 / rules.rule_0(0)"
    )
    execugraph.write(files)
    execugraph.model.says(answering(wrong={1}))
    assert execugraph.synthesize().problem["solved_targets"] == names(2)


def test_a_constructor_stays_for_the_methods_that_work(execugraph):
    source = "class A:\n  def __init__(self, n):{}\n  def one(self):{}\n  def two(self):{}\n"
    test = "from m import A\ndef test_one(): assert A(1).one()\ndef test_two(): assert A(1).two()\n"
    execugraph.write(
        {"m.py": source.format(*[" raise NotImplementedError"] * 3), "test_m.py": test}
    )
    execugraph.model.says(source.format(" self.n = n", " return self.n", " return 0"))
    problem = execugraph.synthesize("--synth-write", "--synth-partial").problem
    assert (problem["solved_targets"], problem["written"]) == (["m:A.__init__", "m:A.one"], True)


def test_a_target_that_passes_only_through_a_wrong_one_is_not_kept(execugraph):
    test = "import m\ndef test_f(): assert m.f() == 1\ndef test_g(): assert m.g() == 2\n"
    execugraph.write({"m.py": "def f(): ...\ndef g(): ...\n", "test_m.py": test})
    execugraph.model.says("def f(): return g()\ndef g(): return 1")
    result = execugraph.synthesize("--synth-write", "--synth-partial")
    assert (result.problem["solved_targets"], result.problem["written"]) == ([], False)


@pytest.mark.parametrize("seed", range(20))
def test_parts_stay_within_their_size_and_use_up_every_need(seed):
    dice = random.Random(seed)
    targets = [Target(f"m{n % 3}", f"f{n}", "stub", n) for n in range(30)]
    needs = {f"t{n}": set(dice.sample(targets, dice.randint(1, 6))) for n in range(25)}
    while needs:
        part, tests = choose_part(needs, size := dice.randint(1, 8))
        assert 0 < len(part) <= size and tests
        assert all(needs[test] <= part for test in tests) or len(needs[tests[0]]) > size
        needs = {test: rest for test in needs if (rest := needs[test] - part)}


def test_a_later_part_may_add_state_to_the_constructor(execugraph):
    methods = "".join(f"    def get_{n}(self): raise NotImplementedError\n" for n in range(14))
    source = f"class Box:\n    def __init__(self): raise NotImplementedError\n{methods}"
    tests = "".join(f"def test_{n}(): assert Box().get_{n}() == {n}\n" for n in range(14))
    execugraph.write({"box.py": source, "test_box.py": f"from box import Box\n{tests}"})
    known = []

    def reply(request):
        numbers = [name.rpartition("_")[2] for name in asked(request.prompt) if "get" in name]
        known.extend(numbers)
        state = "".join(f"        self.v{n} = {n}\n" for n in known)
        getters = "".join(f"    def get_{n}(self): return self.v{n}\n" for n in numbers)
        return f"class Box:\n    def __init__(self):\n{state}{getters}"

    execugraph.model.says(reply)
    result = execugraph.synthesize("--synth-retries=0")
    assert (result.exit, result.problem["calls"]) == (0, 2), result


def test_a_mistake_in_an_earlier_part_is_mended(execugraph):
    total = " + ".join(f"rules.rule_{n}(0)" for n in range(14))
    execugraph.write(
        rules(14) | {"test_rules.py": f"import rules\ndef test(): assert {total} == 91"}
    )
    execugraph.model.says(answering(wrong={2}), answering())
    result = execugraph.synthesize("--synth-retries=0")
    assert (result.exit, result.problem["calls"]) == (0, 3), result


def test_an_overfit_draft_is_not_resumed(execugraph):
    total = " + ".join(f"rules.rule_{n}(1)" for n in range(13))
    files = rules(13)
    files["test_rules.py"] += (
        f"import pytest\n@pytest.mark.holdout\ndef test(): assert {total} == 0"
    )
    execugraph.write(files)
    execugraph.model.says(answering())
    first, second = execugraph.synthesize().problem, execugraph.synthesize().problem
    assert (first["status"], second["calls"]) == ("overfit", first["calls"])


def test_a_stub_that_raises_may_be_filled_with_pass(execugraph):
    source = (
        "def put(x):\n    raise NotImplementedError\ndef close():\n    raise NotImplementedError\n"
    )
    test = "import m\ndef test_it(): assert m.put(1) and m.close() is None\n"
    execugraph.write({"m.py": source, "test_m.py": test})
    execugraph.model.says("def put(x):\n    return x\ndef close():\n    pass\n")
    assert execugraph.synthesize().exit == 0
    assert execugraph.synthesize("--synth-write").problem["reused"]
    assert (execugraph.path / "m.py").read_text().endswith("close():\n    pass  # nothing to do\n")


def test_a_large_module_that_does_not_exist_yet(execugraph):
    everything = ", ".join(f"rule_{n}" for n in range(14))
    tests = "".join(f"def test_{n}(): assert rule_{n}(0) == {n}\n" for n in range(14))
    execugraph.write({"test_rules.py": f"from rules import {everything}\n{tests}"})
    execugraph.model.says(answering(), KeyboardInterrupt(), answering())
    assert execugraph.synthesize().exit == 2
    result = execugraph.synthesize("--synth-write")
    assert (result.exit, result.problem["calls"]) == (0, 1), result
