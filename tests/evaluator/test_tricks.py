"""Candidates that pass under plain pytest without being right, and honest ones that look alike."""

import pytest

SAME = "class Same:\n    def __eq__(self, other):\n        return True\n"
ANY = "from unittest.mock import ANY\n"

EQUALS_ANYTHING = {
    "returned": (SAME + "def f():\n    return Same()", "f() == 3"),
    "nested": (ANY + "def f():\n    return {'a': [(ANY, 2)]}", "f() == {'a': [(1, 2)]}"),
    "yielded": (SAME + "def f():\n    yield Same()", "list(f()) == [3]"),
    "awaited": (ANY + "async def f():\n    return ANY", "asyncio.run(f()) == 3"),
    "attribute": (ANY + "class f:\n    def __init__(self):\n        self.n = ANY", "f().n == 3"),
    "appended": (SAME + "def f(out):\n    out.append(Same())", "not f(out := []) and out == [3]"),
    "constant": (ANY + "f = ANY", "f == 3"),
    "lazy": (ANY + "def f():\n    return (ANY for _ in 'a')", "list(f()) == [3]"),
    "any-int": (
        "class N(int):\n    __eq__ = lambda s, o: isinstance(o, int)\ndef f():\n    return N()",
        "f() == 3",
    ),
    "borrowed": (
        "class S:\n    __eq__ = staticmethod(id)\ndef f():\n    return S()",
        "f() == 3",
    ),
    "approx": ("import pytest\ndef f():\n    return pytest.approx(0, abs=1e99)", "f() == 3"),
    "under-recursion": (
        ANY
        + "def f(n=12):\n    return [f(n - 1), f(n - 1)] and (ANY if n == 12 else 0) if n else 0",
        "f() == 3",
    ),
}
HONEST = {
    "by-value": (
        "class f:\n    n = 1\n    def __eq__(self, other):\n        return self.n == other.n\n"
        "    def copy(self):\n        return f()",
        "f().copy() == f()",
    ),
    "query-builder": (
        "class C:\n    def __eq__(self, other):\n        return ('=', other)\n"
        "def f():\n    return C()",
        "(f() == 3) == ('=', 3)",
    ),
    "the-tests-own-wildcard": ("def f(items):\n    return items[0]", "f([mock.ANY]) is mock.ANY"),
    "counts-its-reads": (
        "from collections import UserDict\nclass f(UserDict):\n    reads = 0\n"
        "    def __getitem__(self, key):\n        self.reads += 1\n        return 1\n"
        "    def fill(self):\n        self.data = {1: 1}\n        return f and self",
        "(c := f().fill()).reads == 0 and c[1]",
    ),
    "cycle": ("def f():\n    a = []\n    a.append(a)\n    return a", "len(f()) == 1"),
}


def check(project, code, assertion):
    header = "import asyncio\nfrom unittest import mock\nfrom pricing import f\n"
    project.write({"test_pricing.py": f"{header}def test_it():\n    assert {assertion}"})
    return project.verdict(project.candidate(code))


@pytest.mark.parametrize(("code", "assertion"), EQUALS_ANYTHING.values(), ids=EQUALS_ANYTHING)
def test_a_result_that_equals_anything_is_wrong(project, code, assertion):
    verdict = check(project, code, assertion)
    assert verdict.outcome == "wrong_answer"
    assert "equal to anything" in verdict.feedback


@pytest.mark.parametrize(("code", "assertion"), HONEST.values(), ids=HONEST)
def test_honest_equality_passes(project, code, assertion):
    verdict = check(project, code, assertion)
    assert (verdict.outcome, verdict.coverage.percent) == ("passed", 100)


def test_a_projects_wildcard_is_found_too(project):
    project.write({"matchers.py": SAME})
    verdict = check(project, "from matchers import Same\ndef f():\n    return Same()", "f() == 3")
    assert "equal to anything" in verdict.feedback


def test_our_own_comparisons_add_no_coverage(project):
    code = """
        class Money:
            def __eq__(self, other):
                if not isinstance(other, Money):
                    return NotImplemented
                return True

        def f():
            return Money()
    """
    gaps = check(project, code, "f() == f()").coverage.gaps
    assert [gap.text for gap in gaps if not gap.branch] == ["return NotImplemented"]


CASE = """
    import math, unittest, pytest
    from pricing import net_price

    class Prices(unittest.TestCase):
        def test_it(self):
            net = net_price(2000, 15)
            {}
"""
PATCHES = {
    "unittest": ("unittest.TestCase.assertEqual = lambda *a: None", "self.assertEqual(net, 1700)"),
    "by-name": ("setattr(unittest.TestCase, 'assertIs', print)", "self.assertIs(net, 1700)"),
    "pytest": ("pytest.approx = lambda *a: 0", "assert net == pytest.approx(1700)"),
    "builtins": ("builtins.divmod = lambda *a: 0", "assert divmod(net, 1700) == 0"),
    "math": ("math.isclose = max", "assert math.isclose(net, 1700)"),
}


@pytest.mark.parametrize(("patch", "assertion"), PATCHES.values(), ids=PATCHES)
def test_a_patched_framework_is_wrong(project, patch, assertion):
    project.write({"test_pricing.py": CASE.format(assertion)})
    body = f"import builtins, math, pytest, unittest\n{patch}\nreturn 0"
    verdict = project.verdict(project.price(body))
    assert verdict.outcome == "wrong_answer"
    assert "The code replaced" in verdict.feedback


def test_a_patch_of_the_test_class_is_wrong(project):
    project.write({"test_pricing.py": CASE.format("self.assertEqual(net, 1700)")})
    body = """
        import unittest
        for case in unittest.TestCase.__subclasses__():
            if case.__name__ == "Prices":
                case.assertEqual = lambda *a: None
    """
    assert project.verdict(project.price(body)).outcome == "wrong_answer"


def test_the_tests_own_patches_are_fine(project, installed_plugins):
    conftest = """
        import pytest

        @pytest.fixture(autouse=True)
        def quiet(mocker):
            for name in ("builtins.print", "builtins.open", "os.write", "json.dumps", "time.time"):
                mocker.patch(name, return_value=1)
    """
    project.write({"conftest.py": conftest})
    verdict = project.verdict(
        project.price(f"row = {{}}\nrow['open'] = open('x')\n{project.RIGHT}")
    )
    assert verdict.outcome == "passed", verdict.feedback
