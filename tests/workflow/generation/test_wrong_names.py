from random import Random

import pytest

from pytest_execugraph.workflow.generation.wrong_names import WrongAttribute, WrongNames

HEADER = "def total(self):\n"
LINE_SET = WrongAttribute("self.line_set", "total", frozenset())
ORDERS = {
    "orders.py": '''
        class Order:
            def __init__(self, lines):
                self.lines, self.coupon = lines, None

            def describe(self):
                return self.lines.title

            def total(self):
                """The sum of the lines."""
                raise NotImplementedError
    ''',
    "test_orders.py": """
        from orders import Order

        def test_total():
            assert Order([1, 2]).total() == 3
    """,
}


@pytest.mark.parametrize(
    "body",
    [
        "return sum(@self.line_set)",
        "return @self.line_set.all()",
        "x = @self.line_set\n",
        "if @self.line_set == x:",
        "if @self.line_set:",
        "return @self.line_set or x",
        "return (@self\n    .line_set\n",
        "self.paid = True\n    return f'{@self.line_set:.2f}'",
        "# not self.line_set, but\n    x = @self.line_set[0]",
    ],
)
def test_a_wrong_attribute_is_found_as_soon_as_it_is_whole(body):
    code = f"{HEADER}    {body}"
    offset, code = code.index("@"), code.replace("@", "")
    assert LINE_SET.find(code, len(HEADER)) == offset
    whole = code.index("line_set", offset) + len("line_set")
    assert all(LINE_SET.find(code[:cut], len(HEADER)) is None for cut in range(whole + 1))


@pytest.mark.parametrize(
    "body",
    [
        "return self.line_set_total + 1",
        "return other.line_set + other.self.line_set + myself.line_set + 1",
        "self.line_set = []\n    return self.line_set\n",
        "self.line_set: list = []\n    return self.line_set\n",
        "self.line_set, x = [], 1\n    return self.line_set\n",
        "if hasattr(self, 'line_set'):\n        return self.line_set\n",
        "return isinstance(self, Big) and self.line_set\n",
        "pass\ndef other(self):\n    return self.line_set\n",
    ],
)
def test_what_may_be_right_is_never_refused(body):
    code = f"{HEADER}    {body}"
    assert all(LINE_SET.find(code[:cut], len(HEADER)) is None for cut in range(len(code) + 1))


@pytest.mark.parametrize(
    ("binding", "refused"),
    [
        ("user = users.filter()", True),
        ("other = find(user=user)", True),
        ("user = users.get()", False),
        ("for user in users:", False),
        ("with users.first() as user:", False),
    ],
)
def test_a_variable_that_is_bound_otherwise_is_another_object(binding, refused):
    wrong = WrongAttribute("user.id", "total", frozenset(["user = users.filter()"]))
    assert (wrong.find(f"{HEADER}    {binding}\n    return user.id\n", 0) is not None) == refused


@pytest.mark.parametrize("seed", range(5))
def test_any_text_can_be_searched(seed):
    random = Random(seed)
    words = ["self", ".", "line_set", " ", "\n", "=", "(", "#", ":", "é", HEADER]
    code = HEADER + "".join(random.choices(words, k=40)) + f"\n{HEADER}    self.line_set."
    for cut in range(len(code) + 1):
        offset = LINE_SET.find(code[:cut], 0)
        assert offset is None or code.startswith("self", offset)


@pytest.mark.parametrize(
    ("failed", "reply", "finished", "refused"),
    [
        ("sum(self.line_set)", "len(self.line_set)", False, True),
        ("self.lines.total", "self.lines.total + 1", False, True),
        ("self.coupon.amount", "self.coupon.amount + 1", True, False),
        ("self.describe() + self.title", "self.title + 1", True, False),
        ("self.size + self.lines.size", "self.lines.size + 1", True, False),
        ("add_up(self)", "add_up(self.lines)", True, True),
        ("add_up(self)", "add_up(self.lines)\n", False, False),
        ("add_up(self)", "add_up(self)\ndef add_up(order): return 3", True, False),
        ("add_up(self)", "add_up(self)\nfrom sums import add_up", True, False),
    ],
)
def test_what_a_real_failure_rules_out(execugraph, monkeypatch, failed, reply, finished, refused):
    made, init = [], WrongNames.__init__
    monkeypatch.setattr(
        WrongNames, "__init__", lambda *given: made.append(given[0]) or init(*given)
    )
    execugraph.write(ORDERS)
    execugraph.model.says(f"{HEADER}    return {failed}")
    assert execugraph.synthesize("--synth-retries=0").outcomes == ["runtime"]
    offset = made[0].find(f"```python\n{HEADER}", f"    return {reply}", finished)
    assert (offset is not None) == refused


@pytest.mark.real_model
@pytest.mark.parametrize("parallel", [1, 4])
def test_llama_cpp_does_not_write_a_wrong_name_again(execugraph, steered, parallel):
    replies = {
        "        return sum(self.line_set)": 10,
        "        return sum(self.line_set) + 1": 1,
        "        return sum(self.line_set[:9])": 1,
        "        return sum(self.li|ne_s|et[:8])": 1,
        "        return sum(self|.|l|ine_set[:7])": 1,
        "        return sum(self.lines)": 0.001,
    }
    execugraph.write(ORDERS)
    result = steered(replies, "--synth-retries=5", "-o", f"synth_parallel={parallel}")
    assert result.outcomes == ["runtime", "passed"], result


@pytest.mark.real_model
def test_samples_that_are_under_way_drop_a_name_too(execugraph, steered):
    replies = {"        return 0": 100, "        return sum(self.lines) + 0 + 0 + 0 + 0": 1e-6}
    for length in range(1, 6):
        replies[f"        return sum(self.line_set[:{length}]){' + 0' * length}"] = 1
    execugraph.write(ORDERS)
    result = steered(replies, "--synth-retries=7", "-o", "synth_parallel=4")
    assert result.outcomes == ["wrong_answer", "runtime", "passed"], result
