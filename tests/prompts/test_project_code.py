"""What a prompt shows of the project beyond the targets' own module."""

import pytest

from pytest_execugraph.source.project import ProjectIndex, ProjectLayout
from pytest_execugraph.source.relations import reverse_relations

CROWD = {
    f"club/part{n}.py": "".join(f"def chore_{n}_{k}(a, b):\n    return a\n" for k in range(30))
    for n in range(20)
}
CLUB = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "club/__init__.py": "",
    "club/config.py": """
        import os
        from dataclasses import dataclass

        MAIL_RELAY = "relay-9921.internal"

        @dataclass
        class Settings:
            monthly_fee: int = 4711
            bank_login: str = os.environ.get("BANK", "made-up")

        settings = Settings()
    """,
    "club/errors.py": "class Resigned(Exception):\n    def __init__(self, *, when): pass\n",
    "club/people.py": """
        class Dated:
            joined_on: int = 0

        class Household:
            postcode: str

        class Member(Dated):
            household: "Household"
            ADMIN_PASSWORD = "made up"

            @property
            def is_junior(self) -> bool:
                return False

        class Payment:
            payer: Member
            paid_cents: int
    """,
    "club/discounts.py": "def family_discount(member):\n    return 31337\n",
    "club/dues.py": '''
        from club.people import Member

        API_TOKEN = "made-up-5530"

        def dues(member: Member, secret="made-up"):
            """The monthly fee, less the family discount. Raises Resigned."""
            raise NotImplementedError
    ''',
    "answers.py": "HIDDEN = (9, 86420)\n",
    "test_dues.py": """
        import pytest
        from answers import HIDDEN
        from club.dues import dues
        from club.people import Member

        def test_dues():
            assert dues(Member()) == 7

        @pytest.mark.holdout
        def test_more():
            assert HIDDEN
            assert dues(Member()) == 7
    """,
}
NEEDED = [
    "joined_on: int",
    "postcode: str",
    "is_junior: bool",
    "paid_cents: int",
    "def family_discount(member)",
    "def __init__(self, *, when)",
    "settings.monthly_fee: int",
]


@pytest.fixture
def prompt(execugraph):
    def prompt(files, *options):
        execugraph.write(files)
        execugraph.model.says(
            'def dues(member, secret="*******"):\n    return len(secret.strip("*"))'
        )
        result = execugraph.synthesize("--synth-fresh", *options)
        assert result.outcomes == ["passed"], result
        request = execugraph.model.requests[-1]
        return request.prompt + request.prefill

    return prompt


def test_related_code_comes_before_the_crowd(prompt, execugraph):
    text = prompt(CLUB | CROWD, "-o", "synth_prompt_tokens=500")
    assert [each for each in NEEDED if each not in text] == []
    assert execugraph.model.count_tokens(text) < 700


def test_no_value_of_a_setting_no_secret_no_body_and_no_holdout_data(prompt):
    text = prompt(CLUB)
    assert "API_TOKEN" in text and "MAIL_RELAY: str" in text and "bank_login: str" in text
    assert [each for each in ("made", "4711", "9921", "31337", "86420") if each in text] == []


def test_the_prompt_follows_the_window_and_the_setting(prompt):
    none = prompt(CLUB | CROWD, "-o", "synth_prompt_tokens=0")
    assert "Raises Resigned" in none and "joined_on" not in none
    usual, large = prompt({}), prompt({}, "-o", "synth_context_tokens=32768")
    assert 100 < usual.count("chore_") < large.count("chore_") == 600


def test_a_setting_is_spelled_as_the_project_reads_it(prompt):
    files = {
        "club/config.py": "class Config:\n    MONTHLY_FEE = 4711\n    SENDER = 'a'\n",
        "club/web.py": "current = None\n",
        "club/mail.py": "from club.web import current\ndef send(): current.config['SENDER']\n",
    }
    assert 'current.config["MONTHLY_FEE"]: int' in prompt(CLUB | files)


def test_a_short_prompt_has_the_body_of_the_nearest_method(execugraph):
    fields = "".join(f"    dues_{n}: int\n" for n in range(20))
    source = """
        from club.people import Member

        class Ledger:
            def dues(self, member: Member):
                raise NotImplementedError

            def count(self):
                return len(self.rows_by_year())
    """
    test = "from club.dues import Ledger\ndef test_it(): assert Ledger().dues(None) == 7\n"
    files = {"club/people.py": f"class Member:\n{fields}", "club/dues.py": source}
    execugraph.write(CLUB | files | {"test_dues.py": test})
    execugraph.synthesize("--synth-retries=0", "-o", "synth_prompt_tokens=250")
    assert "self.rows_by_year()" in execugraph.model.prompts()[0]


def test_a_large_class_has_all_its_names_in_a_short_prompt(prompt):
    methods = "".join(f"    def step_{n}(self, first, second=None): return 1\n" for n in range(40))
    files = {"club/people.py": f"class Member:\n{methods}"}
    text = prompt(CLUB | files, "-o", "synth_prompt_tokens=500")
    assert all(f"step_{n}" in text for n in range(40)) and text.count("def step_") < 20


def test_names_that_a_block_defines(prompt):
    block = "try:\n    from fast import total\nexcept ImportError:\n    LIMIT, total_of = 3, sum\n"
    files = {"club/compat.py": block + "LOW, HIGH = 1, 2\ndef cap(): return LIMIT + LOW\n"}
    text = prompt(CLUB | files)
    assert "LIMIT, total_of = ..." in text and "LOW, HIGH" in text


def test_an_unreadable_neighbour_is_passed_over(prompt):
    files = {
        "club/broken.py": "def (:",
        "club/latin.py": b"x = '\xe9'\n",
        "club/0001_a.py": "a = 1",
    }
    assert "family_discount" in prompt(CLUB | files)


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (
            "models.ForeignKey(Order, related_name='rows')",
            ("Order", "rows", "RelatedManager[Line]"),
        ),
        ("ForeignKey('shop.Order')", ("Order", "line_set", "RelatedManager[Line]")),
        ("ManyToManyField(to='self')", ("Line", "line_set", "RelatedManager[Line]")),
        ("OneToOneField(Order)", ("Order", "line", "Line")),
        (
            "db.relationship(Order, backref=backref('rows'))",
            ("Order", "rows", "relationship(Line)"),
        ),
        ("ForeignKey(Order, related_name='+')", None),
        ("Column(ForeignKey('order.id'))", None),
    ],
)
def test_reverse_relations(tmp_path, field, expected):
    path = tmp_path / "models.py"
    path.write_text(f"class Line:\n    order = {field}\n")
    [line] = ProjectIndex(ProjectLayout(root=tmp_path)).file(path).top
    found = [(each.model, each.name, each.type) for each in reverse_relations(line)]
    assert found == ([expected] if expected else [])
