import ast

from hypothesis import example, given
from hypothesis import strategies as st

from pytest_execugraph.experiments.importers import syntax

AWKWARD = st.text(st.sampled_from("\"'\\\n\r\t\0 a{é\u2028\ud800"))


@given(AWKWARD)
@example('"""\nimport os\n"""')
def test_a_long_string_has_exactly_the_text(text):
    assert ast.literal_eval(syntax.long_string(text)) == text


@given(AWKWARD)
def test_a_description_adds_no_statement_to_a_stub(text):
    (function,) = ast.parse(syntax.stub_source("def f()", text).encode()).body
    assert [type(node) for node in function.body] == [ast.Expr, ast.Raise]


@given(st.lists(st.sampled_from(["old", "'é old'", "other", "[old,\n  old]"]), min_size=1))
def test_replacing_nodes_changes_nothing_else(items):
    def changes(node):
        if isinstance(node, ast.Name) and node.id == "old":
            yield node, "much_longer"

    def code(parts):
        return f"x = ({',  '.join(parts)})  # old\n"

    expected = [item if "'" in item else item.replace("old", "much_longer") for item in items]
    assert syntax.replace_nodes(code(items), "test", changes) == code(expected)
