"""Shows each diff, and asks what to do with it."""

from dataclasses import replace

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.prompts.steering import check_steering
from pytest_execugraph.reports.overview import measures
from pytest_execugraph.reports.terminal.screen import Terminal
from pytest_execugraph.reports.terminal.summary import show_problem
from pytest_execugraph.session.review.keyboard import read_line
from pytest_execugraph.session.review.offers import Offer, Offers
from pytest_execugraph.session.write.writer import doubts

_MEANINGS = "y: write it, n: skip and forget it, h: give a hint and try again, q: stop here"


class Dialogue:
    """Gets the user's answer to each of the ``offers``."""

    def __init__(
        self, offers: Offers, terminal: Terminal, config: pytest.Config, settings: Settings
    ) -> None:
        self._offers = offers
        self._terminal = terminal
        self._config = config
        self._settings = settings

    def run(self) -> None:
        """Ask until every diff has an answer, the user stops, or the input ends."""
        while offer := self._offers.next_open():
            self._show(offer)
            if not self._decide(offer):
                return

    def _show(self, offer: Offer) -> None:
        record, diffs = offer.trial.record, self._offers.with_a_diff
        place = f"review {diffs.index(offer) + 1} of {len(diffs)}"
        self._terminal.title(f"{place}: {', '.join([record.id, *measures(record)])}", bold=True)
        show_problem(self._terminal, offer.result.shown, self._config.rootpath)
        refused = doubts(self._offers.results, self._settings.min_coverage)
        if reason := offer.objection or refused.get(record.id):
            self._terminal.paragraph(f"{record.id} cannot be written as it is: {reason}", red=True)

    def _decide(self, offer: Offer) -> bool:
        """Ask until there is an answer or a new diff. Return False if the review is to end."""
        while True:
            self._terminal.paragraph(_MEANINGS)
            typed = self._ask(f"Write {offer.trial.record.id}? [y,n,h,q] ")
            match "q" if typed is None else typed.lower():
                case "y" | "yes":
                    offer.answer = "y"
                    return True
                case "n" | "no":
                    self._offers.reject(offer)
                    return True
                case "q" | "quit":
                    return False
                case "h" | "hint":
                    hint = self._ask("Hint: ")
                    if hint is None:
                        return False
                    if hint and self._try_again(offer, hint):
                        return True

    def _try_again(self, offer: Offer, hint: str) -> bool:
        """Add a hint to those that the code was made with. Return True if there is a new diff."""
        hints = "; ".join(filter(None, [offer.hint, hint]))
        try:
            check_steering(replace(self._settings, hint=hints))
        except UsageError as error:
            self._terminal.paragraph(str(error), red=True)
            return False
        record = self._offers.revise(offer, hints).record
        if record is offer.trial.record:
            return True
        cause = f" ({record.error})" if record.error else ""
        self._terminal.paragraph(f"No new solution{cause}. The diff above stands.", yellow=True)
        return False

    def _ask(self, question: str) -> str | None:
        """Return what the user types, or None at the end of input."""
        typed = None
        try:
            self._terminal.question(question)
            typed = read_line(self._config)
        finally:
            if typed is None:  # No Enter has ended the question's line.
                self._terminal.line()
        return typed
