"""Solves one problem, with a LangGraph graph of agents around the Evaluator.

- ``solver``: the way in. It tries the store, has the problem solved, and fills in its record.
  ``problem_store`` has its entries there, and ``optional_targets`` drops what no test needs.
- ``parts``: runs the graph once for each part. ``splitting`` chooses the next, by the ``standing``
  of the targets. ``partial`` finds those of an unsolved problem that work.
- ``resolution``: which agents and which strategy a workflow stands for.
- ``job``: all that one trial works with, such as its models, its clock and its ``history``.
- ``graph``: the nodes and edges. ``state`` is what flows along them, and ``steps`` what nodes do.
- ``turn``: what an agent is given. ``plugin_calls`` checks what agents and strategies return.
- ``generation/``: requests to the model.
- ``completion``: what a failed reply is tried with: its ``extras``, and by ``widening`` the stubs
  that it runs into, which may be among the ``shared_solutions`` of other problems.
- ``near_misses``: the single edits that a failed attempt is tried with.
- ``fixing/``: the cheap ways to a fix, and what keeps its diff small and safe.
- ``audit/``: what the tests leave open in the final code.
- ``evaluation``: the time limit of each attempt.
- ``team_checks``: the formatter before the tests, and the commands and agents after a pass.
- ``rejections``: keeps out code that the user has turned down.
- ``rewrites``: whether a rewrite that passes is better than the solution.

Importing langgraph takes seconds, so only ``graph`` does, and it is imported when first needed.
"""
