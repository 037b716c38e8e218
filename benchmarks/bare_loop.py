"""The floor for any workflow: independent samples from llama-cpp-python, and no feedback."""

import re
import time
from dataclasses import dataclass
from pathlib import Path

from llama_cpp import Llama
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from pytest_execugraph.backends.llamacpp.resources import usable_cpus
from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.evaluator import Evaluator

INSTRUCTION = "Complete this Python function."
STUB_BODY = re.compile(r"\s*raise NotImplementedError\s*\Z")
NEXT_STATEMENT = re.compile(r"\n(?=\S)")
# A sample that never ends would only make the run longer, since judging is not timed.
TEST_SECONDS, HOLDOUT_SECONDS = 3, 120


@dataclass(frozen=True)
class Sample:
    """A status as in a report, and the seconds that it took to get there."""

    status: str
    seconds: float


class Judge:
    """Runs the tests of an imported suite on a module's text, in the sandbox."""

    def __init__(self, suite: Path) -> None:
        ini = suite / "pytest.ini"
        invocation = Invocation(root=suite, directory=suite, ini=ini, args=(), sys_path=())
        self._tests = Evaluator(invocation, SandboxSettings(timeout=TEST_SECONDS))
        self._holdouts = Evaluator(invocation, SandboxSettings(timeout=HOLDOUT_SECONDS))

    def status(self, module: Module, code: str) -> str:
        lines = frozenset(range(1, code.count("\n") + 1))
        candidate = Candidate(code, (Edit(module, code.encode(), lines),))
        files = (f"test_{module.name}.py",)
        if self._tests.evaluate(candidate, Selection(tests=files)).verdict.outcome != "passed":
            return "unsolved"
        holdouts = self._holdouts.evaluate(candidate, Selection(tests=files, holdouts="only"))
        return "solved" if holdouts.verdict.outcome == "passed" else "overfit"

    def close(self) -> None:
        self._tests.close()
        self._holdouts.close()


class BareLoop:
    """Continues a stub after its docstring: greedily at first, and then at temperature 0.8."""

    def __init__(self, gguf: Path, judge: Judge) -> None:
        cores = usable_cpus()
        self._model = Llama(
            str(gguf), n_ctx=2048, n_threads=cores, n_threads_batch=cores, verbose=False
        )
        chat = Jinja2ChatFormatter(self._model.metadata["tokenizer.chat_template"], "", "")
        question = [{"role": "user", "content": INSTRUCTION}]
        self._opening = chat(messages=question, enable_thinking=False).prompt + "```python\n"
        self._judge = judge

    def solve(self, path: Path, budget: float) -> list[Sample]:
        """Sample until the tests pass. Only the model's time counts, and not the judge's."""
        module = Module(path.stem, path, path.read_bytes(), ())
        stub = STUB_BODY.sub("", path.read_text("utf-8"))
        samples: list[Sample] = []
        while (left := budget - sum(sample.seconds for sample in samples)) > 0:
            start = time.monotonic()
            body = self._body(self._opening + stub, len(samples), start + left)
            seconds = time.monotonic() - start
            samples.append(Sample(self._judge.status(module, f"{stub}{body}\n"), seconds))
            if samples[-1].status != "unsolved":
                break
        return samples

    def _body(self, prompt: str, seed: int, deadline: float) -> str:
        text = ""
        for chunk in self._model.create_completion(
            prompt, max_tokens=512, temperature=0.8 if seed else 0.0, seed=seed, stream=True
        ):
            text += chunk["choices"][0]["text"]
            if NEXT_STATEMENT.search(text) or time.monotonic() > deadline:
                break
        return NEXT_STATEMENT.split(text)[0]
