import pytest

from pytest_execugraph.source.neighbourhood import Neighbourhood
from pytest_execugraph.source.project import ProjectIndex, ProjectLayout

LOUD = "class A:\n    def m(self):\n        raise NotImplementedError\n"


@pytest.mark.parametrize(
    ("source", "is_offered"),
    [
        ("def f():\n    return 1\n", True),
        ("def f():\n    pass\n", False),
        (LOUD, False),
        ("class A:\n    def m(self):\n        pass\n", False),
        (f"{LOUD}class B(A):\n    def m(self):\n        return 1\n", True),
        ("class A(Protocol):\n    def m(self): ...\n", True),
        ("class A:\n    def close(self):\n        pass\n", True),
        ("class A:\n    def __init__(self):\n        self.count = 0\n", True),
    ],
)
def test_another_exercise_in_the_folder_is_no_neighbour(tmp_path, monkeypatch, source, is_offered):
    (tmp_path / "own_exercise.py").write_text("def g(): ...\n")
    (tmp_path / "other_exercise.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    around = Neighbourhood(ProjectIndex(ProjectLayout(root=tmp_path)), ["own_exercise"], [])
    assert [module.name for module in around.far] == ["other_exercise"] * is_offered
