"""Fixes a bug by having one line written again, since a small model copies a whole function."""

from pytest_execugraph import Agent, Reply, Turn


def resample(turn: Turn) -> Reply | None:
    return turn.resample_lines()


AGENT = Agent("resampler", "mend", resample, order=20)
