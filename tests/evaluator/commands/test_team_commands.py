import os
import shlex

import pytest

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.settings import SandboxSettings, Settings

EVAL = "return eval('1')"


def commands_of(project, *lines, timeout=60, **settings):
    sandbox = SandboxSettings(timeout=timeout)
    return project.evaluator.team_commands(Settings(checks=lines, sandbox=sandbox, **settings))


def shell(script):
    return shlex.join(["sh", "-c", script])


def check(project, line, body=EVAL, **settings):
    commands = commands_of(project, line, **settings)
    return commands.check(commands.checks[0], project.price(body).edits)


@pytest.mark.parametrize(
    ("script", "refusal", "warning"),
    [
        ("! grep -q eval {files}", "fails with exit status 1", ""),
        ("grep -Hn 'eval\\|def' {files}; exit 1", "reports:\npricing.py:2:", ""),
        ("grep -Hn def {files}; exit 1", "", ""),
        ("echo Broken; exit 1", "", "so it may say nothing about this code: Broken"),
        ("echo $(grep -c eval {files}) problems; exit 1", "1 problems", ""),
        ("exit $(grep -c 'eval\\|def' {files})", "fails with exit status 2", ""),
        ("grep -q eval {files} && kill -9 $$; exit 1", "was ended by signal 9", ""),
        ("grep NotImplemented {files}; exit 1", "fails with exit status 1", ""),
        ("sed -i.old 1d {files}; ! grep -Hno eval {files}", ":1:eval\n    return eval('1')", ""),
        ("echo 'x = 1' > {files}", "", "changed the new lines in its copy"),
    ],
)
def test_a_candidate_answers_only_for_what_is_new(project, script, refusal, warning):
    result = check(project, shell(script))
    assert (bool(result.refusal), bool(result.warning)) == (bool(refusal), bool(warning)), result
    assert refusal in result.refusal and warning in result.warning


def test_a_command_changes_neither_the_project_nor_what_the_next_one_sees(project, reopen):
    project.write({"data/a.txt": "a", "out/b.txt": "b", ".cache/CACHEDIR.TAG": ""})
    reopen(writable=(project.root / "out",))
    before = {path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")}
    tidy = "echo x > out/b.txt && rm -r data pricing.py && mkdir .cache && echo x > .cache/x"
    assert not check(project, shell(tidy)).refusal
    assert not check(project, shell("grep b out/b.txt && grep a data/a.txt")).refusal
    assert {
        path: path.is_file() and path.read_bytes() for path in project.root.rglob("*")
    } == before


def test_a_script_in_a_hidden_folder_sees_a_new_module_from_any_working_folder(project, reopen):
    script = '#!/bin/sh\ncd "$(dirname "$(realpath "$0")")/.." && ! grep -Hn eval "$@"\n'
    project.write({".ci/lint": script, "tests/.keep": ""})
    (project.root / ".ci/lint").chmod(0o755)
    reopen(directory="tests")
    edits = [project.edit("x = 1\ny = eval('1')\n", "my src/new.py"), *project.price().edits]
    commands = commands_of(project, ".ci/lint {files}")
    result = commands.check(commands.checks[0], edits)
    assert result.refusal.endswith("my src/new.py:2:y = eval('1')\n    y = eval('1')")
    assert result.places == [(project.root / "my src/new.py", 2)]


def test_a_cache_outlasts_a_candidate_and_the_run(project, reopen):
    line = shell('echo run >> "$XDG_CACHE_HOME/log"; wc -l < "$XDG_CACHE_HOME/log"; exit 9')
    commands_of(project, line).try_out([project.module()], [])
    assert check(project, line).warning.endswith(": 2")
    reopen()
    assert check(project, line).warning.endswith(": 2")


def test_two_candidates_of_one_size_differ_in_their_time(project):
    line = shell("python -c \"import os; print(int(os.stat('pricing.py').st_mtime))\"; exit 1")
    assert len({check(project, line, f"return {n}").warning for n in (1, 2)}) == 2


def test_a_hang_and_a_flood_are_bounded(project, monkeypatch):
    hang = check(project, shell("! grep -q eval {files} || sleep 100"), timeout=0.3)
    assert hang.refusal.endswith("did not finish in 0.3 s.")
    flood = check(project, shell("! grep -q eval {files} || { seq -f 'bad %g' 9999; exit 1; }"))
    assert flood.refusal.endswith("and 9,994 more") and flood.refusal.count("\n") == 6
    monkeypatch.setattr(limits, "COMMAND_OUTPUT_BYTES", 100)
    with pytest.raises(UsageError, match="prints more than 100 bytes"):
        commands_of(project, shell("seq 999; exit 1")).try_out([project.module()], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("no-such-linter {files}", f"no-such-linter: {os.strerror(2)}"),
        ("./pricing.py", "Permission denied"),
        ("sh -c no-such-linter", "not found"),
        ("python -m no_such_linter {files}", "No module named no_such_linter"),
        ("python lint.py", "can't open file"),
        ("python -m json.tool --no-such-flag", "--no-such-flag"),
    ],
)
def test_a_command_that_cannot_start_is_bad_usage(project, line, cause):
    with pytest.raises(UsageError, match=f"synth_checks: .* cannot start: .*{cause}"):
        commands_of(project, line).try_out([project.module()], [])


@pytest.mark.parametrize(
    ("script", "warning"),
    [
        ("echo Oops; exit 3", "failed: Oops"),
        ("echo 'def (' > {files}", "no longer valid Python"),
        ("rm {files}", "the file is gone"),
    ],
)
def test_a_formatter_that_fails_changes_nothing(project, script, warning):
    edits = project.price().edits
    formatted, said = commands_of(project, format=shell(script)).format(edits)
    assert formatted == edits and warning in said
