"""In the ``bugs`` suite, each bug fails its own tests alone, and the references pass them all."""

import hashlib
import os
import re
import runpy
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

SUITE = Path(__file__).parents[2] / "suites/bugs"
BUILD = runpy.run_path(str(SUITE / "build.py"))
BUGS = BUILD["read_bugs"]()
PLUGINS = ("-p", "pytest_execugraph.plugin", "-p", "pytest_django.plugin")
# A problem's row in the README: its project and name, its kind and its half.
ROW = re.compile(r"^\| `(\w+)\.(\w+)` \| (\w+) \| (tuning|reporting) \|", re.M)
HOLDOUT = re.compile(r"@pytest\.mark\.holdout\ndef (\w+)")


def outcomes(suite):
    """Whether each test passed under plain pytest, by its file and its name."""
    # The tests that come from webapps would treble the time.
    files = [] if os.environ.get("EXECUGRAPH_TEST_ALL_WEBAPPS") else BUGS
    options = ["-q", "--tb=no", "--assert=plain", "--junitxml=junit.xml"]
    subprocess.run(
        [sys.executable, "-m", "pytest", *PLUGINS, *options, *files],
        cwd=suite,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
        capture_output=True,
    )
    passed = defaultdict(dict)
    for case in ElementTree.parse(suite / "junit.xml").iter("testcase"):
        passed[case.get("classname").replace(".", "/") + ".py"][case.get("name")] = len(case) == 0
    return passed


def test_each_pair_is_split_by_the_hash_of_its_names():
    rows = ROW.findall((SUITE / "README.md").read_text("utf-8"))
    rows.sort(key=lambda row: hashlib.sha256(f"{row[0]}.{row[1]}".encode()).hexdigest())
    pairs = defaultdict(list)
    for project, name, kind, half in rows:
        file = f"tests/{project}/test_{name}.py"
        assert BUGS[file]["kind"] == kind
        assert f"pytest.mark.{kind}, pytest.mark.{half}]" in (SUITE / file).read_text("utf-8")
        pairs[project, kind].append(half)
    assert len(BUGS) == 24 and list(pairs.values()) == [["tuning", "reporting"]] * 12


def test_no_two_problems_change_one_module():
    modules = []
    for bug in BUGS.values():
        modules += {edit["module"] for edit in bug.get("fault", []) + bug.get("change", [])}
    assert len(set(modules)) == len(modules) >= len(BUGS)


def test_each_problem_has_failing_passing_and_holdout_tests(tmp_path):
    BUILD["build"](tmp_path / "bugs")
    passed = outcomes(tmp_path / "bugs")
    assert {file for file in passed if not all(passed[file].values())} == set(BUGS)
    for file in BUGS:
        holdouts = HOLDOUT.findall((SUITE / file).read_text("utf-8"))
        visible = {result for name, result in passed[file].items() if name not in holdouts}
        assert holdouts and visible == {True, False}, file


def test_the_references_pass_their_tests(tmp_path):
    BUILD["build"](tmp_path / "bugs", fixed=True)
    passed = outcomes(tmp_path / "bugs")
    assert {file for file in passed if all(passed[file].values())} == {*passed, *BUGS}
