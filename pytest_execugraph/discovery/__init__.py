"""Finds what the tests need and the project lacks, and groups it into problems.

There are three steps. A ``StaticScan`` reads the source. The session then runs the affected tests
against the stubs, which is called the baseline. ``Findings`` puts the two together.

- ``static_scan`` extends ``suite_index`` with what is ``unwritten``, what ``markers`` name, and
  each test's ``reach``. ``gc_pause`` keeps that quick.
- ``problems`` weighs the ``evidence`` on each test, to learn its ``needs``.
- ``findings`` keeps all that, to tell what a candidate runs into. ``ordering`` sorts problems.
- ``faults/`` locates the bugs behind the other failing tests, if existing code may change.
- ``whole_suite`` says which tests, selected or not, a change can affect.
- ``collected_tests`` is the input. ``collection_errors`` says if missing code explains one.

In this package a *case* is a ``CollectedTest``, and an *outline* is a ``SourceModule``.
"""

from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.findings import Findings
from pytest_execugraph.discovery.problems import DiscoveredProblem, DiscoveryResult
from pytest_execugraph.discovery.static_scan import StaticScan

__all__ = ["CollectedTest", "DiscoveredProblem", "DiscoveryResult", "Findings", "StaticScan"]
