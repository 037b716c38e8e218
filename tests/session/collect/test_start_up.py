"""Stubs that are called while a conftest, a plugin or a package loads."""

import pytest

FACTORY = {"site_app.py": "def create_app():\n    raise NotImplementedError\n"}
RIGHT = "def create_app():\n    return {'name': 'site'}"
FIXTURE = "@pytest.fixture\ndef app():\n    return APP\n"
IMPORTS = "import pytest\nfrom site_app import create_app\n"
TEST = "def test_name(app):\n    assert app['name'] == 'site'\n"
CONFTESTS = {
    "at the top": f"{IMPORTS}APP = create_app()\n{FIXTURE}",
    "in a hook": f"{IMPORTS}APP = {{}}\ndef pytest_configure(config): APP.update(create_app())\n"
    + FIXTURE,
}


def solves(execugraph, *args):
    execugraph.model.says(RIGHT)
    result = execugraph.synthesize("--synth-write", *args)
    assert (result.exit, result.problem["written"]) == (0, True), result
    return result


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
@pytest.mark.parametrize("folder", ["", "checks/web/"])
@pytest.mark.parametrize("conftest", CONFTESTS.values(), ids=CONFTESTS)
def test_a_conftest_that_calls_a_stub(execugraph, conftest, folder, mode):
    execugraph.write(FACTORY | {f"{folder}conftest.py": conftest, f"{folder}test_site.py": TEST})
    assert "1 passed" in solves(execugraph, "-o", "pythonpath=.", f"--import-mode={mode}").output


def test_a_quiet_stub_whose_result_the_conftest_uses(execugraph):
    conftest = f"{IMPORTS}APP = create_app()\nAPP['debug'] = True\n{FIXTURE}"
    stub = "def create_app():\n    pass\n"
    execugraph.write({"site_app.py": stub, "conftest.py": conftest, "test_site.py": TEST})
    solves(execugraph)


def test_options_that_the_conftest_declares_further_down_are_known(execugraph):
    option = "def pytest_addoption(parser):\n    parser.addoption('--tenant')\n"
    execugraph.write(FACTORY | {"conftest.py": CONFTESTS["at the top"] + option})
    execugraph.write({"test_site.py": TEST})
    solves(execugraph, "--tenant=a")


def test_tests_in_other_folders_run_as_usual(execugraph):
    files = {"web/conftest.py": CONFTESTS["at the top"], "web/test_site.py": TEST}
    execugraph.write(FACTORY | files | {"unit/test_sum.py": "def test_sum(): assert 1 + 1 == 2\n"})
    result = solves(execugraph, "-o", "pythonpath=.")
    assert result.problem["tests"] == ["web/test_site.py"] and "2 passed" in result.output


@pytest.mark.skipif(pytest.version_tuple < (8, 4), reason="-p does not search `pythonpath` yet")
def test_a_plugin_that_loads_the_project_before_any_conftest(execugraph):
    plugin = """
        import pytest
        APP = {}
        def pytest_load_initial_conftests(): pytest_configure()
        def pytest_configure():
            APP.update(__import__("site_" + "app").create_app())
        @pytest.fixture
        def app(): return APP
    """
    execugraph.write(FACTORY | {"booting.py": plugin, "test_site.py": TEST})
    solves(execugraph, "-o", "pythonpath=.", "-p", "booting")


def test_a_package_that_cannot_be_imported_a_second_time(execugraph):
    source = """
        import builtins
        assert not hasattr(builtins, "TABLES_"), "the tables are defined already"
        builtins.TABLES_ = ()
        def create_app(): raise NotImplementedError
        APP = create_app()
    """
    test = "from site_app import APP\ndef test_it(): assert APP\n"
    # The tidying is for this process, in which the run takes place.
    tidy = "import builtins\ndef pytest_collection_modifyitems(): vars(builtins).pop('TABLES_')\n"
    execugraph.write({"site_app.py": source, "test_a.py": test, "test_b.py": test})
    execugraph.write({"conftest.py": tidy})
    assert "2 passed" in solves(execugraph).output


def test_a_source_file_that_is_collected_for_its_doctests(execugraph):
    source = (
        '"""\n>>> APP["name"]\n\'site\'\n"""\n' + FACTORY["site_app.py"] + "APP = create_app()\n"
    )
    execugraph.write({"site_app.py": source})
    solves(execugraph, "--doctest-modules")


def test_a_conftest_that_is_broken_in_itself_still_stops_pytest(execugraph):
    execugraph.write(FACTORY | {"conftest.py": f"{IMPORTS}APP = 1 / 0\n", "test_site.py": TEST})
    result = execugraph.synthesize()
    assert result.exit == 4 and "ZeroDivisionError" in result.output, result
    assert not execugraph.model.requests


def test_a_file_that_turns_out_to_hold_no_test_is_no_failure(execugraph):
    files = {"conftest.py": CONFTESTS["at the top"], "test_site.py": TEST, "test_later.py": ""}
    execugraph.write(FACTORY | files)
    assert "= 1 passed in" in solves(execugraph).output


def test_a_conftest_that_no_selected_test_could_mend_is_an_error(execugraph):
    files = {"tests/conftest.py": CONFTESTS["at the top"], "test_ok.py": "def test_ok(): pass\n"}
    execugraph.write(FACTORY | files)
    result = execugraph.synthesize("-o", "pythonpath=.")
    assert result.exit == 4 and "needs unwritten code" in result.output, result


def test_a_holdout_that_only_the_marks_reveal_stays_out_of_the_prompt(execugraph):
    test = f"import pytest\nlater = pytest.mark.holdout\n{TEST}@later\ndef test_secret(app): pass\n"
    execugraph.write(FACTORY | {"conftest.py": CONFTESTS["at the top"], "test_site.py": test})
    assert solves(execugraph).problem["holdout"] == {"passed": 1, "total": 1}
    assert "test_secret" not in execugraph.model.prompts()[0]


def test_a_name_that_a_package_makes_as_it_loads_is_not_asked_for(execugraph):
    files = {"facade.py": "from site_app import create_app\nglobals().update(create_app())\n"}
    files["test_a.py"] = "import facade\ndef test_it(): assert facade\n"
    files["test_b.py"] = "from facade import name\ndef test_it(): assert name == 'site'\n"
    execugraph.write(FACTORY | files)
    execugraph.model.says(RIGHT)
    assert execugraph.synthesize().problem["solved_targets"] == ["site_app:create_app"]
    assert solves(execugraph).problem["reused"]


def test_an_empty_constructor_whose_object_a_test_file_uses_as_it_loads(execugraph):
    source = "class Key:\n    def __init__(self, *name):\n        {}\n"
    source += "    def __hash__(self): return hash(self.name)\n"
    test = "from m import Key\nKEYS = {Key('a')}\ndef test_it(): assert KEYS\n"
    execugraph.write({"m.py": source.format("pass"), "test_m.py": test})
    execugraph.model.says(source.format("self.name = name"))
    assert execugraph.synthesize().exit == 0
