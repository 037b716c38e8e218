"""Sandboxes in one process share idle servers, if a pool is in use."""

import contextlib

import pytest

from pytest_execugraph.base.runs import Invocation
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.sandbox import runner
from pytest_execugraph.sandbox.processes.launchers import ColdLauncher
from pytest_execugraph.sandbox.processes.pool import ServerPool


@pytest.fixture
def pool():
    with contextlib.closing(ServerPool()) as pool, pool.in_use():
        yield pool


@pytest.fixture
def borrow(tmp_path, monkeypatch):
    """Opens and closes a sandbox, and gives the launcher that it had. No process starts."""
    monkeypatch.setattr(runner, "default_launcher", lambda: ColdLauncher)

    def borrow(hash_seed=1, **settings):
        invocation = Invocation(root=tmp_path, directory=tmp_path, ini=None, args=(), sys_path=())
        with contextlib.closing(runner.Sandbox(invocation, SandboxSettings(**settings))) as sandbox:
            return sandbox.prepare(hash_seed)

    return borrow


def test_without_a_pool_nothing_is_kept(borrow):
    assert not borrow().folder.path.exists()


def test_only_a_server_that_would_start_the_same_is_shared(pool, borrow, monkeypatch, tmp_path):
    first = borrow()
    monkeypatch.setenv("SHOP_KEY", "made-up")
    assert borrow() is first
    assert borrow(hash_seed=2) is not first
    assert borrow(environment=("SHOP_KEY",)) is not first
    monkeypatch.syspath_prepend(tmp_path.parent)
    assert borrow() is not first


def test_a_dead_server_is_replaced(pool, borrow):
    dead = borrow()
    dead.is_alive = lambda: False
    assert borrow() is not dead and not dead.folder.path.exists()


def test_the_oldest_servers_end_first_and_the_rest_with_the_pool(pool, borrow):
    folders = [borrow(hash_seed).folder.path for hash_seed in range(8)]
    assert [folder.exists() for folder in folders] == [False] * 2 + [True] * 6
    pool.close()
    assert not any(folder.exists() for folder in folders)


def test_the_next_sandbox_gets_an_empty_folder(pool, new_site):
    site = new_site(mode="landlock")
    assert not site.failures("pathlib.Path.home().joinpath('left').touch()")
    folder = site.sandbox.prepare(1).folder
    assert folder.mirror.exists()
    site.sandbox.close()
    assert not list(folder.path.iterdir())
    assert not site.failures("pass") and site.sandbox.prepare(1).folder is folder
