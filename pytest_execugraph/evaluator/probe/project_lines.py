"""What a test's result says about the project's existing code, for locating a bug."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base.failure import CodeLocation
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.evaluator.obstacles import describe_obstacle
from pytest_execugraph.evaluator.probe.results import NodeResult, Probe
from pytest_execugraph.sandbox.protocol.blocks import FLAGS_NAME

_QUOTED_FRAME = re.compile(r'File "([^"\n]+)", line (\d+), in ([\w<>]+)')
_MOST_FRAMES = 40


def disturbed_tests(results: Mapping[str, TestResult]) -> tuple[str, ...]:
    """Return the tests that fail on the instrument itself, as under a JIT compiler."""
    return tuple(test for test, result in results.items() if FLAGS_NAME in result.message)


class ProjectLines:
    """Adds the lines and tracebacks of one probe to its results, with paths from the root."""

    def __init__(self, probe: Probe, root: Path) -> None:
        self._probe = probe
        self._root = root
        self._names: dict[str, str | None] = {}
        self._on_import = self._by_name(probe.log.blocks.lines(probe.log.blocks_on_import))

    def added_to(self, result: TestResult, test: str) -> TestResult:
        node = self._probe.tests[test]
        result = replace(result, lines=self._by_name(self._probe.log.blocks.lines(node.log.blocks)))
        if not node.failure:
            return result
        return replace(
            result,
            lines_on_import=self._on_import,
            traceback=self._traceback_of(node),
            obstacle=self.obstacle_in(test, node),
        )

    def obstacle_in(self, test: str, node: NodeResult) -> str:
        return describe_obstacle(test, node, self._probe, self._root)

    def _traceback_of(self, node: NodeResult) -> tuple[CodeLocation, ...]:
        """Return a failure's frames, and then those of any traceback that the test printed.

        A web framework logs the error behind a 500, and so does a program that the test started.
        """
        assert node.failure
        texts = [node.failure.text]
        for report in node.log.reports[-1:]:
            texts += (content for _, content in report.get("sections", ()))
        frames = list(node.failure.traceback)
        for path, line, function in _QUOTED_FRAME.findall("\n".join(texts)):
            frames.append(CodeLocation(path, int(line), function))
        return self.from_root(frames)

    def from_root(self, frames: Sequence[CodeLocation]) -> tuple[CodeLocation, ...]:
        """Return the frames that are in the project. Of a recursion, only the last round stays."""
        kept: dict[tuple[str, int], CodeLocation] = {}
        for frame in reversed(frames):
            if name := self._name(frame.path):
                kept.setdefault((name, frame.line), replace(frame, path=name))
        return tuple(reversed(list(kept.values())[:_MOST_FRAMES]))

    def _by_name(self, lines: Mapping[str, frozenset[int]]) -> dict[str, frozenset[int]]:
        return {name: lines[path] for path in lines if (name := self._name(path))}

    def _name(self, path: str) -> str | None:
        if path not in self._names:
            is_inside = Path(path).is_relative_to(self._root) and "site-packages" not in path
            self._names[path] = Path(path).relative_to(self._root).as_posix() if is_inside else None
        return self._names[path]
