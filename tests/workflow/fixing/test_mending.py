"""What a fix tries before the Generator, and what that is shown, with the real sandbox."""

import pytest

from pytest_execugraph import Agent, Backend, ModelInfo, Reply
from pytest_execugraph.workflow.fixing import mutation

RATES = """\
SECONDS = 60 + 60


def postage(cents):
    flat = 490  # agreed with the carrier
    if cents > 5000:
        return 0
    return flat


class Pages:
    def count(self, rows):
        pages = 0
        while rows != 0:
            rows -= 10
            pages += 1
        return pages


def close(order):
    order["open"] = False
"""
TESTS = """
    from rates import SECONDS, Pages, close, postage

    def test_postage():
        assert [postage(4999), postage(5000), postage(5001)] == [490, 0, 0]

    def test_even():
        assert Pages().count(20) == 2

    def test_odd():
        assert Pages().count(21) == 3

    def test_seconds():
        assert SECONDS == 3600

    def test_close():
        order = {"open": True, "lines": [1]}
        close(order)
        assert order == {"open": False, "lines": []}
"""
CLEARS = '    order["lines"].clear()'


@pytest.fixture
def fix(execugraph, monkeypatch):
    monkeypatch.setattr(mutation, "_MOST_SECONDS", 120)
    execugraph.write({"rates.py": RATES, "test_rates.py": TESTS})

    def fix(tests, *args, **options):
        return execugraph.synthesize("--synth-fix", "--synth-write", "-k", tests, *args, **options)

    return fix


@pytest.mark.parametrize(
    ("tests", "old", "new"),
    [
        ("postage", "cents > 5000", "cents >= 5000"),
        ("even or odd", "rows != 0", "rows > 0"),
        ("seconds", "60 + 60", "60 * 60"),
    ],
)
def test_a_single_edit_needs_no_model(execugraph, fix, tests, old, new):
    result = fix(tests, "--synth-timeout=2", "-o", "synth_recheck=0")
    assert (result.exit, result.outcomes, result.problem["calls"]) == (0, ["passed"], 0), result
    assert (execugraph.path / "rates.py").read_text() == RATES.replace(old, new)
    assert new in result.problem["attempts"][0]["single_edits"][0]


def test_with_a_hint_the_model_is_asked_although_a_single_edit_would_do(execugraph, fix):
    execugraph.model.says("def postage(cents):\n    return 490 * (cents < 5000)\n")
    result = fix("postage", "--synth-hint=No branch", "-o", "synth_recheck=0")
    assert "cents < 5000" in result.problem["diff"] and "mutator" not in result.agents, result
    assert "No branch" in execugraph.model.prompts()[0]


class Lines:
    """Provides a model that continues a prefill, and knows only the missing last line."""

    def __init__(self):
        self.requests = []

    def pytest_execugraph_backends(self):
        requests = self.requests

        class Model(Backend):
            scheme = "lines"

            def open(self):
                return ModelInfo(context_tokens=8192, prefills=True)

            def complete(self, request, more):
                requests.append(request)
                at_the_end = request.prefill.endswith("False\n")
                return Reply(f"{CLEARS}\n    return 1\n" if at_the_end else "    pass\n")

        return [Model]


def test_a_line_is_sampled_without_a_view_of_the_old_one(execugraph, fix):
    lines = Lines()
    options = "--synth-model=lines:x", "--synth-workflow=search", "--synth-without=mutator"
    result = fix("close", *options, "--synth-timeout=2", "--synth-hint=Empty it", plugins=(lines,))
    assert (result.exit, result.agents) == (0, ["resampler", "evaluator"]), result
    assert (execugraph.path / "rates.py").read_text() == f"{RATES}{CLEARS}\n"
    prompt = lines.requests[0].prompt
    assert "'lines': [1]" in prompt and '["open"] = False' not in prompt
    assert "Empty it" in prompt


SHELF = """\
class Shelf(dict):
    @staticmethod
    def label(name):
        return name

    def count(self):
        return 0
"""


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("check", "opening", "reply", "written"),
    [
        (
            "Shelf(a=1).count() == 1",
            "    def count",
            "(self):\n        return len(self)",
            SHELF.replace("return 0", "return len(self)"),
        ),
        (
            "Shelf.label('a') == 'A'",
            "    @",
            "staticmethod\n    def label(name):\n        return name.upper()",
            SHELF.replace("return name", "return name.upper()"),
        ),
    ],
    ids=["plain", "decorated"],
)
def test_an_embedded_model_is_started_at_the_suspect(
    execugraph, steered, check, opening, reply, written
):
    test = f"from shelf import Shelf\n\ndef test_shelf():\n    assert {check}\n"
    execugraph.write({"shelf.py": SHELF, "test_shelf.py": test})
    options = "--synth-without=mutator", "--synth-without=resampler", "--synth-write"
    result = steered({reply: 1}, "--synth-fix", *options, start="")
    [exchange] = result.problem["steps"][0]["exchanges"]
    assert exchange["prefill"] == f"```python\n# module: shelf\nclass Shelf(dict):\n{opening}"
    assert (execugraph.path / "shelf.py").read_text() == written


def test_a_mend_agent_that_fails_uses_up_no_attempt(execugraph, fix):
    class Guess:
        def pytest_execugraph_agents(self):
            return [Agent("guess", "mend", lambda turn: "def close(order):\n    order.clear()\n")]

    execugraph.model.says(f'def close(order):\n    order["open"] = False\n{CLEARS}\n')
    options = "--synth-with=guess", "--synth-retries=0", "--synth-timeout=2"
    result = fix("close", *options, plugins=(Guess(),))
    assert (result.exit, result.outcomes) == (0, ["passed"]), result
    assert result.agents[:4] == ["guess", "mutator", "resampler", "generator"]
    [prompt] = execugraph.model.prompts()
    assert '["open"] = False' in prompt and "'lines': [1]" in prompt


def test_more_suspects_are_shown_after_failures(execugraph):
    steps = [f"def step{n}(text):\n    return step{n + 1}(text)  # body {n}\n" for n in range(5)]
    last = "def step5(text):\n    return text  # body 5\n"
    test = "from steps import step0\n\ndef test_steps():\n    assert step0('a') == 'A'\n"
    execugraph.write({"steps.py": "\n\n".join([*steps, last]), "test_steps.py": test})
    execugraph.model.says("No idea.")
    execugraph.synthesize("--synth-fix", "--synth-without=mutator", "-o", "synth_prompt_tokens=0")
    assert [prompt.count("# body") for prompt in execugraph.model.prompts()] == [3, 3, 6]
