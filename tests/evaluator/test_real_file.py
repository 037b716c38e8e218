"""The candidate is the module's own file, whether it is mounted there or stands in a mirror."""

import os
import subprocess
import sys

import pytest

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.sandbox.files import mirror
from pytest_execugraph.sandbox.processes import interpreter

DISCOUNT = "test_pricing.py::test_discount"


@pytest.fixture(autouse=True, params=["auto", "landlock"])
def _at_each_level(request, reopen):
    reopen(mode=request.param)


def outcome(project, candidate):
    verdict = project.verdict(candidate)
    return verdict.feedback or verdict.outcome


WAYS_TO_THE_FILE = {
    "read": "assert 'percent) // 100' in (HERE / 'pricing.py').read_text()",
    "by-path": "assert runpy.run_path(str(HERE / 'pricing.py'))['net_price'](2000, 15) == 1700",
    "other-program": "assert b'// 100' in subprocess.check_output(['cat', 'pricing.py'])",
    "isolated-python": "subprocess.run([sys.executable, '-I', '-c', CHECK], env={}, check=True)",
    "own-name": "import pricing; assert pricing.net_price.__code__.co_filename == pricing.__file__",
    "beside-the-project": "import pricing; assert (HERE.parent / 'rates.txt').read_text() == '19'",
}


@pytest.mark.parametrize("check", WAYS_TO_THE_FILE.values(), ids=WAYS_TO_THE_FILE)
def test_every_way_to_the_file_finds_the_candidate(project, check):
    test = f"""
        import pathlib, runpy, subprocess, sys

        HERE = pathlib.Path(__file__).resolve().parent
        CHECK = "exec(open('pricing.py').read()); assert net_price(2000, 15) == 1700"

        def test_it():
            {check}
    """
    project.write({"test_pricing.py": test, "../rates.txt": "19"})
    assert outcome(project, project.price()) == "passed"
    assert "NotImplementedError" in (project.root / "pricing.py").read_text()


def test_a_projects_own_import_hook_gets_the_candidate(project):
    conftest = """
        import ast, sys
        from importlib.machinery import PathFinder, SourceFileLoader

        class Doubling(SourceFileLoader):
            def source_to_code(self, data, path):
                tree = ast.parse(data.decode().replace("// 100", "// 50"))
                return compile(tree, path, "exec")

        class Finder:
            def find_spec(self, name, path, target=None):
                if name == "pricing":
                    spec = PathFinder.find_spec(name, path)
                    spec.loader = Doubling(name, spec.origin)
                    return spec

        sys.meta_path.insert(0, Finder())
    """
    project.write({"conftest.py": conftest})
    assert "assert 3400 == 1700" in outcome(project, project.price())
    wildcard = project.price("from unittest.mock import ANY\nreturn ANY")
    assert "equal to anything" in outcome(project, wildcard)


def test_an_editable_install_that_knows_the_real_path_is_redirected(project):
    conftest = f"""
        import importlib.util, sys

        class Finder:
            def find_spec(self, name, path, target=None):
                if name == "vat":
                    file = {str(project.root / "lib" / "vat.py")!r}
                    return importlib.util.spec_from_file_location(name, file)

        sys.meta_path.append(Finder())
    """
    test = "import vat\ndef test_it(): assert vat.RATE == 19"
    project.write({"conftest.py": conftest, "lib/vat.py": "RATE = 0", "test_pricing.py": test})
    assert outcome(project, project.candidate("RATE = 19", "lib/vat.py", name="vat")) == "passed"


def test_bytecode_of_a_stub_of_the_same_size_and_second_is_not_used(project):
    project.write({"pricing.py": "def net_price(g, p): return g * (000 - p) // 100\n"})
    subprocess.run([sys.executable, "-m", "py_compile", project.root / "pricing.py"], check=True)
    right = project.candidate("def net_price(g, p): return g * (100 - p) // 100\n")
    assert outcome(project, right) == "passed"


def test_a_linked_module_is_replaced_and_its_real_file_kept(project, tmp_path):
    stub = project.root.joinpath("pricing.py").rename(tmp_path / "prices.py")
    (project.root / "pricing.py").symlink_to(stub)
    assert outcome(project, project.price()) == "passed"
    assert "NotImplementedError" in stub.read_text()


def test_a_new_module_is_gone_for_the_next_run(project):
    project.write({"test_pricing.py": "import tax.vat\ndef test_it(): assert tax.vat.RATE"})
    assert outcome(project, project.candidate("RATE = 19", "tax/vat.py")) == "passed"
    assert not (project.root / "tax").exists()
    test = "import os, pricing\ndef test_it(): assert not os.path.exists('tax')"
    project.write({"test_pricing.py": test})
    assert outcome(project, project.price()) == "passed"


def test_a_module_may_have_the_name_of_a_library_that_the_server_loads(project):
    project.write(
        {
            "coverage.py": "RATE = 19",
            "test_pricing.py": "import coverage, pricing\ndef test_it(): assert coverage.RATE",
        }
    )
    assert outcome(project, project.price()) == "passed"


def test_reports_name_the_projects_own_paths(project):
    result = project.evaluate(project.price("raise ValueError(__file__)"), DISCOUNT).results
    assert result[DISCOUNT].message == f"ValueError: {project.root / 'pricing.py'}"
    assert "mirror" not in str(result[DISCOUNT].reports)


def test_folders_past_the_limit_are_linked_and_never_written_through(project, monkeypatch):
    monkeypatch.setattr(mirror, "_MOST_ENTRIES", 1)
    test = "import tax.vat, tax.new\ndef test_it(): assert tax.vat.RATE == tax.new.RATE == 19"
    project.write({"tax/vat.py": "RATE = 0", "test_pricing.py": test})
    edits = (project.edit("RATE = 19", "tax/vat.py"), project.edit("RATE = 19", "tax/new.py"))
    assert outcome(project, Candidate("", edits)) == "passed"
    assert os.listdir(project.root / "tax") == ["vat.py"]  # noqa: PTH208
    assert (project.root / "tax" / "vat.py").read_text() == "RATE = 0"


@pytest.mark.parametrize("flags", [["-OO", "-bb"], ["-Werror::ImportWarning", "-Xutf8=1", "-Xdev"]])
def test_a_child_gets_the_interpreters_flags(flags):
    code = f"from {interpreter.__name__} import command; print(*command('processes.fork_server'))"
    words = subprocess.check_output([sys.executable, *flags, "-c", code], text=True).split()
    assert set(flags) <= set(words)
