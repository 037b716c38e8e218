from dataclasses import replace
from types import SimpleNamespace

import pytest

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import RecordedCall, Selection
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.session.distributed import messages

USE = Target("stock", "use", "stub", 1)


def observe(project, tests, files=None):
    """Return each test's result, by its name, with `stock.use(value)` as the stub."""
    project.write({"stock.py": "def use(value): ...\n", "test_stock.py": tests, **(files or {})})
    selection = Selection(tests=("test_stock.py",), holdouts="with")
    results = project.evaluator.observe([project.module("stock.py", USE)], selection)
    return {test.rpartition("::test_")[2]: result for test, result in results.items()}


def described(results):
    return {name: each.calls[0].arguments[0][1] for name, each in results.items() if each.calls}


def test_shows_the_class_the_values_and_the_members(project):
    people = """
        import enum

        class Role(enum.Enum):
            CLERK = 1

        class Person:
            def __init__(self, name, boss=None):
                self.name, self.role, self.boss = name, Role.CLERK, boss
            def greet(self, other, *, loud=False): pass
            @property
            def initials(self): pass

        class Point:
            __slots__ = ("x", "y")
    """
    tests = """
        import collections, datetime, decimal
        from people import Person, Point
        from stock import use

        def test_object(): use(Person("Ada", Person("Bo")))
        def test_list(): use([Person("Ada"), Person("Bo"), Person("Cy")])
        def test_plain(): use({"on": datetime.date(2020, 1, 2), "sum": decimal.Decimal("1.5")})
        def test_record(): use(collections.namedtuple("Row", "sku count")("MUG", 2))
        def test_function(): use(lambda a, b=2: 0)

        def test_slots():
            point = Point()
            point.x = 3
            use(point)
    """
    members = "\n    Person also has .greet(other, *, loud=False), .initials"
    assert described(observe(project, tests, {"people.py": people})) == {
        "object": "Person(name='Ada', role=Role.CLERK, "
        f"boss=Person(name='Bo', role=Role.CLERK, boss=None)){members}",
        "list": f"[Person(name='Ada', role=Role.CLERK, boss=None), <3 items>]{members}",
        "plain": "{'on': date(2020, 1, 2), 'sum': Decimal('1.5')}",
        "record": "Row(sku='MUG', count=2)",
        "function": "function <lambda>(a, b=...)",
        "slots": "Point(x=3)\n    Point also has .y",
    }


def test_runs_no_code_of_the_arguments_and_stays_short(project):
    tests = """
        import datetime, threading, unittest.mock
        import pytest
        from stock import use

        touched = []

        def trap(name):
            def method(*arguments):
                touched.append(name)
                raise RuntimeError(name)
            return method

        HOOKS = "getattribute getattr repr str iter len eq bool dir getitem".split()
        TRAPS = {f"__{name}__": trap(name) for name in HOOKS}
        PROPERTIES = {name: property(trap(name)) for name in ("__class__", "__dict__", "size")}

        class Meta(type):
            __eq__, __repr__, __hash__ = trap("class eq"), trap("class repr"), type.__hash__

        def trapped(base, *arguments):
            return Meta("Trapped", (base,), {**TRAPS, **PROPERTIES})(*arguments)

        def cycle():
            items = [{}]
            items[0]["all"] = items
            return items

        MAKERS = {
            "object": lambda: trapped(object),
            "list": lambda: trapped(list, [1]),
            "dict": lambda: trapped(dict, {"a": 1}),
            "str": lambda: trapped(str, "a"),
            "zone": lambda: datetime.datetime(2020, 1, 2, tzinfo=trapped(datetime.tzinfo)),
            "cycle": cycle,
            "huge": lambda: [10**9999, "x" * 10**6, [list(range(1000))] * 1000, *range(10**5)],
            "mock": unittest.mock.MagicMock,
        }

        @pytest.mark.parametrize("kind", MAKERS)
        def test_(kind):
            value = MAKERS[kind]()
            thread = threading.Thread(target=use, args=[value])
            thread.start()
            thread.join()
            assert not touched
            assert kind != "mock" or not value.mock_calls

        def test_iterator():
            numbers = iter([1, 2])
            use(numbers)
            assert list(numbers) == [1, 2]
    """
    results = observe(project, tests)
    assert {name: each.message for name, each in results.items() if each.status != "passed"} == {}
    texts = described(results)
    assert texts.keys() == results.keys()
    assert (texts["[list]"], texts["[dict]"]) == ("Trapped([1])", "Trapped({'a': 1})")
    assert texts["[cycle]"] == "[{'all': <list>}]"
    assert "<100003 items>" in texts["[huge]"]
    assert max(map(len, texts.values())) < 400


def test_shows_no_secret(project, reopen, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "hush\\from-the-shell")
    reopen(environment=("SHOP_TOKEN",))
    settings = """
        SECRET_KEY = "hush-in-settings"

        class AppSettings:
            def __init__(self):
                self.region, self.limit = "hush", 50
    """
    tests = """
        import os, types
        import settings
        from stock import use

        def test_name(): use(types.SimpleNamespace(author="Ada", password="hush"))
        def test_key(): use({"api_key": ["hush"], "user": "Ada"})
        def test_pair(): use([("Authorization", "hush")])
        def test_url(): use(["postgres://ada:hush@db/shop", "/hook?token=hush", "/hook?page=2"])
        def test_settings(): use(settings.AppSettings())
        def test_mapping(): use({"config": {"host": "hush"}, "tokens": {"hush": 1}})
        def test_setting(): use(settings.SECRET_KEY)
        def test_variable(): use(os.environ["SHOP_TOKEN"])
    """
    assert described(observe(project, tests, {"settings.py": settings})) == {
        "name": "SimpleNamespace(author='Ada', password=<str>)",
        "key": "{'api_key': [<str>], 'user': 'Ada'}",
        "pair": "[('Authorization', <str>)]",
        "url": "[<str>, <str>, '/hook?page=2']",
        "settings": "AppSettings(region=<str>, limit=<int>)",
        "mapping": "{'config': {'host': <str>}, 'tokens': {<str>: <int>}}",
        "setting": "<str>",
        "variable": "'<SHOP_TOKEN>'",
    }


def test_a_holdout_is_not_recorded_nor_what_it_leaves_behind(project):
    tests = """
        import pytest
        from stock import use

        seen = ["open"]

        def test_before(): use(seen)

        @pytest.mark.holdout
        def test_holdout():
            seen.append("held out")
            use(seen)

        def test_after(): use(list(seen))
    """
    assert described(observe(project, tests)) == {"before": "['open']", "after": "[<str>, <str>]"}


@pytest.mark.parametrize("shared", ["store.ROWS", "rows"])
def test_after_a_holdout_in_another_file_only_shared_objects_are_withheld(project, shared):
    files = {
        "store.py": "ROWS = []",
        "stock.py": "def use(value): ...",
        "conftest.py": "import pytest\n@pytest.fixture(scope='session')\ndef rows(): return []",
        "test_a.py": "import pytest, store\n@pytest.mark.holdout\n"
        f"def test_a(rows): {shared}.append('held out')",
        "test_b.py": f"import stock, store\ndef test_b(rows): stock.use(('own', {shared}))",
    }
    project.write(files)
    selection = Selection(tests=("test_a.py", "test_b.py"), holdouts="with")
    results = project.evaluator.observe([project.module("stock.py", USE)], selection)
    assert described(results) == {"test_b.py::test_b": "('own', [<str>])"}


def test_shows_the_relations_of_django_models_without_a_query(project):
    pytest.importorskip("django")
    models = """
        import django
        from django.conf import settings
        from django.db import models

        # With no database, any query raises.
        settings.configure(INSTALLED_APPS=["shop"])
        django.setup()

        class Order(models.Model):
            state = models.CharField(max_length=16, default="pending")

        class Line(models.Model):
            order = models.ForeignKey(Order, models.CASCADE, related_name="positions")
            qty = models.IntegerField()
    """
    tests = """
        from shop.tables import Line, Order
        from stock import use

        def test_order(): use(Order(id=7))
        def test_line(): use(Line(order_id=7, qty=2))
    """
    results = observe(project, tests, {"shop/__init__.py": "", "shop/tables.py": models})
    assert described(results) == {
        "order": "Order(state='pending', id=7)\n"
        "    Order also has .positions: related manager of Line(qty, id, order)",
        "line": "Line(order_id=7, qty=2, id=None)\n"
        "    Line also has .order: Order(state, id, positions)",
    }


def test_shows_the_relations_of_sqlalchemy_models_and_loads_nothing(project):
    pytest.importorskip("sqlalchemy")
    tests = """
        import sqlalchemy as sa
        from sqlalchemy import orm
        from stock import use

        class Base(orm.DeclarativeBase): pass

        class Team(Base):
            __tablename__ = "team"
            id = sa.Column(sa.Integer, primary_key=True)

        class Player(Base):
            __tablename__ = "player"
            id = sa.Column(sa.Integer, primary_key=True)
            team_id = sa.Column(sa.ForeignKey("team.id"))
            team = orm.relationship(Team, backref="players")

        def test_expired():
            Base.metadata.create_all(engine := sa.create_engine("sqlite://"))
            with orm.Session(engine) as session:
                session.add(team := Team())
                session.commit()
                use(team)
                assert sa.inspect(team).unloaded == {"id", "players"}
    """
    results = observe(project, tests)
    assert results["expired"].status == "passed"
    assert described(results) == {
        "expired": "Team()\n    Team also has .players: list of Player(id, team), .id"
    }


def test_the_calls_reach_a_worker(project):
    results = observe(project, "import stock\ndef test_one(): stock.use({'a': 1})")
    baseline = {"one": replace(results["one"], reports=())}
    briefing = messages.Briefing(
        root=project.root,
        settings=Settings(),
        why_no_model="",
        tests=[],
        baseline=baseline,
        digests={},
    )
    sent = []
    messages.send(SimpleNamespace(send=sent.append), briefing)
    calls = messages.decode(sent[0]).baseline["one"].calls
    assert calls == (RecordedCall(USE, "use", (("value", "{'a': 1}"),)),)
