"""Before a write, the project's whole suite runs with the final bytes."""

import pytest
from samples import AREA, RIGHT_AREA, RIGHT_SHOUT, SHOUT, UNRELATED_FAILURE, by_problem

LEAKING_AREA = "import os\ndef area(w, h):\n    os.environ['UNIT'] = 'cm'\n    return w * h"
VICTIM = "import os\ndef test_unit():\n    assert 'UNIT' not in os.environ\n"


def write(project, *args, reply=RIGHT_AREA):
    project.model.says(reply)
    return project.synthesize("--synth-write", *args)


@pytest.mark.parametrize(
    "selection",
    [(), ("-k", "small or large"), ("test_shapes.py",), ("--ignore=test_z.py",), ("-n", "1")],
    ids=["all", "-k", "path", "ignore", "workers"],
)
def test_a_far_test_that_breaks_refuses_the_write(execugraph, tmp_path, selection):
    execugraph.write(AREA | {"test_z.py": VICTIM})
    (replies := tmp_path / "replies").mkdir()
    (replies / "shapes.py").write_text(LEAKING_AREA)
    reports = [tmp_path / "report.md", tmp_path / "report.html"]
    options = ["-p", "xdist.plugin", f"--synth-model=replay:{replies}", *selection]
    result = write(execugraph, *options, *(f"--synth-report={path}" for path in reports))
    assert (result.exit, result.problem["written"]) == (1, False), result
    assert "test_z.py::test_unit" in result.problem["warnings"][0]
    assert result.output.count("do not pass: test_z.py::test_unit") == 1
    assert all("test_unit" in path.read_text().replace("\\", "") for path in reports)


def test_a_wrong_marker_on_a_test_that_is_not_selected_stops_no_write(execugraph):
    marked = "import pytest\n@pytest.mark.synthesize('os:getcwd')\ndef test_other(): pass\n"
    execugraph.write(AREA | {"test_z.py": marked})
    result = write(execugraph, "-k", "not other")
    assert result.exit == 0 and result.problem["written"], result


def test_the_order_is_that_of_plain_pytest(execugraph):
    execugraph.write(AREA | {"test_a.py": VICTIM})
    assert write(execugraph, reply=LEAKING_AREA).problem["written"]


def test_what_the_ini_file_leaves_out_runs_only_if_this_run_selected_it(execugraph):
    ini = "[pytest]\naddopts = -k 'not unit and not large'\n"
    execugraph.write(AREA | {"pytest.ini": ini, "test_z.py": VICTIM})
    assert write(execugraph, "-k", "large", reply=LEAKING_AREA).problem["written"]


def test_a_test_that_fails_with_and_without_the_change_is_nobodys_fault(execugraph):
    crashing = {"test_c.py": "import os\ndef test_c(): os._exit(1)", "test_d.py": "import absent"}
    execugraph.write(AREA | UNRELATED_FAILURE | crashing)
    result = write(execugraph, "test_shapes.py")
    assert (result.exit, result.problem["written"]) == (0, True), result
    assert "3 tests that the sandbox fails with and without the change" in result.output


def test_a_test_that_is_added_during_the_run_must_pass(execugraph):
    def add_a_test(request):
        test = "from shapes import area\ndef test_new(): assert area(-1, 1) == 0"
        execugraph.write({"test_new.py": test})
        return RIGHT_AREA

    execugraph.write(AREA)
    result = write(execugraph, "-o", "synth_sandbox=landlock", reply=add_a_test)
    assert result.exit == 1 and "do not pass: test_new.py::test_new" in result.output, result


def test_the_budget_bounds_only_the_far_tests(execugraph):
    slow = "import time\ndef test_slow(): time.sleep(50)\ndef test_next(): pass"
    near = "from shapes import area\ndef test_zero(): assert area(0, 9) == 0"
    execugraph.write(AREA | {"test_a.py": slow, "test_z.py": near})
    options = ("-o", "synth_recheck=1", "test_shapes.py")
    refused = write(execugraph, *options, reply="def area(w, h):\n    return w * h or 1")
    assert "do not pass: test_z.py::test_zero (" in refused.output, refused
    result = write(execugraph, *options, "--synth-fresh")
    assert result.exit == 0 and "did not reach 2 tests" in result.output, result
    assert "did not reach 2 tests" in result.problem["warnings"][0]


def test_only_the_solution_at_fault_is_refused(execugraph):
    execugraph.write(AREA | SHOUT | {"test_z.py": VICTIM})
    result = write(execugraph, reply=by_problem(shapes=LEAKING_AREA, voice=RIGHT_SHOUT))
    assert [problem["written"] for problem in result.report["problems"]] == [False, True], result


def test_solutions_whose_imports_form_a_circle_are_not_both_written(execugraph):
    shapes = "ONE = 1\ndef area(w, h):\n    ...\n"
    voice = "MARK = '!'\ndef shout(text):\n    ...\n"
    execugraph.write(AREA | SHOUT | {"shapes.py": shapes, "voice.py": voice})
    area = "from voice import MARK\ndef area(w, h):\n    return w * h * len(MARK)"
    shout = "from shapes import ONE\ndef shout(text):\n    return text.upper() + MARK * ONE"
    result = write(execugraph, reply=by_problem(shapes=area, voice=shout))
    assert [problem["written"] for problem in result.report["problems"]] == [True, False], result
    assert result.exit == 1 and "ImportError" in result.output


def test_a_test_that_the_write_mends_in_passing_is_shown_as_passed(execugraph):
    files = {"m.py": "def f():\n    ...\n", "state.py": "SEEN = []\n"}
    files["test_a.py"] = "import m, state\ndef test_a():\n  assert m.f()\n  state.SEEN.append(1)\n"
    files["test_b.py"] = "import state\ndef test_b(): assert state.SEEN\n"
    execugraph.write(files)
    execugraph.model.says("def f(): return 1")
    assert execugraph.synthesize().exit == 1
    result = execugraph.synthesize("--synth-write")
    assert result.exit == 0 and "2 passed" in result.output, result
