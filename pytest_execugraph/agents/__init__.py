"""The built-in agents. Like a plugin's, they use only the public API."""

from pytest_execugraph.agents import (
    auditor,
    explainer,
    explorer,
    generator,
    mutator,
    optimizer,
    planner,
    resampler,
    reviewer,
)

BUILT_IN = (
    mutator.AGENT,
    resampler.AGENT,
    explorer.AGENT,
    planner.AGENT,
    generator.AGENT,
    reviewer.AGENT,
    optimizer.AGENT,
    explainer.AGENT,
    auditor.AGENT,
)
