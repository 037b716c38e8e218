"""The built-in agents. Like a plugin's, they use only the public API."""

from pytest_execugraph.agents import explainer, explorer, generator, optimizer, planner, reviewer

BUILT_IN = (
    explorer.AGENT,
    planner.AGENT,
    generator.AGENT,
    reviewer.AGENT,
    optimizer.AGENT,
    explainer.AGENT,
)
