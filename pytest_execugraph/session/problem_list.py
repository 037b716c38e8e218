"""What `--collect-only` shows: the problems, and what was passed over."""

from pathlib import Path

from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.discovery import DiscoveredProblem, DiscoveryResult
from pytest_execugraph.reports.terminal.screen import Terminal
from pytest_execugraph.reports.wording import count

_MOST_SUSPECTS = 10


def show_problems(terminal: Terminal, discovery: DiscoveryResult, root: Path) -> None:
    """List each problem's targets, suspects and tests."""
    terminal.title(f"synthesis: {count(len(discovery.discovered_problems), 'problem')}")
    for discovered in discovery.discovered_problems:
        terminal.line(discovered.problem.id, bold=True)
        for module in discovered.problem.modules:
            path = relative_path(module.path, root)
            for target in (each for each in module.targets if each.kind != "suspect"):
                place = f"{path}:{target.line}" if target.line else path
                new = ", new file" if module.original is None else ""
                terminal.line(f"  target  {target.name} ({target.kind}, {place}{new})")
        _show_suspects(terminal, discovered, root)
        if discovered.obstacle:
            terminal.paragraph(f"error   {discovered.obstacle}", "  ")
        for case in discovered.needing:
            terminal.line(f"  {'holdout' if case.holdout else 'test   '} {case.id}")
        if others := len(discovered.visible.tests) - len(discovered.problem.tests):
            terminal.line(f"  and {count(others, 'test')} that must not break")
    if discovery.passed_over:
        terminal.line("passed over", bold=True)
    for name, reason in discovery.passed_over.items():
        terminal.paragraph(f"{name}: {reason}", "  ")


def _show_suspects(terminal: Terminal, discovered: DiscoveredProblem, root: Path) -> None:
    paths = {each.name: relative_path(each.path, root) for each in discovered.problem.modules}
    shown = discovered.suspects[: None if terminal.verbosity > 0 else _MOST_SUSPECTS]
    for suspect in shown:
        target, path = suspect.target, paths[suspect.target.module]
        place = (
            f"{target.name} ({path}:{target.line}" if target.name else f"{target.module} ({path}"
        )
        terminal.paragraph(f"suspect {place}, {suspect.score:.2f}): {suspect.reason}", "  ")
    if others := len(discovered.suspects) - len(shown):
        terminal.line(f"  and {count(others, 'more suspect')}, shown with -v")
