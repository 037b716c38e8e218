import json

import pytest

from pytest_execugraph.agents.explorer import MOST_CHARACTERS, _names_in

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": '''
        def gross(net):
            """The price with tax."""
            raise NotImplementedError
    ''',
    "shop/tax.py": """
        from shop.rates import Rates

        def with_tax(net):
            return net + net * Rates().standard() // 100
    """,
    "shop/rates.py": """
        class Rates:
            def standard(self):
                return 17 + 3
    """,
    "shop/settings.py": "DEBUG = True\nSECRET_KEY = 'zebra-in-the-settings'\n",
    ".env": "TOKEN=zebra-in-the-environment\n",
    "notes.txt": "zebra-in-a-file\n",
    "test_prices.py": """
        import pytest
        from shop.prices import gross

        def test_small():
            assert gross(100) == 120

        @pytest.mark.holdout
        def test_large():
            assert gross(500) == 600, "zebra-in-a-holdout"
    """,
}


def asks(*names):
    return json.dumps({"names": names})


@pytest.fixture
def explore(execugraph):
    """Return the explorer's step, in a run where it gives these replies."""
    execugraph.write(SHOP)
    execugraph.model.says("def gross(net):\n    return net * 6 // 5\n")

    def run(*replies):
        execugraph.model.says(*replies, agent="explorer")
        result = execugraph.synthesize("--synth-with=explorer")
        assert (result.exit, result.agents[:2]) == (0, ["explorer", "generator"]), result
        return result.problem["steps"][0]

    return run


def test_definitions_that_are_asked_for_reach_the_generator(execugraph, explore):
    step = explore(asks("with_tax", "shop.tax.with_tax"), asks("Rates.standard"), asks("Rates"))
    first, second = execugraph.model.prompts("explorer")
    assert "shop.tax: with_tax" in first and "Rates().standard()" in second
    assert step["data"]["shown"] == ["with_tax", "Rates.standard"]
    assert "17 + 3" in step["note"] and step["note"] in execugraph.model.prompts()[0]
    assert execugraph.model.requests[0].schema["properties"]["names"]


def test_nothing_but_the_source_can_be_read(execugraph, explore):
    files = ["../../etc/passwd", ".env", "notes.txt", "shop/tax.py"]
    step = explore(asks(*files, "test_large", "test_prices.test_large", "os.path.join", "Unknown"))
    assert (step["data"]["shown"], step["note"], step["calls"]) == ([], None, 1)
    assert not any("zebra" in request.prompt for request in execugraph.model.requests)


def test_a_setting_is_shown_without_its_value(execugraph, explore):
    assert "SECRET_KEY" in explore(asks("SECRET_KEY"))["note"]
    assert not any("zebra" in request.prompt for request in execugraph.model.requests)


def test_a_plugin_gets_nothing_for_what_is_no_definition(execugraph):
    names = ["../../etc/passwd", ".env", "test_large", "", ".", "\0", "x" * 10_000]
    execugraph.write(SHOP)
    conftest = f"""
        from pytest_execugraph import Agent

        def read(turn):
            return repr([turn.definition(name) for name in {names!r}])

        def pytest_execugraph_agents():
            return [Agent("reader", "plan", read)]
    """
    execugraph.write({"conftest.py": conftest})
    step = execugraph.synthesize("--synth-with=reader", "--synth-retries=0").problem["steps"][0]
    assert step["note"] == repr([None] * len(names))


def test_only_whole_definitions_go_in_up_to_a_limit(execugraph, explore):
    body = "".join(f"    total = total + {line} * 1000\n" for line in range(30))
    functions = {f"big_{n}": f"def big_{n}(total):\n{body}    return total\n" for n in range(6)}
    execugraph.write({"shop/big.py": "\n".join(functions.values())})
    step = explore(asks(*functions))
    assert 0 < len(step["data"]["shown"]) < 6 and len(step["note"]) <= MOST_CHARACTERS
    assert all(functions[name] in step["note"] for name in step["data"]["shown"])


@pytest.mark.parametrize(
    "reply",
    [
        asks("Order", "Line.total()", "Order", "a b", ""),
        f"<think>Perhaps `Cart`.</think>Sure:\n```json\n{asks('Order', 'Line.total')}\n```",
        '["Order", "Line.total"]',
        '{"names": ["Order", "Line.total", "Cu',
        '{"names": ["Order", 7, "Line.total"]}',
        "Order, Line.total",
        "I need these:\n- Order\n2. Line.total()\n",
        "I would like to read `Order` and `Line.total` first.",
    ],
)
def test_names_are_found_in_any_usual_reply(reply):
    assert _names_in(reply) == ["Order", "Line.total"]


@pytest.mark.parametrize("reply", ["", "{", asks(), "I do not need any.", "[" * 5000, "\0 1 ../.."])
def test_junk_asks_for_nothing(reply):
    assert _names_in(reply) == []
