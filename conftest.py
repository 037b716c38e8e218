import shutil

import pytest

pytest_plugins = ["pytest_execugraph.testing", "real_models"]


@pytest.fixture(autouse=True)
def _no_leftover_folders(request, tmp_path_factory):
    """Removes a test's temporary folders, unless it fails.

    Each folder beside a project costs every child a Landlock rule, and every mirror a link.
    """
    base, failures = tmp_path_factory.getbasetemp(), request.session.testsfailed
    # Fixtures of a wider scope have made theirs by now.
    before = set(base.iterdir())
    yield
    if request.session.testsfailed == failures:
        for path in set(base.iterdir()) - before:
            if path.is_symlink() or not path.is_dir():
                path.unlink()
            else:
                shutil.rmtree(path, ignore_errors=True)
