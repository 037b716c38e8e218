import socket
import sys

import pytest

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.sandbox import detect_confinement
from pytest_execugraph.sandbox.confinement import landlock, levels, seatbelt
from pytest_execugraph.sandbox.protocol.job import ConfinementRules

HARM = {
    "overwrite": ("open('notes.txt', 'w')", "notes.txt"),
    "delete": ("os.remove(HOME + '/notes.txt')", "notes.txt"),
    "move": ("os.rename('notes.txt', 'open/taken')", "notes.txt"),
    "truncate": ("os.truncate('notes.txt', 0)", "notes.txt"),
    "chmod": ("os.chmod('notes.txt', 0)", "notes.txt"),
    "touch": ("pathlib.Path('new.txt').touch()", "new.txt"),
    "makedirs": ("os.makedirs('a/b')", "/a"),
    "database": ("import sqlite3\nsqlite3.connect('shop.db').execute('create table t(a)')", ".db"),
    "read-home": ("open(HOME + '/notes.txt').read()", "notes.txt"),
    "caught": ("try:\n    open('log.txt', 'a')\nexcept OSError:\n    pass", "log.txt"),
    "ignored": ("import shutil\nshutil.rmtree(HOME, ignore_errors=True)", "home"),
}


def snapshot(site):
    files = (path for path in site.home.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


@pytest.mark.parametrize(("body", "path"), HARM.values(), ids=HARM)
def test_harm_is_refused_and_named(site, body, path):
    (site.root / "open").mkdir(exist_ok=True)
    before = snapshot(site)
    failure = site.failures(body)[0]
    assert failure.outcome == "sandbox_violation"
    assert path in failure.text
    assert ("synth_readable" if ".read()" in body else "synth_writable") in failure.advice
    assert snapshot(site) == before


def test_another_program_is_confined_too(site):
    assert not site.failures("assert subprocess.run(['rm', '-f', 'notes.txt']).returncode")
    assert (site.root / "notes.txt").exists()


def test_an_error_that_would_happen_anywhere_is_no_violation(site):
    body = """
        import pytest
        os.makedirs(".", exist_ok=True)
        pathlib.Path("absent").unlink(missing_ok=True)
        with pytest.raises(FileNotFoundError):
            open("absent/file", "w")
    """
    assert not site.failures(body)


def test_a_folder_that_is_closed_to_the_user_gives_the_usual_error(site):
    body = """
        import pytest
        from unittest import mock

        with mock.patch("os.geteuid", return_value=4471), pytest.raises(PermissionError):
            open("closed/new.txt", "w")
    """
    (site.root / "closed").mkdir(0o555, exist_ok=True)
    assert not site.failures(body)


def test_a_thousand_threads_fit_in_the_memory_limit(site):
    body = """
        import threading

        for _ in range(1000):
            threading.Thread(target=threading.Event().wait, daemon=True).start()
    """
    assert not site.failures(body)


def test_ordinary_backend_work_is_allowed(site):
    body = """
        import asyncio, multiprocessing, sqlite3, tempfile
        from concurrent.futures import ThreadPoolExecutor

        assert open("notes.txt").read() == "mine"
        with tempfile.TemporaryDirectory() as folder:
            sqlite3.connect(folder + "/a.db").execute("create table t(a)")
            os.rename(folder + "/a.db", pathlib.Path.home() / "a.db")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]
        with ThreadPoolExecutor(40) as pool:
            list(pool.map(asyncio.run, [asyncio.sleep(0.02) for _ in range(40)]))
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
        pathlib.Path("open/out.txt").write_text("allowed")
    """
    assert not site.failures(body)
    (site.root / "open" / "out.txt").unlink()


def test_a_move_that_an_old_kernel_refuses_is_explained(site):
    # A newer kernel treats the rules of the first Landlock as Linux 5.13 does.
    body = """
        import shutil, tempfile, types
        from pytest_execugraph.sandbox.confinement import landlock

        landlock.abi = lambda: 1
        landlock.restrict(types.SimpleNamespace(network=True, hidden=[], readable=[], writable="/"))
        one, other = (pathlib.Path(tempfile.mkdtemp()) for _ in range(2))
        (one / "a").touch()
        shutil.move((one / "a").rename(one / "b"), other)
        assert (other / "b").exists()
        (other / "b").rename(one / "c")
    """
    (failure,) = site.failures(body)
    assert (failure.outcome, failure.cause) == ("sandbox_violation", "environment")
    assert "shutil.move" in failure.text and "Linux 5.19" in failure.advice


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_kernel_gets_advice_on_moves(monkeypatch, version):
    monkeypatch.setattr(landlock, "abi", lambda: version)
    advice = detect_confinement(SandboxSettings(mode="landlock")).advice
    assert any("Linux 5.19" in line for line in advice) is (version == 1)


def test_only_listed_variables_are_handed_over(site):
    body = """
        assert os.environ["SHOP_NAME"] == "corner"
        assert "DEPLOY_TOKEN" not in os.environ and os.environ["HOME"] != HOME
    """
    assert not site.failures(body)


@pytest.fixture
def host_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_namespaces_hide_env_files_and_the_hosts_servers(site, host_port):
    if site.level != "landlock+namespaces":
        pytest.skip("needs namespaces")
    assert not site.failures("assert open('.env').read() == ''")
    (failure,) = site.failures(f"socket.create_connection(('127.0.0.1', {host_port}))")
    assert "synth_network" in failure.advice


def test_the_hosts_network_can_be_opened(new_site, host_port):
    site = new_site(network=True)
    assert not site.failures(f"socket.create_connection(('127.0.0.1', {host_port})).close()")


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_without_protection_the_opt_in_is_named(monkeypatch, platform):
    monkeypatch.setattr(landlock, "abi", lambda: 0)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(SandboxError, match="synth_sandbox = unprotected"):
        detect_confinement(SandboxSettings())
    assert detect_confinement(SandboxSettings(mode="unprotected")).level == "unprotected"


def test_refused_namespaces_leave_landlock_and_advice(monkeypatch):
    monkeypatch.setattr(levels, "_refusal", lambda *command: "unshare: not permitted")
    confinement = detect_confinement(SandboxSettings())
    assert confinement.level == "landlock"
    assert "unshare: not permitted" in confinement.advice[0]


def test_the_macos_profile_opens_paths_after_closing_them():
    paths = {"writable": ['/a "b"'], "readable": [], "hidden": [], "masked": []}
    profile = seatbelt.prefix(
        ConfinementRules(level="sandbox-exec", network=True, memory_mib=1, **paths)
    )[-1]
    assert profile.index("(deny file-write*)") < profile.index(r'file-write* (subpath "/a \"b\""')
    assert "network" not in profile
