from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_execugraph.source.imports import Import
from pytest_execugraph.source.text.local_imports import correct_imports, import_in_functions
from pytest_execugraph.source.text.snippets import Snippet

HEADS = ["def f(x):", "def f(\n    x,  # größe\n):", "@(lambda g: g)\ndef f(x='é'):"]
BODIES = [
    " {}return floor(x)",
    "\n    {}return floor(x)",
    '\n    """Doc."""\n    # Why.\n    {}return floor(x)',
    '\n\t"""Doc."""; {}return floor(x)',
    "\n    def inner():\n        {}return floor(x)\n    return inner()",
]
functions = st.tuples(st.sampled_from(HEADS), st.sampled_from(BODIES)).map("".join)
quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def result_of(snippet):
    names = {}
    exec(snippet.text, names)
    return names["f"](2.5), names["f"].__doc__


@quick
@given(functions)
def test_an_added_import_makes_the_function_work_and_keeps_its_comments(function):
    text = function.format("")
    mended = import_in_functions(Snippet.of(text), [Import("math", "floor")])
    assert result_of(mended) == (2, "Doc." if "Doc." in text else None)
    assert mended.text.count("#") == text.count("#")


@quick
@given(functions)
def test_a_wrong_import_is_corrected_in_place(function):
    def correct(entry):
        return replace(entry, module="math") if entry.name == "floor" else entry

    snippet = Snippet.of(function.format("from os import floor, sep; "))
    mended = correct_imports(snippet, correct)
    assert result_of(mended)[0] == 2 and "from os import sep" in mended.text


def test_only_methods_that_read_the_outer_name_get_the_import():
    text = "class C:\n    def a(self): return floor\n    def b(self, floor): return floor\n"
    mended = import_in_functions(Snippet.of(text), [Import("math", "floor")])
    assert mended.text.count("import") == 1


def test_several_imports_make_one_sorted_block():
    entries = [Import("shop.b", "y"), Import("shop.a", "z"), Import("shop.b", "X")]
    mended = import_in_functions(Snippet.of("def f():\n    return X, y, z"), entries)
    block = "    from shop.a import z\n    from shop.b import X, y\n\n"
    assert mended.text == f"def f():\n{block}    return X, y, z"
