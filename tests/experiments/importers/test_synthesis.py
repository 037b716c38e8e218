"""Imported suites under the plugin itself."""

import json

import pytest


def synthesize(project):
    model = "--synth-model=replay:suite/references.jsonl"
    return project.synthesize(model, "--synth-workflow=one-shot", "suite").report


@pytest.fixture
def project(execugraph, suite):
    execugraph.write({"pytest.ini": "[pytest]\naddopts = --strict-markers"})
    suite.out = execugraph.path / "suite"
    return execugraph


def test_references_of_every_kind_are_accepted(project, suite, humaneval, mbpp, apps):
    method = apps | {
        "problem_id": 8,
        "starter_code": "class Solution:\n    def last(self, nums: List[int]) -> int:\n        ",
        "solutions": json.dumps(["class Solution:\n  def last(self, a): return a[-1]"]),
        "input_output": json.dumps({"fn_name": "last", "inputs": [[[1, 2]]], "outputs": [2]}),
    }
    named_like_a_test = {
        "code": "def test_odd(n): return n % 2",
        "test_list": ["assert test_odd(3)"],
    }
    suite.load("humaneval-plus", humaneval | {"base_input": [[1]], "plus_input": [[777]]})
    suite.load("mbpp", mbpp | named_like_a_test)
    suite.load("apps", apps, method)
    problems = synthesize(project)["problems"]
    assert {problem["id"]: problem["status"] for problem in problems} == dict.fromkeys(
        ["humaneval_12", "mbpp_11", "apps_7", "apps_8"], "solved"
    )


@pytest.mark.parametrize("hide_tests", [False, True])
def test_hidden_tests_stay_out_of_prompts(project, suite, mbpp, hide_tests):
    suite.load("mbpp", mbpp, hide_tests=hide_tests)
    report = synthesize(project)
    assert report["summary"]["solved"] == 1
    assert "Write a function to halve a number." in json.dumps(report)
    assert ("halve(4) == 2" in json.dumps(report)) is not hide_tests
