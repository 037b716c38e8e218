"""What stays of the user's comments and layout."""

import pytest
from fix_fixtures import MENDED, POSTAGE, RATES, clean, editable, fix_for, fixed


def test_one_line_changes_and_the_comments_stay():
    candidate = fix_for([editable(RATES, "postage")], POSTAGE).candidate
    [edit] = candidate.edits
    assert (edit.content.decode(), edit.lines) == (MENDED, {11})
    assert candidate.code == MENDED[MENDED.index("def postage") : MENDED.index("\n\ndef insured")]


def test_chatter_and_a_new_docstring_are_not_taken():
    reply = '''
        # The corrected function:
        def postage(cents):
            """Return the postage."""
            # The flat rate
            flat = (490)  # unchanged
            if cents >= FREE_FROM:  # fixed here
                return 0  # free
            return flat
    '''
    assert fixed(RATES, reply) == MENDED


def test_lines_that_move_into_a_block_keep_their_comments():
    source = """
        def move(a, b):
            # Take first.
            a.take(
                1,  # one
            )

            b.put('''x
          y''')  # then give
            return a
    """
    reply = "def move(a, b):\n  with a.lock:\n    a.take(1)\n    b.put('x\\n  y')\n  return a"
    assert fixed(source, reply) == clean("""
        def move(a, b):
            with a.lock:
                # Take first.
                a.take(
                    1,  # one
                )

                b.put('''x
          y''')  # then give
            return a
    """)


def test_lines_that_swap_places_take_their_comments_along():
    source = "def f(a):\n    # Save.\n    a.save()  # slow\n    # Set.\n    a.x = 1\n    return a\n"
    assert fixed(source, "def f(a):\n    a.x = 1\n    a.save()\n    return a") == (
        "def f(a):\n    # Set.\n    a.x = 1\n    # Save.\n    a.save()  # slow\n    return a\n"
    )


def test_a_new_statement_goes_below_the_docstring_with_its_comment():
    guard = "    # No refunds.\n    if cents < 0:\n        raise ValueError(cents)\n"
    reply = POSTAGE.replace("    flat =", f"{guard}    # Added a flat rate\n    flat =")
    assert fixed(RATES, reply) == MENDED.replace("    flat =", f"{guard}    flat =")


def test_a_removed_statement_takes_only_its_own_comments():
    reply = "def postage(cents):\n    flat = 490\n    return flat"
    start, end = RATES.index("    # Large"), RATES.index("    return flat")
    assert fixed(RATES, reply) == RATES[:start] + RATES[end:]


def test_one_liners_and_odd_indentation_stay():
    source = (
        "def f(a):\n  if a: return 1\n  b = 1; c = 2\n  for d in a:\n        b += d\n  return b\n"
    )
    reply = """
        def f(a):
            if a:
                return 1
            b = 1
            c = 2
            for d in a:
                b += d
                c += d
            return b
    """
    assert fixed(source, reply) == source.replace("b += d\n", "b += d\n        c += d\n")


def test_a_one_liner_that_is_unfolded_keeps_its_comment():
    source, reply = (
        "def f(a):\n    if a > 1: return a  # why\n",
        "def f(a):\n if a > 2:\n  return a",
    )
    assert fixed(source, reply) == "def f(a):\n    if a > 2:  # why\n        return a\n"


TABLE = """\
RATES = {
    # At home
    "de": (490),  # agreed
    "at": 590,  # estimated
    "ch": 990,  # with customs
}
"""


@pytest.mark.parametrize(
    ("value", "old", "new"),
    [
        ("{'de': 490, 'at': 690, 'ch': 990}", "590", "690"),
        ("{'de': 490, 'at': 590, 'ch': 1}", "990", "1"),
        ("{'de': 490, 'ch': 990}", '    "at": 590,  # estimated\n', ""),
        ("{'de': 490, 'at': 590}", '    "ch": 990,  # with customs\n', ""),
        ("{'de': 490, 'at': 590, 'ch': 990, 'fr': 1}", "}", "    'fr': 1,\n}"),
        ("{'de': 490, 'fr': 1, 'at': 590, 'ch': 990}", '    "at"', "    'fr': 1,\n    \"at\""),
        ("{\n  # ... existing rates\n  'fr': 1\n}", "}", "    'fr': 1,\n}"),
    ],
)
def test_a_changed_statement_keeps_the_rows_that_stay(value, old, new):
    assert fixed(TABLE, f"RATES = {value}") == TABLE.replace(old, new)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: f"# coding: latin-1\n# é\n{text}".encode("latin-1"),
    ],
)
def test_a_file_stays_as_it_was_saved(save):
    reply = f"{POSTAGE}\ndef tax(cents):\n    return math.ceil(cents / 5)"
    wanted = MENDED.replace("\nFREE", "\nimport math\n\nFREE")
    wanted += "\n\ndef tax(cents):\n    return math.ceil(cents / 5)\n"
    assert fix_for([editable(save(RATES))], reply).candidate.edits[0].content == save(wanted)
