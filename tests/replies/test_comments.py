import io
import tokenize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_execugraph.replies import start_of_comment

PREFILL = '```python\ndef f(x):\n    """Count # signs."""  # the user wrote this\n'
LINES = ["x = 1", "x = '#'", 'x = "\\"#"', "x = '''\n# text\n'''", "x = 1  # one", "# Note."]


@pytest.mark.parametrize(
    ("kept", "rest"),
    [("    ", "# Add"), ("    x = 1", "  #"), ("    x = '#'\n    ", "# it's")],
)
def test_the_reply_is_kept_up_to_its_comment(kept, rest):
    assert start_of_comment(PREFILL, kept + rest) == len(kept)


@pytest.mark.parametrize(
    "text", ["    x = '#", "    return x\n# module: b\n", "    return x\n```\nSee  # 1"]
)
def test_strings_labels_and_prose_are_no_comments(text):
    assert start_of_comment(PREFILL, text) is None


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(LINES), max_size=5))
def test_it_agrees_with_pythons_tokenizer(lines):
    def has_comment(code):
        tokens = tokenize.generate_tokens(io.StringIO(code).readline)
        return any(token.type == tokenize.COMMENT for token in tokens)

    text = "".join(f"    {line}\n" for line in lines)
    offset = start_of_comment(PREFILL, text)
    assert (offset is not None) == has_comment(text)
    assert not has_comment(text[:offset])
