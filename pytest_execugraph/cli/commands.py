"""One function for each command. Each imports what it needs, so that --help is quick."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path


def doctor(arguments: Namespace) -> int:
    """Check the sandbox, the models and the plugins, and return the exit code."""
    from pytest_execugraph.session import inspection

    return inspection.doctor(arguments.path)


def graph(arguments: Namespace) -> int:
    """Print a workflow's graph, and return the exit code."""
    from pytest_execugraph.session import inspection

    return inspection.graph(arguments.workflow, arguments.with_, arguments.without)


def import_(arguments: Namespace) -> None:
    """Write a benchmark as a suite, and say how to run it."""
    from pytest_execugraph.experiments.importers import import_suite, quixbugs
    from pytest_execugraph.reports.wording import count

    imported = import_suite(
        arguments.kind,
        arguments.file,
        arguments.out,
        arguments.hide_tests,
        arguments.difficulty,
        only=arguments.only,
        every=arguments.every,
    )
    print(f"Wrote {count(imported.problems, 'problem')} to {arguments.out}.")
    for note in imported.notes:
        print(note)
    flags = "--synthesize --synth-fix" if arguments.kind == quixbugs.KIND else "--synthesize"
    print(f"To measure a model: pytest {flags} {shlex.quote(str(arguments.out))}")


def grid(arguments: Namespace) -> None:
    """Run or resume a grid. Print its rates and, if SciPy is there, compare its cells."""
    from pytest_execugraph.experiments import significance, tables
    from pytest_execugraph.experiments.grid import read_grid, run_grid

    plan = read_grid(arguments.file, arguments.out)
    runs = run_grid(plan, _progress)
    _progress(f"The reports are in {plan.out}\n")
    print(tables.render_runs(runs), flush=True)
    try:
        if len(runs) > 1:
            print(f"\n{tables.render_comparisons(runs)}")
    except significance.NoSciPyError as error:
        _progress(f"\nThe cells are finished, but {error}")


def compare(arguments: Namespace) -> None:
    """Print the rates of stored reports, and each later one's difference from the first."""
    from pytest_execugraph.experiments import tables
    from pytest_execugraph.reports import files

    paths = [arguments.base, *arguments.others]
    runs = dict(zip(_labels(paths), map(files.load, paths), strict=True))
    print(f"{tables.render_runs(runs)}\n\n{tables.render_comparisons(runs)}")


def rescore(arguments: Namespace) -> None:
    """Judge a report's candidates by today's tests, and print what changed."""
    from pytest_execugraph.base.errors import UsageError
    from pytest_execugraph.experiments.rescore import rescore
    from pytest_execugraph.reports import files

    source, out = arguments.report, arguments.out
    before = files.load(source)
    if out:
        files.check_destination(out)
        if out.exists() and out.samefile(source):
            raise UsageError(f"--out would replace {source} and its prompts. Choose another name")
    after, changes = rescore(before, source.name, arguments.pytest_args)
    print(changes)
    if out:
        files.save(after, out)


def report(arguments: Namespace) -> None:
    """Save a stored report in another format, or print it as Markdown."""
    from pytest_execugraph.reports import files, markdown

    stored = files.load(arguments.report)
    if arguments.out:
        files.save(stored, arguments.out)
    else:
        print(markdown.render(stored), end="")


def _progress(line: str) -> None:
    """Print to standard error, so that the tables on standard output can be saved as Markdown."""
    print(line, file=sys.stderr, flush=True)


def _labels(paths: list[Path]) -> list[str]:
    """Return the shortest names that tell the files apart."""
    for labels in ([path.stem for path in paths], [str(path) for path in paths]):
        if len(set(labels)) == len(paths):
            return labels
    return [f"{path.stem} {position}" for position, path in enumerate(paths, 1)]
