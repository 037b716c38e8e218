import json

import pytest

from pytest_execugraph.base.backend import Request
from pytest_execugraph.base.errors import BackendError, UsageError


def lines(*records):
    return [json.dumps({"problem": p, "reply": r}, ensure_ascii=False) for p, r in records]


def reply(connection, problem, agent="generator"):
    return connection.ask(Request(prompt="?", problem=problem, agent=agent), bool).text


@pytest.fixture
def file(tmp_path):
    return tmp_path / "replies.jsonl"


def test_replies_come_in_order_and_the_last_repeats(connect, file):
    file.write_text("\n".join(lines(("a", "1"), ("b", "x"), ("a", "2"))))
    replay = connect(f"replay:{file}")
    assert reply(replay, "a", agent="planner") == ""
    assert [reply(replay, problem) for problem in "aabac"] == ["1", "2", "x", "2", ""]


def test_a_record_may_name_the_file_of_a_failing_test(connect, file):
    file.write_text("\n".join(lines(("tests/test_b.py", "by file"), ("a", "by id"))))
    replay, tests = connect(f"replay:{file}"), ("test_a.py::test_1", "tests/test_b.py::T::test_2")
    requests = [Request(prompt="?", problem=name, agent="generator", tests=tests) for name in "ab"]
    assert [replay.ask(request, bool).text for request in requests] == ["by id", "by file"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reads_files_as_editors_save_them(connect, file, encoding):
    file.write_bytes("\r\n \r\n".join([*lines(("a", "é\u2028"), ("b", "")), ""]).encode(encoding))
    assert reply(connect(f"replay:{file}"), "a") == "é\u2028"


@pytest.mark.parametrize("bad", [b"{", b"[]", b"\xff", b'{"problem": 1, "reply": ""}', b"[" * 9999])
def test_a_bad_record_names_its_line(connect, file, bad):
    file.write_bytes(lines(("a", "1"))[0].encode() + b"\n\n" + bad)
    with pytest.raises(BackendError, match=r"replies\.jsonl, line 3"):
        connect(f"replay:{file}").info()


def test_a_folder_replies_only_with_its_own_files(connect, tmp_path):
    (folder := tmp_path / "answers").mkdir()
    (folder / "shop.price.py").write_bytes(b"# coding: latin-1\r\nx = '\xe9'\r\n")
    (tmp_path / "outside.py").write_text("x = 1")
    replay = connect(f"replay:{folder}")
    assert reply(replay, "shop.price").endswith("\nx = 'é'\n")
    assert reply(replay, "../outside") == reply(replay, str(tmp_path / "outside")) == ""


def test_the_path_is_relative_to_where_the_run_began(connect, file, monkeypatch):
    file.write_text(*lines(("a", "1")))
    monkeypatch.chdir(file.parent)
    replay = connect(f"replay:{file.name}")
    monkeypatch.chdir(file.parent.parent)
    assert reply(replay, "a") == "1"


def test_a_missing_file_or_name_is_explained(connect, file):
    with pytest.raises(BackendError, match=r"Cannot read replies from .*replies\.jsonl"):
        connect(f"replay:{file}").info()
    with pytest.raises(UsageError, match="replay:FOLDER"):
        connect("replay:")
