"""Fixes from end to end. Each takes the scripted replies, and tries no single edit."""

LABELS = """\
def title(name):
    return name.strip()


def code(name):
    if not name:
        raise ValueError("no name")
    return name[:3]
"""
DASH = "from labels import title\ndef test_dash():\n    assert title('-tea') == 'tea'\n"
TOO_MUCH = "def title(name):\n    return name.strip().replace('-', '')\n"
RIGHT_TITLE = "def title(name):\n    return name.strip().lstrip('-')\n"
FIXED = LABELS.replace("strip()", "strip().lstrip('-')")


def fix(execugraph, *args):
    return execugraph.synthesize("--synth-fix", "--synth-without=mutator", *args)


def test_a_fix_that_breaks_an_unselected_test_fails_and_the_next_is_trimmed_and_stored(execugraph):
    old = """
        import importlib

        def test_inner():
            assert importlib.import_module("labels").title("t-shirt") == "t-shirt"

        def test_red_anyway():
            assert importlib.import_module("labels").title("-a") + 1
    """
    execugraph.write({"labels.py": LABELS, "test_new.py": DASH, "test_old.py": old})
    execugraph.model.says(TOO_MUCH, RIGHT_TITLE + "def code(name):\n    return name[:4]\n")
    result = fix(execugraph, "test_new.py")
    assert (result.exit, result.outcomes) == (0, ["wrong_answer", "passed"]), result
    assert result.problem["fix"]
    assert "passed before.\ntest_inner failed" in result.problem["attempts"][0]["feedback"]
    assert result.problem["attempts"][1]["total"] == 2
    assert result.problem["targets"] == result.problem["solved_targets"] == ["labels:title"]
    assert (result.problem["warnings"], result.problem["coverage"]) == ([], 100)

    execugraph.model.requests.clear()
    result = fix(execugraph, "test_new.py", "--synth-write")
    assert (result.exit, result.problem["reused"], execugraph.model.requests) == (0, True, [])
    assert (execugraph.path / "labels.py").read_text() == FIXED


def test_an_unselected_holdout_gives_no_feedback_and_judges_the_fix(execugraph):
    held_out = """
        import pytest
        from labels import title

        @pytest.mark.holdout
        def test_inner():
            assert title("t-shirt") == "t-shirt"
    """
    execugraph.write({"labels.py": LABELS, "test_new.py": DASH, "test_old.py": held_out})
    execugraph.model.says(TOO_MUCH)
    result = fix(execugraph, "test_new.py", "--synth-write")
    assert (result.exit, result.problem["status"], result.outcomes) == (1, "overfit", ["passed"])
    assert "shirt" not in "".join(execugraph.model.prompts())
    assert (execugraph.path / "labels.py").read_text() == LABELS


def test_two_fixes_in_one_file_are_named_apart_warned_of_and_written_together(execugraph):
    empty = "from labels import code\ndef test_empty():\n    assert code('') == 'n/a'\n"
    execugraph.write({"labels.py": LABELS, "test_dash.py": DASH, "test_empty.py": empty})
    special = (
        "def title(name):\n    if name == '-tea':\n        return 'tea'\n    return name.strip()\n"
    )
    lax = "def code(name):\n    if not name:\n        return 'n/a'\n    return name[:3]\n"
    execugraph.model.says(lambda request: special if "title" in request.problem else lax)
    result = fix(execugraph, "--synth-write")
    warnings = {problem["id"]: problem["warnings"] for problem in result.report["problems"]}
    assert result.exit == 0 and list(warnings) == ["labels:title", "labels:code"], result
    assert "only special-cases" in warnings["labels:title"][0]
    assert "no test covers: `raise ValueError('no name')` (line 7)" in warnings["labels:code"][0]
    assert (execugraph.path / "labels.py").read_text() == f"{special}\n\n{lax}"


def test_a_reversed_check_is_warned_of(execugraph):
    empty = "from labels import code\ndef test_empty():\n    assert code('') == ''\n"
    execugraph.write({"labels.py": LABELS, "test_empty.py": empty})
    execugraph.model.says(LABELS.replace("not name", "name"))
    [warning] = fix(execugraph).problem["warnings"]
    assert "reverses the check `not name` (line 6) of code" in warning


MENU = {
    "labels.py": LABELS,
    "menu.py": "from labels import title\n\n\ndef line(name):\n    raise NotImplementedError\n",
    "test_menu.py": """
        from menu import line

        def test_line():
            assert line("-tea") == "tea!"
    """,
}
LINE = "def line(name):\n    return title(name) + '!'\n"


def test_a_reply_may_fill_a_stub_and_fix_the_bug_behind_it(execugraph):
    execugraph.write(MENU)
    execugraph.model.says(f"{LINE}\n{RIGHT_TITLE}")
    result = fix(execugraph)
    assert (result.exit, result.problem["id"], result.outcomes) == (0, "labels+menu", ["passed"])
    assert result.problem["targets"] == ["labels:title", "menu:line"]
    assert fix(execugraph).problem["reused"]
    assert execugraph.synthesize("--synth-retries=0").problem["status"] == "unsolved"


def test_a_problem_whose_stubs_keep_failing_goes_on_as_a_fix(execugraph):
    execugraph.write(MENU)
    execugraph.model.says(LINE, RIGHT_TITLE)
    result = fix(execugraph, "--synth-retries=1", "--synth-write")
    assert (result.exit, result.outcomes) == (0, ["wrong_answer", "passed"]), result
    assert "return name.strip()" in execugraph.model.prompts()[1]
    assert (execugraph.path / "labels.py").read_text() == FIXED


def test_a_fix_may_uncover_a_stub_that_the_reply_fills(execugraph):
    menu = "import marks\n\n\ndef line(name):\n    return name\n"
    marks = "def loud(text):\n    raise NotImplementedError\n"
    execugraph.write({"menu.py": menu, "marks.py": marks, "test_menu.py": MENU["test_menu.py"]})
    loud = "def loud(text):\n    return text + '!'\n"
    execugraph.model.says(f"def line(name):\n    return marks.loud(name[1:])\n\n{loud}")
    result = fix(execugraph, "--synth-write")
    assert (result.exit, result.problem["targets"]) == (0, ["marks:loud", "menu:line"]), result
    assert (execugraph.path / "marks.py").read_text() == loud


def test_a_reply_may_change_a_module_that_the_failing_test_has_not_got_to(execugraph):
    menu = "from labels import title\n\n\ndef line(name):\n    return name\n"
    execugraph.write({"labels.py": LABELS, "menu.py": menu, "test_menu.py": MENU["test_menu.py"]})
    execugraph.model.says(f"{LINE}\n{RIGHT_TITLE}")
    result = fix(execugraph, "--synth-write")
    assert (result.exit, result.problem["id"], result.outcomes) == (0, "labels+menu", ["passed"])
    assert (execugraph.path / "labels.py").read_text() == FIXED


def test_a_stub_that_only_a_discarded_change_ran_into_is_not_in_the_next_prompt(execugraph):
    menu = "from labels import title\n\n\ndef line(name):\n    return name\n"
    marks = "def loud(text):\n    raise NotImplementedError\n"
    files = {"labels.py": f"import marks\n{LABELS}", "menu.py": menu, "marks.py": marks}
    execugraph.write(files | {"test_menu.py": MENU["test_menu.py"]})
    discarded = "def title(name):\n    return marks.loud(name)\n"
    execugraph.model.says(f"{LINE}\n{discarded}", LINE.replace("(name) +", "(name)[1:] +"))
    result = fix(execugraph, "--synth-retries=2")
    assert result.outcomes == ["wrong_answer", "passed"], result
    assert "Module `marks`" not in execugraph.model.prompts()[1]


def test_a_module_that_replies_name_may_still_change_once_the_suspects_are_widened(execugraph):
    steps = "".join(f"def {step}(name):\n    return name\n" for step in "abcd")
    menu = f"from labels import title\n{steps}def line(name):\n    return a(b(c(d(name))))\n"
    execugraph.write({"labels.py": LABELS, "menu.py": menu, "test_menu.py": MENU["test_menu.py"]})
    reply = f"{LINE}\n# labels.py\n{RIGHT_TITLE}"
    execugraph.model.says(reply.replace("'-'", "'+'"), reply)
    result = fix(execugraph, "--synth-retries=1")
    assert (result.problem["id"], result.outcomes) == ("labels+menu", ["wrong_answer", "passed"])


def test_only_the_named_code_changes(execugraph):
    test = "from labels import code\ndef test_code():\n    assert code('-tea') == 'tea'\n"
    labels = LABELS.replace("name[:3]", "title(name)[:3]")
    execugraph.write({"labels.py": labels, "test_code.py": test})
    code = labels[labels.index("def code") :].replace("title(name)", "title(name).lstrip('-')")
    execugraph.model.says(RIGHT_TITLE, f"{RIGHT_TITLE}\n{code}")
    result = execugraph.synthesize("--synth-target=labels:code", "--synth-without=mutator")
    assert (result.exit, result.problem["targets"]) == (0, ["labels:code"]), result
    assert "Leave `title` unchanged" in result.problem["attempts"][0]["feedback"]


def test_a_test_that_only_another_makes_fail_gets_no_fix(execugraph):
    tests = {
        "test_a.py": "import os\ndef test_litter():\n    os.environ['MARK'] = '-'\n",
        "test_b.py": """
            import os
            from labels import title

            def test_title():
                assert title(os.environ.get("MARK", "") + "tea") == "tea"
        """,
    }
    execugraph.write({"labels.py": LABELS, **tests})
    result = fix(execugraph)
    assert (result.exit, result.problem["status"], execugraph.model.requests) == (1, "unsolved", [])
    assert "pass when they run again" in result.problem["error"]


def test_stubs_build_on_the_fix_of_another_problem(execugraph):
    execugraph.write(MENU | {"test_dash.py": DASH})
    execugraph.model.says(lambda request: LINE if request.problem == "menu" else RIGHT_TITLE)
    result = fix(execugraph, "--synth-write")
    calls = {problem["id"]: problem["calls"] for problem in result.report["problems"]}
    assert (result.exit, calls) == (0, {"labels": 1, "labels+menu": 1}), result
    assert (execugraph.path / "labels.py").read_text() == FIXED


def test_stubs_that_hid_no_bug_after_all_are_stored_as_stubs(execugraph):
    execugraph.write(MENU)
    execugraph.model.says(LINE, LINE.replace("(name) +", "(name)[1:] +"))
    assert fix(execugraph, "--synth-retries=1").outcomes == ["wrong_answer", "passed"]
    assert execugraph.synthesize().problem["reused"]
