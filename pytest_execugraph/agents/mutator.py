"""Fixes a bug with one small edit, such as another operator or bound. It asks no model."""

from pytest_execugraph import Agent, Reply, Turn


def mutate(turn: Turn) -> Reply | None:
    return turn.try_single_edits()


AGENT = Agent("mutator", "mend", mutate, order=10)
