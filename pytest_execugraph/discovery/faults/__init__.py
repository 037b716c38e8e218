"""Fault location: finds the existing code that failing tests point to, and makes fixes of it.

- ``code``: the project's definitions by line, without its tests.
- ``spectrum``: which failing and passing tests ran each line.
- ``clues``: what one failure says by itself, and ``places`` where something new would go.
  ``values`` follows what running code reads.
- ``grouping`` sorts failing tests by cause, and ``ranking`` orders one cause's suspects.
- ``named_code``: what ``--synth-target`` names.
- ``fixes`` puts all that together, and ``moved_lines`` lets it use a run of a candidate.
"""
