"""A report as one self-contained page."""

import base64
import hashlib
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pytest_execugraph.reports import overview, wording
from pytest_execugraph.reports.html import plots, timeline
from pytest_execugraph.reports.interval import estimate
from pytest_execugraph.reports.model import Report

__all__ = ["render"]

_LONGEST_TEXT = 20_000


def render(report: Report) -> str:
    """Return a report as HTML."""
    environment = Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "counted": wording.count,
        "duration": wording.duration,
        "percent": wording.percent,
        "thousands": "{:,}".format,
    }
    environment.tests["left_open"] = lambda problem: bool(problem.survivors or problem.differences)
    environment.globals |= {"overview": overview, "timeline": timeline}
    script = _asset("filter.js")
    return environment.get_template("page.html.jinja").render(
        report=report,
        estimate=estimate(report.problems),
        plots=plots.solved_curves(report),
        facts=wording.setup_facts(report.setup),
        style=_asset("style.css"),
        script=script,
        # The page's policy lets only this script run, whatever else might get into it.
        script_digest=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )


def _asset(name: str) -> Markup:
    return Markup(resources.files(__name__).joinpath("templates").joinpath(name).read_text("utf-8"))


def _visible(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return wording.printable(wording.shorten(value, _LONGEST_TEXT))
    return value
