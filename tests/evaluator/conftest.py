import textwrap

import pytest

from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.evaluator import Evaluator

PRICING = {
    "pricing.py": "def net_price(gross, percent):\n    raise NotImplementedError\n",
    "test_pricing.py": """
        from pricing import net_price

        def test_discount():
            assert net_price(2000, 15) == 1700

        def test_rounds_down():
            assert net_price(999, 10) == 899
    """,
}


def tidy(text):
    return textwrap.dedent(text).lstrip("\n")


class Project:
    """A folder with a stub and its tests, and an evaluator for it."""

    RIGHT = "return gross * (100 - percent) // 100"

    def __init__(self, root):
        self.root = root
        self.evaluator = self.new_evaluator()
        self.basic_settings = "markers = holdout"
        self.configure("")
        self.write(PRICING)

    def new_evaluator(self, *args, directory=".", **settings):
        root = self.root
        invocation = Invocation(
            root=root,
            directory=root / directory,
            ini=root / "pytest.ini",
            args=args,
            sys_path=(str(root),),
        )
        return Evaluator(invocation, SandboxSettings(**settings))

    def configure(self, settings):
        self.write({"pytest.ini": f"[pytest]\n{self.basic_settings}\n{settings}\n"})

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(tidy(text), "utf-8")
        self.evaluator.refresh()

    def module(self, file="pricing.py", *targets, name=None):
        path = self.root / file
        name = name or file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return Module(name, path, path.read_bytes() if path.exists() else None, targets)

    def edit(self, text, file="pricing.py", *, kept=0, name=None):
        """All of the text but its first `kept` lines counts as synthesized."""
        text = tidy(text)
        lines = frozenset(range(kept + 1, len(text.splitlines()) + 1))
        return Edit(self.module(file, name=name), text.encode(), lines)

    def candidate(self, text, file="pricing.py", **options):
        return Candidate(text, (self.edit(text, file, **options),))

    def price(self, body=RIGHT):
        indented = textwrap.indent(tidy(body), "    ")
        return self.candidate(f"def net_price(gross, percent):\n{indented}\n", kept=1)

    def evaluate(self, candidate, *tests, **options):
        selection = Selection(tests=tests or ("test_pricing.py",), **options)
        return self.evaluator.evaluate(candidate, selection)

    def verdict(self, candidate, *tests, **options):
        return self.evaluate(candidate, *tests, **options).verdict


@pytest.fixture
def project(tmp_path_factory, no_other_plugins, shared_servers):
    project = Project(tmp_path_factory.mktemp("evaluator") / "my café")
    yield project
    project.evaluator.close()


@pytest.fixture
def installed_plugins(project, monkeypatch):
    """Has the project's runs load every plugin in this environment, as a user's would."""
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    monkeypatch.delenv("PYTEST_PLUGINS")
    # Without this pytest-asyncio warns, which `filterwarnings = error` makes fatal.
    project.basic_settings += "\nasyncio_default_fixture_loop_scope = function"
    project.configure("")


@pytest.fixture
def reopen(project):
    """Gives the project a new evaluator, with other arguments or settings."""

    def reopen(*args, **settings):
        project.evaluator.close()
        project.evaluator = project.new_evaluator(*args, **settings)

    return reopen


@pytest.fixture
def impatient(project, reopen):
    """The project, with a short timeout."""
    reopen(timeout=4)
    return project
