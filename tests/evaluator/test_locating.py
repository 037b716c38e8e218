from pytest_execugraph.base.runs import Selection

SOURCE = {
    "pricing.py": """
        import ctypes

        def build():
            return 1

        TABLE = build()

        def sign(n):
            if n < 0:
                return -1
            return 1

        def prepare():
            return 2

        def spin(n):
            while n:
                n -= 2

        def crash():
            ctypes.string_at(0)

        def view():
            return {}["key"]
    """,
    "late.py": "def make():\n    return 1\n\nMADE = make()\n\ndef use():\n    return MADE\n",
    "script.py": "import pricing\n\ndef main():\n    pricing.sign(-1)\n\nmain()\n",
}


def locate(project, tests, timeout=None):
    project.write(SOURCE | {"test_pricing.py": tests})
    results = project.evaluator.locate([], Selection(tests=("test_pricing.py",)), timeout=timeout)
    return {test.partition("::test_")[2]: result for test, result in results.items()}


def test_each_test_has_the_lines_that_it_ran(project):
    tests = """
        import subprocess, sys, threading, types
        import pytest
        import pricing

        @pytest.fixture(scope="module")
        def shared():
            return pricing.prepare()

        def test_plain(shared):
            assert pricing.sign(1) == -1

        def test_thread(shared):
            thread = threading.Thread(target=pricing.sign, args=(-1,))
            thread.start()
            thread.join()

        def test_late_import():
            import late
            late.use()

        def test_script():
            subprocess.run([sys.executable, "script.py"], check=True)

        def test_without_builtins():
            assert types.FunctionType(pricing.build.__code__, {"__builtins__": {}})() == 1

        def test_server_error():
            library = {"view": pricing.view}
            exec("try: view()\\nexcept Exception: status = 500", library)
            assert library["status"] == 200
    """
    results = locate(project, tests)
    assert results["plain"].lines == {"pricing.py": {9, 11, 14}}
    assert results["plain"].lines_on_import == {"pricing.py": {4}, "late.py": {2}}
    assert [(each.path, each.line) for each in results["plain"].traceback] == [
        ("test_pricing.py", 10)
    ]
    assert results["thread"].lines == {"pricing.py": {9, 10, 14}}
    assert results["late_import"].lines == {"late.py": {7}}
    assert {9, 10} <= results["script"].lines["pricing.py"]
    assert results["script"].lines["script.py"] == {4}
    assert results["without_builtins"].status == "passed"
    assert results["server_error"].traceback[-1].function == "view"
    assert "KeyError: 'key'" in results["server_error"].message


def test_a_hang_and_a_crash_have_their_lines_and_stacks(project):
    tests = """
        import pricing, sqlite3

        def test_hang():
            pricing.spin(1)

        def test_crash():
            pricing.crash()

        def test_missing_file():
            open("data.csv")

        def test_missing_database():
            sqlite3.connect("file:shop.db?mode=ro", uri=True)

        def test_forgotten_folder(tmp_path):
            sqlite3.connect(tmp_path / "new" / "shop.db")
    """
    results = locate(project, tests, timeout=1.5)
    assert results["hang"].timed_out and results["hang"].lines == {"pricing.py": {17, 18}}
    assert results["crash"].lines == {"pricing.py": {21}}
    assert [results[test].traceback[-1].function for test in ("hang", "crash")] == ["spin", "crash"]
    assert "data.csv" in results["missing_file"].obstacle and not results["crash"].obstacle
    assert "shop.db" in results["missing_database"].obstacle
    assert results["forgotten_folder"].status == "failed"
    assert not results["forgotten_folder"].obstacle
