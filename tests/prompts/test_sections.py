import re

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph.prompts import context
from pytest_execugraph.prompts.excerpt import Excerpt, Position, Priority, Section
from pytest_execugraph.prompts.sections import SECTIONS


@pytest.fixture
def prompt_with(execugraph, monkeypatch):
    def prompt_with(section):
        monkeypatch.setattr(context, "SECTIONS", [*SECTIONS, section])
        execugraph.write(AREA)
        execugraph.model.says(RIGHT_AREA)
        assert execugraph.synthesize().exit == 0
        return execugraph.model.prompts()[0]

    return prompt_with


@pytest.mark.parametrize(
    ("position", "titles"),
    [
        (Position.BEFORE_TASK, ["Schema", "Module `shapes`", "Tests"]),
        (Position.AFTER_TASK, ["Module `shapes`", "Tests", "Schema"]),
    ],
)
def test_a_section_in_the_list_is_shown_where_and_as_it_says(prompt_with, position, titles):
    def schema(facts):
        section = Section("Schema", position, language="sql")
        yield Excerpt(section, Priority.USEFUL, f"CREATE TABLE {facts.problem.id};", ("db", 0))

    prompt = prompt_with(schema)
    assert "Schema:\n```sql\nCREATE TABLE shapes;\n```" in prompt
    assert re.findall(r"^(.+):\n```\w", prompt, re.MULTILINE) == titles


def test_an_excerpt_that_is_too_long_makes_way_for_a_shorter_one(prompt_with):
    def notes(facts):
        yield Excerpt(Section("Notes"), Priority.USEFUL, "long " * 5000, ("notes", 1))
        yield Excerpt(Section("Notes"), Priority.USEFUL, "short", ("notes", 2), relevance=0.001)

    assert "Notes:\n```python\nshort\n```" in prompt_with(notes)
