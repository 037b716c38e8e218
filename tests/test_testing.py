"""The test kit."""

import sys

from samples import AREA

import pytest_execugraph.reports


def test_a_module_that_only_a_run_imported_leaves_no_stale_copy(execugraph, monkeypatch):
    monkeypatch.delitem(sys.modules, "pytest_execugraph.reports.markdown", raising=False)
    monkeypatch.delattr(pytest_execugraph.reports, "markdown", raising=False)
    execugraph.write(AREA | {"conftest.py": "import pytest_execugraph.reports.markdown"})
    assert execugraph.synthesize("--collect-only").exit == 0
    from pytest_execugraph.reports import markdown

    assert sys.modules.get(markdown.__name__) is markdown
