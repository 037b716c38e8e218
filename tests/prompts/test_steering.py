import pytest
from samples import AREA, RIGHT_AREA, wrong_area

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.prompts.steering import check_steering, read_instructions, steered

RULES = "# Café\n\nMoney is whole cents."
HINT = "'Use divmod' ; see rule # 5"


def test_every_agent_is_told_however_short_the_prompt(execugraph):
    ini = "[pytest]\nsynth_instructions = AGENTS.md\nsynth_prompt_tokens = 0\n"
    execugraph.write(AREA | {"team/pytest.ini": ini, "team/AGENTS.md": RULES})
    execugraph.model.says(wrong_area(), RIGHT_AREA)
    options = "-c", "team/pytest.ini", "--rootdir=.", "--synth-workflow=full"
    result = execugraph.synthesize(*options, "--synth-hint", HINT)
    requests = execugraph.model.requests
    assert result.outcomes == ["wrong_answer", "passed"], result
    assert {"planner", "generator", "reviewer", "optimizer"} <= {each.agent for each in requests}
    assert all(RULES in each.prompt and HINT in each.prompt for each in requests)


def test_a_window_that_is_too_small_cuts_nothing(execugraph):
    execugraph.write(AREA | {"AGENTS.md": "x = 1; " * 140})
    result = execugraph.synthesize("-osynth_instructions=AGENTS.md", "-osynth_context_tokens=512")
    assert "the stubs, synth_instructions and the hint take" in result.problem["error"], result
    assert not execugraph.model.requests


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"x" * 16_385, "16,385 characters, and the limit is 16,384")],
    ids=["missing", "oversized"],
)
def test_a_bad_file_is_bad_usage(execugraph, content, cause):
    execugraph.write(AREA | ({"AGENTS.md": content} if content else {}))
    result = execugraph.synthesize("-osynth_instructions=AGENTS.md")
    assert (result.exit, execugraph.model.requests) == (4, []), result
    assert "AGENTS.md" in result.output and cause in result.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "AGENTS.md"
    path.write_text(f"{RULES}\n", encoding, newline=line_end)
    assert read_instructions([path]) == RULES


@pytest.mark.parametrize("content", [RULES.encode("cp1252"), b"PK\x03\x04\x00\x00"])
def test_a_file_that_is_not_utf8_text_is_refused(tmp_path, content):
    (tmp_path / "AGENTS.md").write_bytes(content)
    with pytest.raises(UsageError, match=r"AGENTS\.md is not UTF-8 text"):
        read_instructions([tmp_path / "AGENTS.md"])


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UsageError, match="cannot read the synth_instructions file"):
        read_instructions([tmp_path])


def test_files_come_in_order_and_once(tmp_path):
    for name, text in {"a": "One.\n", "b": "Two.\n", "empty": "\n"}.items():
        (tmp_path / name).write_text(text)
    assert read_instructions(tmp_path / name for name in ("b", "empty", "a", "b")) == "Two.\n\nOne."


def test_the_hint_counts_towards_the_limit():
    check_steering(Settings(context_tokens=512, instruction_text="x" * 1000, hint="x" * 24))
    with pytest.raises(UsageError, match="the hint: 1,025 characters"):
        check_steering(Settings(context_tokens=512, instruction_text="x" * 1000, hint="x" * 25))


def test_without_either_the_prompt_is_as_it_was():
    assert steered("The task.", Settings()) == "The task."


def test_the_report_tells_runs_apart_that_were_steered_differently(execugraph):
    def setup(rules):
        execugraph.write(AREA | {"AGENTS.md": rules})
        execugraph.model.says(RIGHT_AREA)
        result = execugraph.synthesize("-osynth_instructions=AGENTS.md", "--synth-hint", HINT)
        return result.report["setup"]

    first, second = setup(RULES), setup("No floats.")
    assert first["hint"] == HINT and first["instructions"] != second["instructions"]
