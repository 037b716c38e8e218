"""Runs and their comparisons as text that reads well in a terminal and is also Markdown."""

from collections.abc import Iterator, Mapping
from statistics import fmean

from pytest_execugraph.experiments.compare import COST_MEASURES, SIGNIFICANCE, Comparison, compare
from pytest_execugraph.experiments.pairing import with_ids_of_the_first
from pytest_execugraph.reports.interval import estimate, finished
from pytest_execugraph.reports.markup import listing, name, table
from pytest_execugraph.reports.model import Report
from pytest_execugraph.reports.wording import count, percent, setup_facts

_MOST_CHANGES_LISTED = 50


def render_runs(runs: Mapping[str, Report]) -> str:
    """Return a table of each run's rate and cost, followed by what could mislead in them."""
    header = ["run", "solved", "overfit", "rate", "95% interval", *COST_MEASURES]
    rows, notes = [], []
    for label, report in runs.items():
        rows.append([name(label), *_run_figures(report)])
        notes += [f"- {name(label)}: {caveat}" for caveat in _caveats(report)]
    legend = "Wilson intervals. Costs are means for one trial of one problem."
    return "\n\n".join(filter(None, [table(header, rows, "<>>>>>>>"), legend, "\n".join(notes)]))


def render_comparisons(runs: Mapping[str, Report]) -> str:
    """Compare each later run with the first. Return a table, and a paragraph on each of them."""
    runs = with_ids_of_the_first(runs)
    comparisons = compare(runs)
    base = name(comparisons[0].base)
    header = [f"minus {base}", "points", "95% interval", "gained", "lost", "p", *COST_MEASURES]
    rows, paragraphs = [], []
    for each in comparisons:
        rows.append([name(each.other), *_comparison_figures(each)])
        paragraphs.append("\n".join([*_findings(each), *_differences(each, runs)]))
    legend = f"Paired by problem, with bootstrap intervals. Costs are ratios to {base}."
    if len(comparisons) > 1:
        legend += f" p has Holm's correction for {len(comparisons)} comparisons."
    return "\n\n".join([table(header, rows, "<>>>>>>>>"), legend, *paragraphs])


def _run_figures(report: Report) -> list[str]:
    trials, rate = finished(report.problems), estimate(report.problems)
    if rate is None:
        return ["0/0", "0", "-", "-", "-", "-", "-"]
    solved = sum(trial.status == "solved" for trial in trials)
    overfit = sum(trial.status == "overfit" for trial in trials)
    calls, tokens, seconds = (fmean(map(measure, trials)) for measure in COST_MEASURES.values())
    costs = [f"{calls:.1f}", f"{tokens:,.0f}", f"{seconds:.1f}"]
    interval = f"[{rate.low:.1f}, {rate.high:.1f}]"
    return [f"{solved}/{len(trials)}", str(overfit), percent(rate.rate), interval, *costs]


def _comparison_figures(comparison: Comparison) -> list[str]:
    low, high = map(_signed, comparison.interval)
    counts = [str(len(comparison.gained)), str(len(comparison.lost))]
    ratios = ["-" if r is None else f"{r:.2f}x" for r in comparison.cost_ratios.values()]
    p = _p_value(comparison.adjusted_p)
    return [_signed(comparison.difference), f"[{low}, {high}]", *counts, p, *ratios]


def _caveats(report: Report) -> Iterator[str]:
    """Yield the reasons not to take a run's figures at face value."""
    if report.setup.replayed:
        yield "the replies were replayed from a file, so this run measures no model."
    if unfinished := dict.fromkeys(p.id for p in report.problems if p.status == "error"):
        yield f"unfinished, and left out, not counted as missed: {listing(unfinished)}."
    if refused := report.summary.outcomes.get("check_failed"):
        yield f"{count(refused, 'attempt')} passed the tests, but ended as `check_failed`."
    if reused := sum(problem.reused for problem in report.problems):
        yield (
            f"{count(reused, 'stored solution')} reused, which flatters the rate and the cost."
            " Measure with --synth-fresh."
        )


def _findings(comparison: Comparison) -> Iterator[str]:
    """Yield a sentence on which run is better, and lines on the problems that changed."""
    base, other, p = name(comparison.base), name(comparison.other), comparison.p
    if comparison.significant and comparison.difference:
        finding = f"{other} solves {'more' if comparison.difference > 0 else 'fewer'} than {base}"
    else:
        finding = f"The difference between {other} and {base} is within noise"
    value = f"= {_p_value(p)}" if p >= 0.001 else _p_value(p)
    if p != comparison.adjusted_p:
        value += " before correction"
    yield f"{finding} ({count(comparison.paired, 'problem')}, {comparison.test} p {value})."
    if comparison.gained:
        yield f"- Gained: {listing(comparison.gained, _MOST_CHANGES_LISTED)}"
    if comparison.lost:
        yield f"- Lost: {listing(comparison.lost, _MOST_CHANGES_LISTED)}"
    low, high = comparison.interval
    if not comparison.significant and (low > 0 or high < 0):
        yield f"- The interval excludes 0, but p is not under {SIGNIFICANCE}. Add problems."


def _differences(comparison: Comparison, runs: Mapping[str, Report]) -> Iterator[str]:
    """Yield lines on how the two runs differ in their problems, their tests and their set-up."""
    base, other = runs[comparison.base], runs[comparison.other]
    for label, counterpart in ((comparison.base, other), (comparison.other, base)):
        shared = {problem.id for problem in counterpart.problems}
        if only := dict.fromkeys(p.id for p in runs[label].problems if p.id not in shared):
            yield f"- Only in {name(label)}, and left out: {listing(only)}"
    tests = {problem.id: set(problem.tests) for problem in base.problems}
    retested = [p.id for p in other.problems if p.id in tests and tests[p.id] != set(p.tests)]
    if retested:
        yield f"- Judged by different sets of tests: {listing(dict.fromkeys(retested))}"
    before, after = setup_facts(base.setup), setup_facts(other.setup)
    changes = []
    for fact in before | after:
        if before.get(fact) != after.get(fact):
            old, new = before.get(fact, "unset"), after.get(fact, "unset")
            changes.append(f"{name(fact)} {name(old)} -> {name(new)}")
    yield f"- Set-up: {'; '.join(changes) or 'the same'}"


def _signed(points: float) -> str:
    return f"{points:+.1f}" if round(points, 1) else "0.0"


def _p_value(p: float) -> str:
    if p < 0.001:
        return "< 0.001"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
