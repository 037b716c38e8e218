"""The user's own set-up, with the real plugins, in a process of its own."""

import json

import pytest
from samples import AREA, RIGHT_AREA, wrong_area

TESTS = """
    import asyncio
    import pytest
    from hypothesis import given, strategies as st
    import shapes

    # Otherwise pytest-asyncio makes a spare loop, which anyio drops unclosed in some test orders.
    asyncio.set_event_loop(None)

    @pytest.fixture
    def anyio_backend():
        return "asyncio"

    @pytest.mark.asyncio
    async def test_asyncio():
        assert shapes.area(2, 3) == 6

    @pytest.mark.anyio
    async def test_anyio():
        assert shapes.area(3, 3) == 9

    def test_mock(mocker):
        spy = mocker.spy(shapes, "area")
        assert shapes.area(4, 3) == spy.spy_return == 12

    @given(st.integers())
    def test_hypothesis(n):
        assert shapes.area(n, 1) == n

    @pytest.mark.timeout(50)
    def test_timeout():
        assert shapes.area(5, 3) == 15
"""


@pytest.mark.parametrize(
    "addopts",
    [
        "--strict-markers --strict-config -x -p no:cacheprovider",
        "--cov=. --cov-fail-under=99 -n1 --timeout=100",
    ],
)
def test_real_plugins_and_strict_settings(execugraph, pytester, monkeypatch, addopts):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    monkeypatch.delenv("PYTEST_PLUGINS")
    replies = [{"problem": "shapes", "reply": reply} for reply in (wrong_area(), RIGHT_AREA)]
    ini = f"""
        [pytest]
        addopts = -p no:langsmith_plugin {addopts}
        filterwarnings = error
        asyncio_default_fixture_loop_scope = function
    """
    lines = "\n".join(map(json.dumps, replies))
    execugraph.write(AREA | {"test_shapes.py": TESTS, "pytest.ini": ini, "replies.jsonl": lines})
    run = pytester.runpytest_subprocess("--synthesize", "--synth-model=replay:replies.jsonl")
    assert run.ret == 0
    run.assert_outcomes(passed=5)
    run.stdout.fnmatch_lines(["Using --randomly-seed=*", "shapes*solved*2 attempts*"])
