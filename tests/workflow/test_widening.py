"""Candidates that run into other stubs."""

import pytest
from samples import by_problem

GROSS = "from tax import vat\n\ndef gross(net):\n    return net + vat(net)\n"
VAT = "def vat(net):\n    return net // 5\n"
BILLING = {
    "billing.py": "def gross(net):\n    raise NotImplementedError\n",
    "tax.py": "def vat(net):\n    raise NotImplementedError\n",
    "test_billing.py": "from billing import gross\ndef test_gross(): assert gross(100) == 120\n",
}
VAT_TEST = {"test_tax.py": "from tax import vat\ndef test_vat(): assert vat(50) == 10\n"}


def as_asked(request):
    return VAT if "Write `vat`" in request.prompt else GROSS


def read(execugraph, name):
    return (execugraph.path / name).read_text()


@pytest.mark.parametrize("filler", ["raise NotImplementedError", "pass"])
def test_a_stub_is_taken_from_the_same_reply(execugraph, filler):
    execugraph.write(BILLING | {"tax.py": f"def vat(net):\n    {filler}\n"})
    execugraph.model.says(f"# module: tax\n{VAT}\n# module: billing\n{GROSS}")
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert (result.exit, result.outcomes, result.problem["calls"]) == (0, ["passed"], 1), result
    assert result.problem["targets"] == ["billing:gross", "tax:vat"]
    assert result.problem["id"] == "billing" and read(execugraph, "tax.py") == VAT


def test_a_stub_that_the_reply_lacks_is_asked_for_and_costs_no_retry(execugraph):
    execugraph.write(BILLING)
    execugraph.model.says(as_asked)
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert (result.exit, result.problem["calls"]) == (0, 2), result
    assert "return net + vat(net)" in execugraph.model.prompts()[1]
    assert read(execugraph, "tax.py") == VAT


def test_the_caller_can_still_be_mended_once_its_stub_is_written(execugraph):
    execugraph.write(BILLING | VAT_TEST)
    mended = f"# module: billing\n{GROSS}"
    execugraph.model.says(GROSS.replace("+", "-"), VAT, mended)
    result = execugraph.synthesize("--synth-write")
    assert result.exit == 0 and "net + vat(net)" in read(execugraph, "billing.py"), result


def test_a_grown_solution_is_reused_until_a_docstring_changes(execugraph):
    execugraph.write(BILLING)
    execugraph.model.says(as_asked)
    first, second = execugraph.synthesize(), execugraph.synthesize()
    assert (second.problem["reused"], second.problem["calls"]) == (True, 0), second
    assert second.problem["diff"] == first.problem["diff"]
    execugraph.write({"tax.py": 'def vat(net):\n    """A fifth."""\n'})
    third = execugraph.synthesize()
    assert (third.exit, third.problem["reused"]) == (0, False), third


def test_a_problem_takes_what_another_has_written_for_it(execugraph):
    execugraph.write(BILLING | VAT_TEST)
    execugraph.model.says(as_asked)
    result = execugraph.synthesize("--synth-write")
    calls = {problem["id"]: problem["calls"] for problem in result.report["problems"]}
    assert (result.exit, calls) == (0, {"billing": 2, "tax": 0}), result
    assert "def test_vat" in execugraph.model.prompts()[1]
    assert read(execugraph, "tax.py") == VAT


def test_a_stub_that_is_taken_must_pass_its_own_tests(execugraph):
    execugraph.write(BILLING | VAT_TEST)
    execugraph.model.says(
        f"# module: tax\ndef vat(net):\n    return 20\n# module: billing\n{GROSS}"
    )
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert result.report["summary"]["solved"] == 0, result
    assert read(execugraph, "tax.py") == BILLING["tax.py"]


def test_a_stub_that_is_taken_faces_its_own_holdouts(execugraph):
    held_out = "import pytest\n@pytest.mark.holdout\ndef test_more(): assert vat(5) == 7\n"
    execugraph.write(BILLING | {"test_tax.py": VAT_TEST["test_tax.py"] + held_out})
    execugraph.model.says(as_asked)
    result = execugraph.synthesize("--synth-write")
    assert [problem["status"] for problem in result.report["problems"]] == ["overfit"] * 2, result
    assert read(execugraph, "tax.py") == BILLING["tax.py"]
    assert not any("vat(5) " in prompt for prompt in execugraph.model.prompts())


def test_what_a_module_imports_is_solved_first(execugraph):
    billing = f"from tax import vat\n{BILLING['billing.py']}"
    execugraph.write(BILLING | VAT_TEST | {"billing.py": billing})
    execugraph.model.says(by_problem(billing=GROSS, tax=VAT))
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert [request.problem for request in execugraph.model.requests] == ["tax", "billing"]
    assert "# module tax" in execugraph.model.prompts()[1]
    assert result.exit == 0 and read(execugraph, "tax.py") == VAT, result


def test_no_prompt_calls_a_stub_written(execugraph):
    execugraph.write(BILLING | {"billing.py": f"from tax import vat\n{BILLING['billing.py']}"})
    execugraph.model.says("def gross(net):\n    return 120")
    assert execugraph.synthesize("--synth-write").problem["targets"] == ["billing:gross"]
    [prompt] = execugraph.model.prompts()
    assert "Not written yet, in `tax`" in prompt and "# module tax" not in prompt


def test_two_problems_fill_different_stubs_of_a_third_module(execugraph):
    files = {"tax.py": BILLING["tax.py"] + "def duty(net):\n    raise NotImplementedError\n"}
    files["customs.py"] = "def landed(net):\n    raise NotImplementedError\n"
    files["test_customs.py"] = "import customs\ndef test_it(): assert customs.landed(10) == 11\n"
    duty = "def duty(net):\n    return net // 10\n"
    landed = "from tax import duty\ndef landed(net):\n    return net + duty(net)\n"
    execugraph.write(BILLING | files)
    replies = {"billing": f"# module: tax\n{VAT}# module: billing\n{GROSS}"}
    replies["customs"] = f"# module: tax\n{duty}# module: customs\n{landed}"
    execugraph.model.says(by_problem(**replies))
    result = execugraph.synthesize("--synth-write")
    assert result.exit == 0 and read(execugraph, "tax.py") == VAT + duty, result


def test_a_stub_that_only_a_failed_attempt_called_stays(execugraph):
    execugraph.write(BILLING)
    wrong = f"# module: tax\n{VAT}\n# module: billing\n{GROSS.replace('+', '-')}"
    execugraph.model.says(wrong, "def gross(net):\n    return net * 6 // 5")
    result = execugraph.synthesize("--synth-write")
    assert result.exit == 0 and read(execugraph, "tax.py") == BILLING["tax.py"], result


def test_a_body_that_is_empty_on_purpose_is_never_taken(execugraph):
    tax = "def vat(net):\n    raise NotImplementedError('not supported')\n"
    execugraph.write(BILLING | {"tax.py": tax})
    execugraph.model.says(f"# module: tax\n{VAT}\n# module: billing\n{GROSS}")
    result = execugraph.synthesize("--synth-retries=0")
    assert (result.outcomes, result.problem["targets"]) == (["runtime"], ["billing:gross"])


def test_a_reply_may_fill_the_base_where_an_override_was_expected(execugraph):
    base = "class Shape:\n    def name(self):\n        {}\n"
    rest = (
        "class Dot(Shape):\n    def name(self): return 'dot'\nclass Square(Shape):\n    side = 1\n"
    )
    test = "from m import Square\ndef test_it(): assert Square().name() == 'shape'\n"
    execugraph.write({"m.py": base.format("raise NotImplementedError") + rest, "test_m.py": test})
    execugraph.model.says(filled := base.format("return 'shape'") + rest)
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert result.exit == 0 and read(execugraph, "m.py") == filled, result


def test_a_baseline_gate_counts_a_shared_stub_for_its_own_problem(execugraph):
    execugraph.write(BILLING | VAT_TEST)
    wrong = f"# module: tax\n{VAT}# module: billing\n{GROSS.replace('+', '-')}"
    execugraph.model.says(by_problem(billing=wrong, tax=VAT))
    assert execugraph.synthesize("--synth-report=base.json").report["summary"]["solved"] == 1
    result = execugraph.synthesize("--synth-baseline=base.json", "--synth-fresh")
    assert "tax:vat" in result.report["problems"][0]["targets"] and result.exit == 0, result


def test_nothing_is_written_on_a_stub_whose_own_problem_fails_on_it(execugraph):
    tax = BILLING["tax.py"] + "def rate():\n    raise NotImplementedError\n"
    test = "import tax\ndef test_vat(): assert tax.vat(50) == tax.rate() / 2\n"
    execugraph.write(BILLING | {"tax.py": tax, "test_tax.py": test})
    constants = "# module: tax\ndef vat(net):\n    return 20\ndef rate():\n    return 20\n"
    execugraph.model.says(f"{constants}# module: billing\n{GROSS}")
    result = execugraph.synthesize("--synth-write")
    assert "billing was not written: it builds on tax:vat" in result.output, result
    assert (result.exit, read(execugraph, "tax.py")) == (1, tax)


def test_a_reply_may_correct_what_it_has_borrowed(execugraph):
    caller = "import tax\ndef fee(net):\n    return tax.vat(net)\n"
    files = {"fees.py": "def fee(net): ...\n"}
    files["test_fees.py"] = "import fees\ndef test_fee(): assert fees.fee(50) == 10\n"
    execugraph.write(BILLING | files)
    enough = f"# module: tax\ndef vat(net):\n    return 20\n# module: billing\n{GROSS}"
    right = f"# module: tax\n{VAT}# module: fees\n{caller}"
    execugraph.model.says(by_problem(billing=enough, fees=right))
    result = execugraph.synthesize("--synth-write", "--synth-retries=0")
    assert result.exit == 0 and read(execugraph, "tax.py") == VAT, result


def test_helpers_of_two_problems_in_one_module_do_not_clash(execugraph):
    files, replies = {"common.py": "def one(): ...\ndef two(): ...\n"}, {}
    for name, value in (("one", 1), ("two", 2)):
        files[f"m_{name}.py"] = "def get(): ...\n"
        files[f"test_{name}.py"] = f"from m_{name} import get\ndef test(): assert get() == {value}"
        shared = f"# module: common\nK = {value}\ndef {name}(): return K\n"
        caller = f"import common\ndef get(): return common.{name}()"
        replies[f"m_{name}"] = f"{shared}# module: m_{name}\n{caller}"
    execugraph.write(files)
    execugraph.model.says(by_problem(**replies))
    result = execugraph.synthesize("--synth-write")
    assert [problem["written"] for problem in result.report["problems"]] == [True, True], result
