"""However a right answer is formatted, it gives the same file."""

import textwrap

import pytest

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UnusableReplyError

HEAD = 'def area(width, height):\n    """In square metres."""\n'
STUB = HEAD + "    raise NotImplementedError\n"
BODY = "    size = width * height\n    return size\n"
CODE = "def area(width, height):\n" + BODY
OLD = "def area(width, height):\n    return 0\n"


def fenced(code, info="python"):
    return f"```{info}\n{code}```\n"


WHOLE = {
    "bare": CODE,
    "prose around": f"Here's how (it's short:\n\n{CODE}\nThat's all, and it's 100% right.",
    "prose that starts like code": f"for this we multiply\n{CODE}if you like it, say so",
    "no language": fenced(CODE, ""),
    "long fence": f"````Python\n{CODE}````",
    "tildes": f"~~~\n{CODE}~~~",
    "tags": f"[PYTHON]\n{CODE}[/PYTHON]",
    "unclosed": f"Sure:\n```py\n{CODE}",
    "only closed": f"{CODE}```\nThat multiplies them.",
    "fence after prose": f"Here: ```python\n{CODE}```",
    "fence on the code": f"```python {CODE.rstrip()}```",
    "in a list": "1. Write:\n" + textwrap.indent(fenced(CODE), "   "),
    "indented without a fence": "Like so:\n\n" + textwrap.indent(CODE, "    ") + "\nDone.",
    "quoted": textwrap.indent(fenced(CODE), "> "),
    "inline code": f"`{CODE}`",
    "crlf": fenced(CODE).replace("\n", "\r\n"),
    "tabs": CODE.replace("    ", "\t"),
    "tabs and spaces": CODE.replace("    return", "\treturn"),
    "no-break spaces": CODE.replace("    ", "\xa0" * 4),
    "end token": CODE.rstrip() + "<|im_end|>",
    "json": '{"code": "' + CODE.replace("\n", "\\n") + '"}',
    "corrected": fenced(OLD) + "That is wrong. Better:\n" + fenced(CODE),
    "mistake quoted last": fenced(CODE) + "The original code was:\n" + fenced(OLD),
    "stub quoted last": fenced(CODE) + "replaces\n" + fenced(STUB),
    "signature quoted last": fenced(CODE) + "It is\n" + fenced("def area(width, height)\n"),
    "thinking": f"<think>\n{fenced(OLD)}</think>\n{CODE}",
    "thinking without its start": f"{fenced(OLD)}</think>{CODE}",
    "usage and output": fenced(CODE) + fenced(">>> area(2, 3)\n6\n") + fenced("6 m²\n", "text"),
    "tests": f"import pytest\nfrom shop import area\n{CODE}def test_it():\n    assert area(1, 1)",
    "stray calls": f"{CODE}size = area(1, 2)\nprint(size)\nif __name__ == '__main__':\n    main()",
    "placeholders": f"... existing code ...\n{CODE}// rest of the file",
    "cut off later": f"```python\n{CODE}\ndef test_area():\n    assert area(1,",
    "cut off in a repeat": f"{fenced(CODE)}Again:\n```python\ndef area(width, height):\n  x = (",
    "own docstring": f'def area(width, height):\n    """Mine."""\n\n{BODY}',
    "other annotations": f"def area(width: Real, height: np.int8 = 3) -> Real:\n{BODY}",
    "renamed parameters": "def area(w, h):\n    size = w * h\n    return size",
    "renamed function": CODE.replace("area", "compute") + "def main():\n    compute(1, 2)",
    "async for no reason": "async " + CODE,
    "in a class": "class Solution:\n    def area(self, width, height):\n"
    + textwrap.indent(BODY, "    "),
    "body": fenced(BODY),
    "body at the edge": fenced(textwrap.dedent(BODY)),
    "body with its start stripped": BODY.lstrip(),
    "body in prose": f"The body is:\n\n{BODY}\nThat is all.",
}


@pytest.mark.parametrize("prefill", ["", "```python\n", f"```python\n{HEAD}"], ids=list("abc"))
@pytest.mark.parametrize("reply", WHOLE.values(), ids=WHOLE)
def test_a_whole_reply(filled, reply, prefill):
    assert filled(STUB, "area", reply, prefill=prefill) == HEAD + BODY


@pytest.mark.parametrize(
    ("prefill", "reply"),
    [
        (HEAD, BODY + "```\nIt multiplies. Use it so:\n" + fenced("area(1, 2)\n")),
        (HEAD, BODY + "\nprint(area(1, 2))\ndef test_ar"),
        (HEAD.rstrip(), BODY),
        (HEAD.rstrip(), "\r\n" + BODY),
        (HEAD + "    ", BODY.lstrip()),
        (HEAD + "    size =", " width * height\n    return size"),
        ("", CODE + "```\nThen:\n" + fenced("area(1, 2)\n", "")),
    ],
)
def test_a_continued_prefill(filled, prefill, reply):
    assert filled(STUB, "area", reply, prefill="```python\n" + prefill) == HEAD + BODY


@pytest.mark.parametrize(
    "reply",
    [
        "        return 1\n\n    def high(self):\n        return 2\n```",
        "return 1\n\n    def high(self):\n        return 2",
        "    def low(self):\n        return 1\n    def high(self):\n        return 2",
        "def high(self):\n    return 2\ndef low(self):\n    return 1",
    ],
)
def test_a_prefilled_method(filled, reply):
    source = "class Stock:\n    def low(self):\n        {}\n\n    def high(self):\n        {}\n"
    prefill = "```python\nclass Stock:\n    def low(self):\n"
    result = filled(source.format("...", "..."), "Stock.low Stock.high", reply, prefill=prefill)
    assert result == source.format("return 1", "return 2")


def test_a_prefilled_class(module, proposed):
    modules = [module("class Cache:\n    pass\n", "Cache")]
    reply = "    def get(self):\n        return 1\n```"
    candidate = proposed(modules, reply, prefill="```python\nclass Cache:\n")
    assert candidate.code == "class Cache:\n    def get(self):\n        return 1\n"


def test_a_body_with_its_own_function(run):
    reply = "    def times(a, b):\n        return a * b + 1\n    return times(width, height) - 1"
    assert run(STUB, "area", reply, "area(2, 3)") == 6


@pytest.mark.parametrize("text", ["```", "\n```\n", "\n```python\n", "</think>", "\n# module: a\n"])
def test_markup_in_a_string_is_code(run, text):
    reply = "Here:\n" + fenced(f'def area(width, height):\n    return """{text}"""\n')
    assert run(STUB, "area", reply, "area(1, 1)") == text


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        ("", "no code for `area`"),
        ("```python\nx``` # y", "no code for `area`"),
        ("I cannot help with that.", "no code for `area`"),
        ("\x00\ud800" * 9, "no code for `area`"),
        (fenced(STUB), "no code for `area`"),
        (fenced("print(area(1, 2))\n"), "no code for `area`"),
        ("def other(a):\n    return a", "no code for `area`"),
        (
            fenced("def area(width, height):\n    return width ** * 2\n"),
            r"Syntax.*\n.*width \*\* \*",
        ),
        (fenced(OLD) + fenced("def area(w, h):\n    if w\n        return 1\n"), "if w"),
        ("def area(width, height):\n    return max(width,", "never closed"),
        ("def area(width, height):\n    break", "'break' outside loop"),
        ("def _f(:\n    pass\ndef area(width, height):\n    return _f()", r"def _f\(:"),
        ("async def area(width, height):\n    return await width", "without `await`"),
        ("def area(width, height):\n    return " + "-" * 20_000 + "1", "too deeply"),
        ("x = 1\n" * 6_000, "more than 5,000 top-level"),
        ("x" * (limits.REPLY_CHARACTERS + 1), "longer than 200,000"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_feedback(filled, reply, feedback):
    with pytest.raises(UnusableReplyError, match=feedback):
        filled(STUB, "area", reply)


def test_a_reply_cut_off_in_its_second_target_keeps_the_first(filled):
    reply = "```python\ndef f():\n    return 1\ndef g():\n    return [1,"
    assert filled("def f(): ...\ndef g(): ...\n", "f g", reply).endswith("1\ndef g(): ...\n")


def test_a_broken_neighbour_does_not_cost_a_method(run):
    reply = "class A:\n    def old(self):\n        # as before\n    def f(self):\n        return 1"
    assert run("class A:\n    def f(self): ...", "A.f", reply, "A().f()") == 1


def test_a_new_class_with_a_broken_method_is_refused(filled):
    reply = "class A:\n    def f(self):\n        return 1 +\n    def g(self):\n        return 1"
    with pytest.raises(UnusableReplyError, match=r"return 1 \+"):
        filled(None, "A", reply)


@pytest.mark.filterwarnings("error")
def test_warnings_about_the_code_are_not_errors(filled):
    assert "is 1" in filled(STUB, "area", "def area(width, height):\n    return '\\d' is 1")


def test_a_stub_that_names_its_message_is_no_candidate(module, proposed):
    reply = 'def f():\n    msg = "later"\n    raise NotImplementedError(msg)\n'
    with pytest.raises(UnusableReplyError, match="no code for `f`"):
        proposed([module("def f(): ...\n", "f")], reply)
