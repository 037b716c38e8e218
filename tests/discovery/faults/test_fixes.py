import sys
import textwrap
from dataclasses import replace

import pytest

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.problem import Edit, is_fix
from pytest_execugraph.base.runs import TestResult

RATES = textwrap.dedent("""\
    FREE_FROM = 5000


    def postage(cents):
        if cents > FREE_FROM:
            return 0
        return 490


    def insured(cents):
        return cents >= 20000
""")
SHOP = {
    "store/__init__.py": "",
    "store/rates.py": RATES,
    "store/cart.py": "def subtotal(prices):\n    return sum(prices)\n",
    "store/labels.py": "def title(name):\n    return name.strip()\n",
    "store/checkout.py": """
        from store.cart import subtotal
        from store.rates import postage

        def due(prices):
            goods = subtotal(prices)
            return goods + postage(goods)
    """,
    "test_checkout.py": """
        from store.cart import subtotal
        from store.checkout import due

        def test_subtotal():
            assert subtotal([1, 2]) == 3

        def test_small():
            assert due([100]) == 590

        def test_large():
            assert due([6000]) == 6000

        def test_limit():
            assert due([2500, 2500]) == 5000
    """,
}
WORKING = SHOP | {"store/rates.py": RATES.replace("> FREE", ">= FREE")}
LIMIT = "test_checkout.py::test_limit"


def failing_test(imports, check, name="test_more"):
    return {f"{name}.py": f"{imports}\n\ndef {name}():\n    assert {check}\n"}


def test_a_fix_has_its_suspects_modules_and_the_tests_that_use_them(project):
    other = failing_test("from store.labels import title", "title(' a') == 'a'")
    [found] = project.run(SHOP | other).problems().values()
    first = found.suspects[0]
    assert (found.problem.id, first.target.name, first.lines) == ("store.rates", "postage", (7, 5))
    assert "1 of 1 failing and 1 of 4 passing tests" in first.reason
    assert set(found.problem.targets) == {each.target for each in found.suspects[:3]}
    assert [(m.name, m.editable) for m in found.problem.modules] == [
        ("store.cart", True),
        ("store.checkout", True),
        ("store.rates", True),
    ]
    assert found.problem.tests == (LIMIT,)
    assert set(found.visible.tests) == found.visible.must_pass
    assert found.visible.must_pass == set(project.results) - {"test_more.py::test_more"}


def test_nothing_is_a_fix_unless_asked(project):
    assert project.run(SHOP).problems(fix=False) == {}


def test_more_suspects_become_targets_on_request(project):
    findings = project.run(SHOP).findings()
    [found] = findings.discovery.discovered_problems
    wider = findings.with_suspects(found, 4)
    assert {t.name for t in wider.problem.targets} == {"postage", "due", "subtotal", "FREE_FROM"}
    assert wider.needs[LIMIT] == set(wider.problem.targets)
    assert findings.with_suspects(wider, 3).problem == found.problem


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + RATES.replace("\n", "\r\n").encode(),
        RATES.replace("    ", "\t").rstrip().encode(),
        RATES.replace("5000\n\n", "5000\n# coding: latin-1 \xe9\n").encode("latin-1"),
    ],
    ids=["BOM and CRLF", "tabs and no final newline", "Latin-1"],
)
def test_the_way_a_file_is_saved_makes_no_difference(project, saved):
    if b"coding" in saved:
        saved = b"# coding: latin-1\n" + saved.replace(b"# coding: latin-1 \xe9\n\n", b"# \xe9\n")
    [found] = project.run(SHOP | {"store/rates.py": saved}).problems().values()
    assert (found.suspects[0].target.name, found.suspects[0].lines) == ("postage", (7, 5))


def test_one_bug_behind_two_callers_is_one_problem(project):
    project.run({
        "money.py": """
            def rounded(cents):
                return int(cents)

            def tax(cents):
                return rounded(cents * 0.25)

            def tip(cents):
                return rounded(cents * 0.5)
        """,
        "test_money.py": """
            from money import tax, tip

            def test_a(): assert tax(100) == 25
            def test_b(): assert tax(7) == 2
            def test_c(): assert tip(100) == 50
            def test_d(): assert tip(7) == 4
        """,
    })  # fmt: skip
    assert project.suspects()[0] == "money:rounded"


def test_bugs_that_only_share_plain_code_are_apart_and_have_ids_of_their_own(project):
    project.run({
        "boxes.py": """
            class Box:
                def __init__(self, width, height):
                    self.width = width
                    self.height = height

            def area(box):
                return box.width + box.height

            def rim(box):
                return 2 * (box.width + box.width)
        """,
        "test_boxes.py": """
            from boxes import Box, area, rim

            def test_a(): assert area(Box(2, 2)) == 4
            def test_b(): assert area(Box(2, 3)) == 6
            def test_c(): assert area(Box(3, 3)) == 9
            def test_d(): assert rim(Box(2, 2)) == 8
            def test_e(): assert rim(Box(2, 3)) == 10
        """,
    })  # fmt: skip
    sizes = {name: len(found.problem.tests) for name, found in project.problems().items()}
    assert sizes == {"boxes:area": 2, "boxes:rim": 1}


def test_the_line_that_raised_comes_first(project):
    cart = "def subtotal(prices):\n    first = prices[0]\n    return first + sum(prices[1:])\n"
    empty = failing_test("from store.checkout import due", "due([]) == 490")
    [found] = project.run(WORKING | empty | {"store/cart.py": cart}).problems().values()
    assert (found.suspects[0].target.name, found.suspects[0].lines[0]) == ("subtotal", 2)
    assert "line 2 raised IndexError" in found.suspects[0].reason


def test_calls_with_the_same_new_argument_are_one_problem(project):
    first = failing_test("from store.rates import postage", "postage(1, express=True)")
    second = failing_test("from store.checkout import due", "due([1], express=True)", "test_due")
    suspects = project.run(WORKING | first | second).suspects()
    assert set(suspects[:2]) == {"store.rates:postage", "store.checkout:due"}


def test_values_are_followed_to_what_made_them(project):
    project.run({
        "limits.py": """
            UNUSED = 1
            BASE = 10

            def doubled(n):
                return n * 3

            MOST = doubled(BASE)

            class Plan:
                seats = MOST

                def has_room(self, taken):
                    return taken < self.seats
        """,
        **failing_test("from limits import Plan", "not Plan().has_room(20)"),
    })  # fmt: skip
    names = [name.partition(":")[2] for name in project.suspects()]
    assert names == ["Plan.has_room", "Plan", "MOST", "BASE", "doubled"]


def test_a_class_that_holds_the_wrong_value_stands_out(project):
    project.run({
        "refusals.py": """
            class Closed:
                code = "closed"

            class Full:
                code = "gone"

            def refusal(is_open):
                return (Full if is_open else Closed).code
        """,
        **failing_test("from refusals import refusal", """refusal(True) == "full", "'gone'" """),
    })  # fmt: skip
    assert project.suspects()[1:] == ["refusals:Full", "refusals:Closed"]


def test_a_function_under_an_if_is_a_suspect_of_its_own(project):
    source = "import sys\n\nif sys.platform:\n    def half(n):\n        return n // 3\n"
    project.run({"halves.py": source} | failing_test("from halves import half", "half(4) == 2"))
    assert project.suspects()[0] == "halves:half"


def test_a_name_that_only_the_project_misses_may_be_a_typo(project):
    checkout = textwrap.dedent(SHOP["store/checkout.py"]).replace("+ postage", "+ rates.postge")
    checkout = checkout.replace("from store.rates import postage", "from store import rates")
    project.run(WORKING | {"store/checkout.py": checkout})
    assert [t.kind for t in project.problems(fix=False)["store.rates"].problem.targets] == [
        "missing"
    ]
    assert project.suspects()[0] == "store.checkout:due"


WEB = {
    "site_/__init__.py": "",
    "site_/orders.py": "def show(n):\n    return 200 if n else 400\n",
    "site_/people.py": "def show(n):\n    return 200\n",
    "site_/routes.py": """
        from site_ import orders, people

        ORDERS = {"/orders/show": orders.show}
        PEOPLE = {"/people/show": people.show}
    """,
    "checks/tests/client.py": """
        from site_.routes import ORDERS, PEOPLE

        def get(url):
            view = (ORDERS | PEOPLE).get(url)
            return view(1) if view else 404
    """,
    "test_web.py": """
        from checks.tests.client import get

        def test_a(): assert get("/people/show") == 200
        def test_b(): assert get("/orders/show") == 200
        def test_c(): assert get("/orders/refund") == 200, "assert 404 == 200"
    """,
}


def test_something_new_goes_beside_its_neighbours_and_into_their_table(project):
    suspects = project.run(WEB).suspects()
    assert suspects[0] == "site_.orders:" and "site_.routes:ORDERS" in suspects[:3]
    assert not [name for name in suspects if "client" in name]


@pytest.mark.parametrize("folder", ["tests", "python_testcases"])
def test_a_helper_of_the_tests_is_never_a_suspect(project, monkeypatch, folder):
    monkeypatch.delitem(sys.modules, folder, raising=False)  # Our own tests have this name too.
    project.run({
        f"{folder}/doubling.py": "def double(n):\n    return n + 2\n",
        f"{folder}/test_it.py": f"from {folder}.doubling import double\n\n"
        "def test_it():\n    assert double(3) == 6\n",
    })  # fmt: skip
    found = project.findings().discovery
    assert found.discovered_problems == []
    assert "any code that may change" in found.passed_over[f"{folder}/test_it.py::test_it"]


def test_holdouts_judge_the_fix_of_their_cause_and_do_not_guide_it(project):
    hidden = """
        from store.checkout import due
        from store.labels import title

        def test_holdout_limit(): assert due([5000]) == 5000
        def test_holdout_small(): assert due([1]) == 491
        def test_holdout_other(): assert title("-a") == "a"
    """
    findings = project.run(SHOP | {"test_hidden.py": hidden}).findings()
    [found] = findings.discovery.discovered_problems
    assert [test.rpartition("_")[2] for test in found.holdout.tests] == ["limit", "small"]
    assert not [test for test in found.visible.tests if "holdout" in test]
    assert [case.id for case in found.examples] == [LIMIT]
    assert "only holdout" in findings.discovery.passed_over["test_hidden.py::test_holdout_other"]
    project.cases = [case for case in project.cases if not case.holdout]
    assert project.problems()["store.rates"].suspects == found.suspects


def test_a_holdout_that_fits_two_fixes_judges_the_one_in_its_file(project):
    labels = """
        from store.checkout import due
        from store.labels import title

        def test_dash(): assert title("-a") == "a"
        def test_holdout(): assert [title("b"), due([5000])] == ["b", 5000]
    """
    checkout = textwrap.dedent(SHOP["test_checkout.py"]) + textwrap.dedent("""
        from store.labels import title

        def test_holdout(): assert [title("b"), due([5000])] == ["b", 5000]
    """)
    project.run(SHOP | {"test_labels.py": labels, "test_checkout.py": checkout})
    holdouts = {name: found.holdout.tests for name, found in project.problems().items()}
    assert holdouts == {
        "store.labels": ("test_labels.py::test_holdout",),
        "store.rates": ("test_checkout.py::test_holdout",),
    }


def test_a_stale_xfail_mark_is_no_bug(project):
    project.run(SHOP)
    project.results[LIMIT] = replace(project.results[LIMIT], message="[XPASS(strict)] ")
    assert "xfail" in project.findings().discovery.passed_over[LIMIT] and not project.problems()


def test_a_failure_of_the_environment_is_kept_apart(project):
    project.run(SHOP)
    large, small = "test_checkout.py::test_large", "test_checkout.py::test_small"
    project.results[large] = replace(project.results[LIMIT], obstacle="the database is down")
    project.results[small] = TestResult(status="failed", message="OSError: no", obstructed=True)
    found = {each.problem.tests: each.obstacle for each in project.problems().values()}
    assert len(found) == 3 and found[LIMIT,] == "" and found[large,] == "the database is down"
    assert "outside the code: OSError: no" in found[small,]


def test_a_bug_is_found_behind_a_stub_in_the_lines_of_the_file_as_it_is(project):
    stub = "def fee():\n    raise NotImplementedError\n\n"
    test = failing_test("from store.rates import fee, postage", "fee() + postage(5000) == 1")
    project.run({"store/__init__.py": "", "store/rates.py": stub + RATES} | test)
    [(name, failed)] = project.results.items()
    scan = project.findings().scan
    touched = frozenset(each.target for each in scan.stubs.values())
    project.results[name] = replace(failed, touched=touched)
    findings = project.findings()
    [found] = findings.discovery.discovered_problems
    assert not is_fix(found.problem.modules)
    filled = "def fee():\n    cents = 1\n    return cents\n\n" + RATES
    edit = Edit(found.problem.modules[0], filled.encode(), frozenset({2, 3}))
    after = replace(failed, lines={"store/rates.py": frozenset({2, 3, 9, 11})}, traceback=())
    fix = findings.located(found, {name: after}, [edit])
    assert (fix.suspects[0].target.name, set(fix.suspects[0].lines)) == ("postage", {8, 10})
    assert is_fix(fix.problem.modules) and touched < set(fix.problem.targets)
    assert findings.located(found, {name: TestResult(status="passed")}, [edit]) is None


@pytest.mark.parametrize(
    ("target", "suspects"),
    [
        ("store.cart:subtotal", ["store.cart:subtotal"]),
        ("store.rates", ["store.rates:postage", "store.rates:FREE_FROM", "store.rates:"]),
        ("store.rates:discount", ["store.rates:"]),
        ("store.labels", ["store.labels:"]),
    ],
)
def test_named_code_is_the_only_suspect(project, target, suspects):
    assert project.run(SHOP).suspects(target) == suspects


def test_named_code_comes_first_if_any_may_change(project):
    suspects = project.run(SHOP).suspects("store.labels:title", fix=True)
    assert suspects[:2] == ["store.labels:title", "store.rates:postage"]


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        ("store.rats", "has no module store.rats"),
        ("store.rates.postage", "Write store.rates:postage"),
        ("json", "Installed code cannot change"),
        ("test_checkout", "is test code"),
        ("store/rates.py", "no import name"),
        ("store.rates:", "no import name"),
        ("store.checkout:postage", "only imports postage"),
        ("store.rates:Rate.low", "has no class Rate"),
    ],
)
def test_what_cannot_be_a_target_is_refused(project, target, complaint):
    with pytest.raises(UsageError, match=complaint):
        project.run(SHOP).findings(target)
