import random
import shlex

import pytest

from pytest_execugraph.base.commands import Command
from pytest_execugraph.base.errors import UsageError

FILES = ["my app/a.py", "b.py"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ruff check --select E1,E2 {files}", ["ruff", "check", "--select", "E1,E2", *FILES]),
        ('"/my tools/lint" "{files}"', ["/my tools/lint", *FILES]),
        ('"mypy {files}"', ["mypy", *FILES]),
        ("grep a#b '# c' {files}  # it's a comment", ["grep", "a#b", "# c", *FILES]),
        ("sh -c 'lint {files} | sort'", ["sh", "-c", "lint 'my app/a.py' b.py | sort"]),
        ("lint $HOME *.py {other}", ["lint", "$HOME", "*.py", "{other}"]),
    ],
)
def test_a_line_is_split_as_by_a_shell_and_nothing_is_expanded(line, words):
    assert Command.parse("synth_checks", line).for_files(FILES) == words


@pytest.mark.parametrize("line", ["lint 'a {files}", "lint \\", "# nothing", "{files}", "'' x"])
def test_a_line_without_a_command_is_refused(line):
    with pytest.raises(UsageError, match="synth_checks"):
        Command.parse("synth_checks", line)


def test_quoted_words_come_back_as_they_were():
    dice = random.Random(0)
    for _ in range(200):
        words = ["".join(dice.choices("ab #'\"\\$é", k=dice.randint(1, 5))) for _ in range(4)]
        assert list(Command.parse("synth_checks", shlex.join(words)).words) == words
