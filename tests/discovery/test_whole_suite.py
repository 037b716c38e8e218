import pytest

from pytest_execugraph.discovery import CollectedTest
from pytest_execugraph.discovery.whole_suite import WholeSuite
from pytest_execugraph.source.project import ProjectIndex, ProjectLayout

FIXTURE = "import pytest\n@pytest.fixture\ndef cart(tmp_path): ...\n"


@pytest.mark.parametrize(
    ("test", "helper", "standing"),
    [
        ("import ws_helper", "import ws_rates", "near"),
        ("def test():\n    import ws_rates", "", "near"),
        ("import json, ws_helper", "import math", "apart"),
        (FIXTURE + "@pytest.mark.parametrize('a, b', [])\ndef test(a, b, cart): ...", "", "apart"),
        ("import ws_helper", "import django", "far"),
        ("import ws_helper", "import subprocess", "far"),
        ("def test():\n    __import__('ws_' + 'rates')", "", "far"),
        ("def test(client): ...", "", "far"),
    ],
)
def test_a_file_is_apart_only_if_its_imports_show_all_that_it_can_run(
    tmp_path, monkeypatch, test, helper, standing
):
    monkeypatch.syspath_prepend(tmp_path)
    for name, text in {"ws_rates.py": "", "ws_helper.py": helper, "test_it.py": test}.items():
        (tmp_path / name).write_text(text)
    layout = ProjectLayout(
        root=tmp_path, pythonpath=(), testpaths=(), python_files=("test_*.py",), norecursedirs=()
    )
    case = CollectedTest(id="test_it.py", path=tmp_path / "test_it.py", whole_file=True)
    suite = WholeSuite(ProjectIndex(layout), [case], is_all_selected=False)
    files = suite.files_around(["ws_rates"])
    assert (bool(files.near), bool(files.apart)) == (standing == "near", standing == "apart")
