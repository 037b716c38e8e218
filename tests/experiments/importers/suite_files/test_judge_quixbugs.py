"""The holdouts of QuixBugs keep to a program's description, and accept any right answer."""

import graphlib
import json

import pytest

from pytest_execugraph.experiments.importers.suite_files import judge_quixbugs
from pytest_execugraph.experiments.importers.suite_files.judge_quixbugs import further_inputs


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr(judge_quixbugs, "__file__", str(tmp_path / "judge.py"))

    def check(function, name, reference, inputs=()):
        data = {"name": name, "reference": f"{name} = {reference}", "inputs": inputs}
        (tmp_path / "module.cases.json").write_text(json.dumps(data))
        judge_quixbugs.check(function, "module")

    return check


def test_inputs_are_new_valid_and_the_same_each_time():
    shipped = [[[1, 4, 4, 9], 4], [[2, 30], 7]]
    inputs = further_inputs("find_in_sorted", shipped)
    assert inputs == further_inputs("find_in_sorted", shipped)
    assert len({repr(arguments) for arguments in inputs + shipped}) == judge_quixbugs.INPUTS + 2
    assert all(items == sorted(items) for items, _ in inputs)


def test_any_index_of_a_repeated_item_is_right(check):
    def last(items, wanted):
        return max((at for at, item in enumerate(items) if item == wanted), default=-1)

    first = "lambda items, x: items.index(x) if x in items else -1"
    check(last, "find_in_sorted", first, [[[1, 4, 4, 9], 4]])
    with pytest.raises(AssertionError, match="gives"):
        check(last, "find_first_in_sorted", first, [[[1, 4, 4, 9], 4]])


def test_any_topological_order_is_right(check):
    def ordered(nodes):
        graph = {node: node.incoming_nodes for node in nodes}
        return list(graphlib.TopologicalSorter(graph).static_order())

    check(ordered, "topological_ordering", "list")
    for wrong in (list, lambda nodes: ordered(nodes)[1:]):
        with pytest.raises(AssertionError, match="gives"):
            check(wrong, "topological_ordering", "list")


def test_only_inputs_with_a_result_count(check):
    check(lambda n: n and 12 // n, "share", "lambda n: 12 // n", [[1]])
    with pytest.raises(AssertionError, match="no result on any"):
        check(abs, "share", "lambda n: n // 0", [[1]])
