"""Tool calls, file separators and HTML entities, for a stub and for a fix."""

import html
import json

import pytest
from fix_fixtures import editable, fix_for, fixed, texts
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing import propose
from pytest_execugraph.replies import FENCE, end_of_code, end_of_fix
from pytest_execugraph.replies.entities import without_entities

HEAD = 'def fits(size, room):\n    """True if there is room."""\n'
OLD = "    raise NotImplementedError\n"
NEW = "    spare = room - size\n    return spare > 0\n"
CODE = HEAD + NEW
OTHER = "from shop.rates import fits\n\ndef fits(size, room):\n    return 0\n\ndef pack(): 1\n"
PATH = "shop/rates.py"
WRITE = {"name": "write_file", "arguments": {"path": PATH, "content": CODE}}
DIFF = "@@\n-" + OLD + "".join(f"+{line}\n" for line in NEW.splitlines())
SEARCH = f"<<<<<<< SEARCH\n{OLD}=======\n{NEW}>>>>>>> REPLACE\n"


def call(**arguments):
    return json.dumps({"name": "tool", "arguments": arguments})


def fenced(code, info="python"):
    return f"```{info}\n{code}\n```\n"


REPLIES = {
    "json": json.dumps(WRITE),
    "fenced json": "I'll write it:\n" + fenced(json.dumps(WRITE, indent=2), "json") + "Done.",
    "after a blank": " " + json.dumps(WRITE, indent=4),
    "tags": f"<think>Easy.</think><tool_call>\n{json.dumps(WRITE)}\n</tool_call><|im_end|>",
    "a list": f"[TOOL_CALLS][{json.dumps(WRITE)}]",
    "arguments as a string": json.dumps(
        {"tool_calls": [{"function": {"arguments": json.dumps(WRITE["arguments"])}}]}
    ),
    "a brace short": json.dumps(WRITE)[:-1],
    "raw newlines": json.dumps(WRITE).replace("\\n", "\n"),
    "escaped twice": call(path=PATH, content=json.dumps(CODE)[1:-1]),
    "lines": call(file=PATH, lines=CODE.splitlines()),
    "by path": json.dumps({"files": {PATH: CODE, "till.py": OTHER}}),
    "fence inside": call(answer=fenced(CODE)),
    "python literal": repr(WRITE),
    "python call": f"[write_file(path={PATH!r}, content={CODE!r})]",
    "long string": f"write_file(path='rates.py', content='''{CODE}\nprint(1)''')",
    "function tag": f"<function=write_file>{json.dumps(WRITE['arguments'])}</function>",
    "parameter tags": f" <function=write>\n<parameter=path>\n{PATH}\n</parameter>\n"
    f"<parameter=content>\n{CODE}print(1)\n</parameter>\n</function>",
    "key tags": f"<tool_call>write\n<arg_key>content</arg_key>\n<arg_value>{CODE}</arg_value>",
    "plain tags": f"<replace_in_file><path>{PATH}</path><diff>\n{SEARCH}</diff></replace_in_file>",
    "made-up path": call(path="test_it.py", content=OTHER) + call(path="../a.py", content=CODE),
    "other calls": "\n".join(
        [call(path=PATH), json.dumps(WRITE), call(path="till.py", content=OTHER), call(cmd="ls")]
    ),
    "old code first": fenced(HEAD + OLD) + json.dumps(WRITE),
    "tried out": fenced(CODE) + call(code="size = 1\nprint(fits(size, 2))"),
    "edit": call(file_path=PATH, old_string=OLD, new_string=NEW),
    "edit inside a line": call(path=PATH, old_str=OLD.strip(), new_str=NEW.strip()),
    "edit with the header": call(path=PATH, search=HEAD + OLD, replace=CODE),
    "edit with the docstring": call(old=(HEAD + OLD)[22:], new=CODE[22:]),
    "list of edits": call(path=PATH, edits=[{"oldText": OLD, "newText": NEW}]),
    "patch": call(input=f"*** Begin Patch\n*** Update File: {PATH}\n{DIFF}*** End Patch"),
    "diff": call(path=PATH, diff=DIFF),
    "another file": f"{CODE.rstrip()}<|file_sep|>till.py\n{OTHER}",
    "another file in the fence": fenced(f"{CODE}<file_sep>till.py\n{OTHER}"),
    "another file after prose": f"{fenced(CODE)}That's it.<|file_separator|>\n{OTHER}",
    "another file first": f"<|repo_name|>shop\n<|file_sep|>a.py\n{OTHER}<|file_sep|>{PATH}\n{CODE}",
    "another turn": f"{CODE}<|endoftext|>Write another.\n{OTHER}",
    "entities that parse": fenced(CODE.replace(">", "&gt;")),
    "all escaped": html.escape(fenced(CODE)).replace("    ", "&nbsp;" * 4),
    "escaped call": call(path=PATH, content=html.escape(CODE)),
    "escaped diff": fenced(html.escape(DIFF), "diff"),
    "escaped markers": html.escape(SEARCH),
}


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
def test_a_packed_answer(module, proposed, reply):
    for prefill in ("", FENCE + HEAD):
        kept = reply[: end_of_code(prefill, reply, ["fits"])]
        candidate = proposed([module(HEAD + OLD, "fits", "shop.rates")], kept, prefill=prefill)
        assert candidate.edits[0].content.decode() == CODE
    kept = reply[: end_of_fix(FENCE, reply)]
    assert fixed(HEAD + OLD, kept, "fits", prefill=FENCE) == CODE


@pytest.mark.parametrize("comment", ["", "  # strictly"])
def test_a_continuation_ends_at_a_separator(filled, comment):
    reply = f"{NEW.rstrip()}{comment}<|file_sep|>till.py\n{OTHER}```"
    assert filled(HEAD + OLD, "fits", reply, prefill=FENCE + HEAD) == f"{CODE[:-1]}{comment}\n"


@pytest.mark.parametrize(
    "reply",
    [
        "# module: a\ndef f(): return 1\nprint(f())<|file_sep|>b.py\ndef f(): return 2\n```\nDone.",
        call(path="b.py", content="def f(): return 2")
        + call(path="a.py", code="def f(): return 1"),
    ],
)
def test_each_file_goes_to_its_module(reply):
    files = [editable("def f(): return 0\n", "f", name) for name in "ab"]
    assert texts(fix_for(files, reply)) == {"a": "def f(): return 1\n", "b": "def f(): return 2\n"}


def test_an_escaped_reply_goes_on_to_its_helper():
    kept = "    if x &lt; 1:\n        return g(x)\n```\nWith:\n```python\ndef g(x): 1\n"
    assert end_of_code(f"{FENCE}def f(x):\n", kept + "```", ["f"]) == len(kept)


def test_an_escaped_string_is_decoded_once(run):
    reply = html.escape("def f():\n    return \"# it's <&lt;\" if 1 < 2 else ''")
    assert run("def f(): ...", "f", reply, "f()") == "# it's <&lt;"


def test_an_f_string_may_repeat_its_quote():
    code = 'return f"<b>{text.replace("<", "&lt;")}</b>" if a {} b else ""'
    assert without_entities(code.replace("{}", "&gt;")) == code.replace("{}", ">")


def test_an_edit_inside_a_string_keeps_its_entities():
    source = 'PAGE = """\n    a\n"""\n'
    assert fixed(source, "```diff\n-    a\n+    a &lt; b\n```") == source.replace(
        "a\n", "a &lt; b\n"
    )


@pytest.mark.parametrize("value", [WRITE, {"old": "a", "new": "b"}, [{"code": "x = 1"}]])
def test_a_dictionary_in_the_code_is_no_call(run, value):
    for code in (f"def f():\n    return {value}", f"V = {value}\ndef f():\n    return V"):
        assert run("def f(): ...", "f", "Here:\n" + fenced(code), "f()") == value


def test_a_call_may_not_change_a_test():
    with pytest.raises(UnusableReplyError, match=r"test_it\.py may not change"):
        propose([editable(CODE, "fits")], call(path="test_it.py", old="assert 0", new="pass"))


PIECES = ["&lt;", "&quot;", "<|file_sep|>a.py", "<|im_end|>", "<content>", "</content>", "#", "'"]
PIECES += ["\n", " ", call(code="x = 1"), "<parameter=code>", "{", '{"a": ', "f(a=", ")", '"""']
SOUP = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(SOUP)
def test_markup_in_a_string_stays(run, text):
    long = text.replace("\\", "\\\\").replace('"', '\\"')
    code = f'def f():\n    return 1 &lt; 2, {text!r}, """{long}"""'
    assert run("def f(): ...", "f", "Here's one:\n" + fenced(code), "f()") == (True, text, text)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(SOUP)
def test_markup_alone_gets_feedback(module, text):
    with pytest.raises(UnusableReplyError):
        propose([module("def g(): ...", "g")], text)
