from samples import AREA, RIGHT_AREA

TITLE = "What the arguments really held"
LETTERS = {
    "people.py": """
        class Person:
            def __init__(self, text):
                self.text = text.title()

        class Firm:
            def __init__(self, text):
                self.brand = text.upper()
    """,
    "letters.py": "def greeting(who, word):\n    raise NotImplementedError\n",
    "test_letters.py": """
        import pytest
        from letters import greeting
        from people import Firm, Person

        def test_ada(): assert greeting(Person("ada"), "Dear")
        def test_bo(): assert greeting(Person("bo"), "Dear")
        def test_firm(): assert greeting(Firm("acme"), "Dear")

        @pytest.mark.holdout
        def test_other(): assert greeting(Person("zebedee"), "Dear")
    """,
}
REPLY = "```python\ndef greeting(who, word):\n    return word\n```"


def first_prompt(execugraph, files, reply, *arguments):
    execugraph.write(files)
    execugraph.model.says(reply)
    assert execugraph.synthesize(*arguments).exit == 0
    return execugraph.model.prompts()[0]


def test_search_shows_one_call_and_another_of_a_different_shape(execugraph):
    prompt = first_prompt(execugraph, LETTERS, REPLY, "--synth-workflow=search")
    assert prompt.partition(TITLE)[2].split("```")[1].strip() == (
        "greeting, when test_ada ran it:\n"
        "  who = Person(text='Ada')\n"
        "  word = 'Dear'\n\n"
        "greeting, when test_firm ran it:\n"
        "  who = Firm(brand='ACME')"
    )
    assert "zebedee" not in prompt.lower()


def test_other_workflows_do_not(execugraph):
    assert TITLE not in first_prompt(execugraph, LETTERS, REPLY, "--synth-workflow=retry")


def test_hidden_tests_show_no_arguments(execugraph):
    marker = "\n        pytestmark = pytest.mark.synthesize(show_tests=False)\n"
    files = LETTERS | {"test_letters.py": LETTERS["test_letters.py"] + marker}
    assert TITLE not in first_prompt(execugraph, files, REPLY, "--synth-workflow=search")


def test_literals_that_the_test_spells_out_are_not_repeated(execugraph):
    assert TITLE not in first_prompt(execugraph, AREA, RIGHT_AREA, "--synth-workflow=search")
