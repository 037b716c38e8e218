"""Which of a reply's statements are taken, and where they go."""

from dataclasses import replace

import pytest
from fix_fixtures import CHECKOUT, MENDED, POSTAGE, RATES, clean, editable, fix_for, fixed, texts

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.editing import propose

SHOP = [editable(CHECKOUT, name="shop.checkout"), editable(RATES, "postage")]
CART = """\
from dataclasses import dataclass


@dataclass
class Cart(Base):
    limit: int = 10  # items
    tags = ["a"]

    @property
    def size(self) -> int:
        return len(self.items)

    @size.setter
    def size(self, value):
        del self.items[value:]

    @audited("cart")
    def add(self, item: str, count: int = 1) -> None:
        self.check(item)
        for _ in range(count):
            self.items.append(item)  # in order
        self.save()
"""
ROUTES = """\
router = Router(prefix="/a")


@router.get("/{number}")
def read(number):
    return number


app.include(router)
"""


def refusal(files, reply):
    with pytest.raises(UnusableReplyError) as error:
        propose(files, clean(reply))
    return str(error.value)


def test_a_change_spans_modules_and_a_helper_goes_with_its_user():
    reply = """
        def due(prices, express=False):
            goods = sum(prices)
            return goods + postage(goods) * factor(express)

        def factor(express):
            return 2 if express else 1

        FREE_FROM = 4999
    """
    checkout = CHECKOUT.replace("due(prices", "due(prices, express=False").replace(
        "postage(goods)", "postage(goods) * factor(express)"
    )
    assert texts(fix_for(SHOP, reply)) == {
        "shop.checkout": checkout + "\n\ndef factor(express):\n    return 2 if express else 1\n",
        "shop.rates": RATES.replace("5000", "4999"),
    }


def test_a_label_places_a_new_function_and_its_user_imports_it():
    reply = """
        # shop/rates.py
        def tax(cents):
            return cents // 5

        # module: shop.checkout
        def due(prices):
            goods = sum(prices)
            return goods + postage(goods) + tax(goods)
    """
    result = texts(fix_for(SHOP, reply))
    assert result["shop.rates"] == RATES + "\n\ndef tax(cents):\n    return cents // 5\n"
    assert "from shop.rates import postage, tax\n" in result["shop.checkout"]


def test_of_namesakes_the_target_changes():
    files = [editable(RATES, name="shop.old"), editable(RATES, "postage")]
    assert texts(fix_for(files, POSTAGE)) == {"shop.rates": MENDED}


@pytest.mark.parametrize(
    "rest",
    [
        "print(postage(1))",
        "postage(5000)",
        "result = postage(1)",
        "prices = [1]\nprint(prices)",
        "for n in (1, 2):\n    postage(n)",
        "assert postage(5000) == 0",
        "if __name__ == '__main__':\n    postage(1)",
        "import pytest\n\n@pytest.fixture\ndef cart():\n    return 1\n\ndef test(cart):\n    cart",
        "# test_rates.py\nLIMIT = 1\n\ndef helper():\n    return 1",
        "# module: shop.other\ndef helper():\n    return 1",
        "def insured(cents): ...",
        "def insured(cents):\n    # unchanged",
        "def insured(cents):\n    pass",
        "def insured(cents):\n    return (cents >=",
        RATES,
    ],
)
def test_what_is_no_part_of_the_fix_is_left_out(rest):
    assert texts(fix_for(SHOP, f"{POSTAGE}\n{rest}")) == {"shop.rates": MENDED}


@pytest.mark.parametrize(
    ("prefill", "reply"),
    [
        ("```python\n", f"{POSTAGE}```\nThat was all."),
        ("```python\ndef postage(cents):\n", POSTAGE.partition("\n")[2] + "```"),
        ("```python\ndef postage(cents):\n", f"Here:\n```python\n{POSTAGE}```"),
        ("", f"```python\n{MENDED}```"),
        ("", f"# module: solution\n{POSTAGE}"),
        ("", POSTAGE.replace("postage", "postage_fixed")),
        ("", "Use this:\n```python\nif cents >= FREE_FROM:\n    return 0\n```"),
        ("", "```python\n    if cents >= FREE_FROM:\n```"),
        ("", "def postage(cents):\n    ...\n    if cents >= FREE_FROM:\n        # rest unchanged"),
    ],
)
def test_the_forms_of_a_reply(prefill, reply):
    assert texts(fix_for(SHOP, reply, prefill=prefill)) == {"shop.rates": MENDED}


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        (
            "if not cents:\n        return 0\n    ...",
            "    flat =",
            "    if not cents:\n        return 0\n    flat =",
        ),
        ("# ... existing code ...\n    return flat + 1", "return flat", "return flat + 1"),
        ("flat = 590\n    # the rest stays the same", "490", "590"),
    ],
)
def test_code_that_a_reply_elides_stays(body, old, new):
    assert fixed(RATES, f"def postage(cents):\n    {body}") == RATES.replace(old, new)


def test_a_function_that_is_only_named_like_a_test_may_change():
    source = "def test_connection(db):\n    return db.ping()\n"
    assert fixed(source, source.replace("ping", "probe")) == source.replace("ping", "probe")


def test_an_inner_function_may_come_alone():
    source = "def adder(a):\n    def add(b):\n        # why\n        return a - b\n    return add\n"
    assert fixed(source, "def add(b):\n    return a + b") == source.replace("a - b", "a + b")


def test_a_repair_builds_on_the_earlier_attempt():
    first = fix_for(SHOP, POSTAGE)
    second = fix_for(SHOP, "def insured(cents):\n    return cents > 1", base=first)
    assert texts(second) == {"shop.rates": MENDED.replace(">= 20000", "> 1")}


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        (POSTAGE.replace(">=", ">"), "changes nothing: `postage` is just as it was"),
        ("The code looks right to me.", "has no code"),
        ("def test_postage():\n    assert postage(1) == 490", "has no code"),
        ("import pytest\n@pytest.fixture\ndef cents():\n    return 1", "fixtures may not change"),
        (POSTAGE.replace("490", "490 +"), "flat = 490 +"),
        ("def postage(cents):\n    ...\n    print(1)\n    ...", "not clear where"),
    ],
)
def test_a_reply_of_no_use_gets_feedback(reply, feedback):
    assert feedback in refusal(SHOP, reply)


@pytest.mark.parametrize(
    ("old", "new"),
    [("size: int", "note: str = ''"), ("size = db.Number()", "note = db.Text()")],
)
def test_a_field_without_its_class_joins_the_fields_of_the_suspect(old, new):
    source = f"import db\n\n\nclass Item:\n    {old}\n"
    assert fixed(source, new, "Item") == f"{source}    {new}\n"
    assert f"\n{new}\n" in fixed(source, f"{new}\ndef read():\n    return note", "Item")


def test_of_two_namesakes_a_version_is_of_the_one_whose_module_defines_what_it_reads():
    root = editable("routes = [include('shop')]\n", name="site")
    root = replace(root, targets=(Target("site", "routes", "suspect", 1),))
    shop = editable("router = Router()\nroutes = router.urls\n", name="shop")
    proposal = fix_for([root, shop], "routes = router.urls + ['stock']")
    assert texts(proposal) == {"shop": "router = Router()\nroutes = router.urls + ['stock']\n"}


def test_a_module_that_is_not_editable_changes_only_in_its_targets():
    stubs = replace(
        editable("def a(): ...\ndef b():\n    return 1\n", "a", "stubs"), editable=False
    )
    proposal = fix_for([*SHOP, stubs], "def a():\n    return 2\ndef b():\n    return 3")
    assert texts(proposal) == {"stubs": "def a():\n    return 2\ndef b():\n    return 1\n"}
    assert "`b`" in proposal.notes[0]


def test_stubs_and_missing_names_are_filled_beside_a_bug():
    stubs = (
        'RATE = None  # percent\n\n\ndef tax(a):\n    """Doc."""\n    raise NotImplementedError\n'
    )
    files = [*SHOP, editable(stubs, "tax Bill", "shop.tax")]
    reply = f"{POSTAGE}\nRATE = 5\ndef tax(a):\n    return a * RATE\nclass Bill:\n    total = 0"
    proposal = fix_for(files, reply)
    wanted = stubs.replace("None", "5").replace("raise NotImplementedError", "return a * RATE")
    assert texts(proposal)["shop.tax"] == wanted + "\n\nclass Bill:\n    total = 0\n"
    assert {target.name for target in proposal.written} == {"postage", "tax", "Bill"}
    assert texts(proposal.without(files[-1].targets)) == {
        "shop.rates": MENDED,
        "shop.tax": stubs.replace("None", "5"),
    }


@pytest.mark.parametrize(
    ("reply", "old", "new"),
    [
        ("class Cart:\n    limit = 20\n    # rest unchanged", "= 10", "= 20"),
        (
            "class Cart(Base):\n    ...\n    note: str = ''",
            '["a"]\n',
            "[\"a\"]\n    note: str = ''\n",
        ),
        ("class Cart:\n    owner: str", "    limit", "    owner: str\n    limit"),
        ("class Cart(Base, Mixin):\n    ...", "(Base)", "(Base, Mixin)"),
        ("def size(self):\n    return len(self.items) + 1", "items)\n", "items) + 1\n"),
        ("def size(self, value):\n    del self.items[:value]", "[value:]", "[:value]"),
        ("def add(self, item, count=2):\n    ...", "int = 1)", "int = 2)"),
        ("@audited('all')\ndef add(self, item, count=1):\n    ...", '"cart"', '"all"'),
        (
            "@locked\ndef add(self, item, count=1):\n    ...",
            "    def add",
            "    @locked\n    def add",
        ),
        ("self.items.append(item.strip())", "append(item)", "append(item.strip())"),
        (
            "def copy(self) -> Cart:\n    return self",
            "save()\n",
            'save()\n\n    def copy(self) -> "Cart":\n        return self\n',
        ),
    ],
)
def test_a_part_of_a_class_deletes_nothing(reply, old, new):
    assert fixed(CART, reply) == CART.replace(old, new)


def test_a_decorator_goes_only_if_that_seems_to_be_meant():
    source = "@remembered\ndef rate(day):\n    return 1\n"
    assert fixed(source, "def rate(day):\n    return 1") == source.removeprefix("@remembered\n")
    proposal = fix_for([editable(source)], "def rate(day):\n    return 2")
    assert texts(proposal)["shop.rates"].startswith("@remembered")
    assert texts(proposal.with_extras(set(proposal.extras)))["shop.rates"].startswith("def")


def test_a_secret_is_neither_shown_nor_overwritten():
    source = 'DATABASE = {"password": "made-up-1", "port": 1}\n'
    proposal = fix_for([editable(source)], 'DATABASE = {"password": "*********", "port": 2}')
    assert texts(proposal)["shop.rates"] == source.replace(": 1}", ": 2}")
    assert "made-up" not in proposal.candidate.code


@pytest.mark.parametrize(
    ("route", "ahead_of"), [('delete("/{number}")', "app.include"), ('get("/me")', "@router.get")]
)
def test_a_new_route_goes_to_its_router(route, ahead_of):
    new = f"@router.{route}\ndef other(number=0):\n    return None\n"
    files = [*SHOP, editable(ROUTES, name="shop.views")]
    wanted = ROUTES.replace(ahead_of, f"{new}\n\n{ahead_of}")
    assert texts(fix_for(files, new)) == {"shop.views": wanted}


@pytest.mark.parametrize("above", ["", "router = Router()\n", "# module: shop.routes\n"])
def test_a_new_route_may_have_the_name_of_its_service(above):
    new = "@router.post('/')\ndef postage(cents):\n    return rates.postage(cents)\n"
    files = [*SHOP, editable(ROUTES, name="shop.views")]
    wanted = ROUTES.replace("app.include", f"{new}\n\napp.include")
    assert texts(fix_for(files, above + new)) == {"shop.views": wanted}


def test_a_new_route_of_a_factory_goes_inside_it():
    source = "def create():\n    app = App()\n\n    @app.get('/')\n    def a():\n        return 1\n"
    new = "\n    @app.get('/b')\n    def b():\n        return 2\n"
    assert fixed(f"{source}\n    return app\n", new) == f"{source}{new}\n    return app\n"


URLS = """\
from shop import views

router = Router()
router.register("orders", views.Orders)
urlpatterns = [
    path("a/", views.a),  # first
] + router.urls
"""


@pytest.mark.parametrize(
    ("reply", "old", "new"),
    [
        ('router.register("orders", views.All)', "views.Orders", "views.All"),
        (
            'router.register("items", views.All)',
            "urlp",
            'router.register("items", views.All)\nurlp',
        ),
        ("urlpatterns += [path('b/', b)]", ".urls\n", ".urls\nurlpatterns += [path('b/', b)]\n"),
        (
            'urlpatterns = [path("a/", views.a), path("b/", views.b)] + router.urls',
            "] +",
            '    path("b/", views.b),\n] +',
        ),
    ],
)
def test_registrations_change_and_are_added(reply, old, new):
    assert fixed(URLS, reply) == URLS.replace(old, new)


def test_a_new_definition_goes_ahead_of_its_use_at_import():
    reply = "def limit():\n    return BASE * 2\n\nBASE = 10\nFREE_FROM = limit()"
    names = {}
    exec(fixed(RATES, reply), names)
    assert names["FREE_FROM"] == 20


@pytest.mark.parametrize(
    ("source", "reply", "wanted"),
    [
        ("def f():\n    return math.pi\n", "import math, os", "import math\n\n\ndef f():"),
        (
            "from math import floor as r\n",
            "from math import ceil as r",
            "from math import ceil as r",
        ),
        (
            "import os\n\nA = 1\n",
            "A = Counter()",
            "import os\nfrom collections import Counter\n\nA",
        ),
    ],
)
def test_imports_are_added_and_changed(source, reply, wanted):
    assert fixed(source, reply).startswith(wanted)
