"""Watches pytest collect, and describes the items for discovery."""

import doctest
import reprlib
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from types import ModuleType

import pytest

from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.discovery import CollectedTest
from pytest_execugraph.discovery.collection_errors import CollectionErrors
from pytest_execugraph.discovery.whole_suite import WholeSuite
from pytest_execugraph.session.collect import placeholders
from pytest_execugraph.session.collect.markers import read_marker
from pytest_execugraph.session.collect.stand_ins import SkippedFile, WholeFile
from pytest_execugraph.session.collect.start_up import StartUp
from pytest_execugraph.source.project import ProjectIndex, marked_targets

_MECHANICAL_MARKS = {"parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"}
_MECHANICAL_MARKS |= {"holdout", "synthesize", "asyncio", "anyio", "timeout", "hypothesis"}
# With these, some tests may never have been collected.
_NARROWING_OPTIONS = ("file_or_dir", "ignore", "ignore_glob", "lf")


class Collection:
    """A pytest plugin, registered beside the session's."""

    def __init__(self, config: pytest.Config, index: ProjectIndex) -> None:
        self._config = config
        self.index = index
        self._order: dict[pytest.Item, int] = {}
        self._plugins: dict[Path, tuple[Path, ...]] = {}
        self._placeholders = placeholders.Placeholders(index)
        self._placeholders.install()
        config.add_cleanup(self._placeholders.remove)
        self._errors = CollectionErrors(index, self._may_fix)
        self.start_up = StartUp(config, self._errors)
        self.start_up.install()
        config.add_cleanup(self.start_up.remove)

    def _may_fix(self) -> bool:
        # While the first conftests load, the command line has only been parsed roughly.
        options = vars(self._config.known_args_namespace), vars(self._config.option)
        return any(each.get("synth_fix") or each.get("synth_target") for each in options)

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_skip_blocked_file(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if isinstance(collector, pytest.File) and self.start_up.is_blocked(collector.path):
            return _stand_in(collector, collector)
        return None

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        module = collector.getparent(pytest.Module)
        if module is None:
            return report
        if report.skipped:
            return self._stand_in_for_skipped(module, report) if collector is module else report
        if report.failed:
            excinfo = getattr(getattr(report, "call", None), "excinfo", None)
            if not excinfo or not (
                excinfo.errisinstance(placeholders.PlaceholderUsedError)
                or self._errors.explain(module.path, excinfo.value)
            ):
                return report
        elif not any(map(_has_placeholder, report.result)):
            return report
        return _stand_in(module, collector)

    def _stand_in_for_skipped(
        self, module: pytest.Module, report: pytest.CollectReport
    ) -> pytest.CollectReport:
        self.index.forget_modules()
        outline = self.index.file(module.path)
        imported = [outline.absolute(entry) for entry, _ in outline.imports] if outline else []
        if not any(map(self.index.module, imported)) or not isinstance(report.longrepr, tuple):
            return report
        stand_in = SkippedFile.from_parent(module, name=module.path.name, nodeid=module.nodeid)
        stand_in.add_marker(pytest.mark.skip(reason=report.longrepr[2].removeprefix("Skipped: ")))
        return pytest.CollectReport(module.nodeid, "passed", None, [stand_in])

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._order[item] = len(self._order)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._placeholders.remove()
        self.start_up.remove()
        stand_ins = {item.path: item for item in items if isinstance(item, WholeFile)}
        items[:] = [item for item in items if stand_ins.get(item.path, item) is item]

    def cases(self, items: Sequence[pytest.Item]) -> list[CollectedTest]:
        """Describe items in the order of collection, whatever a plugin has shuffled since."""
        self._placeholders.remove()
        ordered = sorted(items, key=lambda item: self._order.get(item, 0))
        return [self._case(item) for item in {item.nodeid: item for item in ordered}.values()]

    def _left_out(self, selected: Sequence[pytest.Item]) -> list[CollectedTest]:
        """Describe the tests that this run did not select, by whole files where not collected."""
        config = self._config
        cases = self.cases(list(set(self._order) - set(selected)))
        last_failed = config.getoption("lf", False)  # drops tests before they become items
        from_root = config.invocation_params.dir == config.rootpath
        if from_root and not config.option.file_or_dir and not last_failed:
            return cases
        by_node_id = [arg.partition("::")[0] for arg in config.args if "::" in arg]
        partly = {(config.invocation_params.dir / name).resolve() for name in by_node_id}
        whole = set() if last_failed else {item.path for item in self._order}
        files = []
        for path in self.index.test_files:
            if (path not in whole or path.resolve() in partly) and self.index.owns(path):
                name, plugins = relative_path(path, config.rootpath), self._plugins_for(path.parent)
                files.append(CollectedTest(id=name, path=path, plugins=plugins, whole_file=True))
        listed = {case.path for case in files}
        return [*(case for case in cases if case.path not in listed), *files]

    def whole_suite(self, selected: Sequence[pytest.Item]) -> WholeSuite:
        """Describe all the project's tests, be they selected or not."""
        config, others = self._config, self._left_out(selected)
        is_narrowed = any(config.getoption(name, None) for name in _NARROWING_OPTIONS)
        from_root = config.invocation_params.dir == config.rootpath
        is_all = from_root and not (others or is_narrowed)
        return WholeSuite(self.index, [*self.cases(selected), *others], is_all_selected=is_all)

    def _plugins_for(self, folder: Path) -> tuple[Path, ...]:
        """Return the project's conftests and plugin files that apply in a folder."""
        if folder not in self._plugins:
            conftests = (parent / "conftest.py" for parent in (folder, *folder.parents))
            found = [path for path in conftests if self.index.owns(path) and path.is_file()]
            self._plugins[folder] = (*found, *self._local_plugins())
        return self._plugins[folder]

    def _local_plugins(self) -> Iterator[Path]:
        for _, plugin in self._config.pluginmanager.list_name_plugin():
            if isinstance(plugin, ModuleType) and plugin.__file__:
                path = Path(plugin.__file__)
                ours = plugin.__name__.startswith("pytest_execugraph")
                if path.name != "conftest.py" and self.index.owns(path) and not ours:
                    yield path

    def _holds_only_doctests(self, path: Path) -> bool:
        """Return True for a text file, or for a source file that was collected for its examples."""
        with_modules = self._config.getoption("doctestmodules", False)
        return path.suffix != ".py" or (with_modules and not self.index.is_test_code(path))

    def _case(self, item: pytest.Item) -> CollectedTest:
        function: tuple[str, ...] = ()
        marks = [read_marker(item, mark) for mark in item.iter_markers("synthesize")]
        examples = None
        if isinstance(dtest := getattr(item, "dtest", None), doctest.DocTest):
            examples = "".join(example.source for example in dtest.examples)
        if isinstance(item, pytest.Function):
            classes = (node.name for node in item.listchain() if isinstance(node, pytest.Class))
            function = (*classes, item.originalname)
            self.index.file(item.path, getattr(item.module, "__name__", None))
        elif isinstance(item, WholeFile) and self._holds_only_doctests(item.path):
            examples = ""
        elif isinstance(item, WholeFile):
            specs = marked_targets(self.index.file(item.path))
            marks = [read_marker(item, pytest.mark.synthesize(*specs).mark)] if specs else []
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        return CollectedTest(
            id=item.nodeid,
            path=item.path,
            function=function,
            doctest=examples,
            fixtures=tuple(getattr(item, "fixturenames", ())),
            plugins=self._plugins_for(item.path.parent),
            parameters=lambda: ", ".join(f"{k}={reprlib.repr(v)}" for k, v in parameters.items()),
            holdout=item.get_closest_marker("holdout") is not None,
            marks=tuple(marks),
            labels=tuple(sorted({mark.name for mark in item.iter_markers()} - _MECHANICAL_MARKS)),
            whole_file=isinstance(item, WholeFile),
            skipped=isinstance(item, SkippedFile),
        )


def _stand_in(file: pytest.File, collector: pytest.Collector) -> pytest.CollectReport:
    """Return the report in which a collector yields one item for its whole file."""
    item = WholeFile.from_parent(file, name=file.path.name, nodeid=file.nodeid)
    return pytest.CollectReport(collector.nodeid, "passed", None, [item])


def _has_placeholder(node: pytest.Item | pytest.Collector) -> bool:
    """Return True if a placeholder is a parameter, so that the test's id may yet change."""
    parameters = getattr(getattr(node, "callspec", None), "params", {})
    is_given_one = any(isinstance(each, placeholders.Placeholder) for each in parameters.values())
    return is_given_one or placeholders.MARK in node.name
