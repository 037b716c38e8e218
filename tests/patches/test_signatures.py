"""The stub's parameters stay, and the reply's function still does what it meant."""

import asyncio
import sys

import pytest

SUBTRACT = "def f(a, b):\n    ...\n"
FIB = "def fib(n):\n    ...\n"


@pytest.mark.parametrize(
    "reply",
    [
        "def f(b, a):\n    return a - b",
        "def f(x, y):\n    return int(f'{x}') - (lambda x: x)(y)",
        "def f(x, y):\n    return int(f'''\n{x}''') - sum(x for x in [y])",
        "def f(x, y):\n    a = y\n    return x - a",
        "def f(x, y):\n    return (lambda a: x - a)(y)",
        "def f(x, y):\n    def g():\n        nonlocal x\n        x -= y\n    g()\n    return x",
        "def f(x, y):\n    return x if y == 0 else f(x=x - 1, y=y - 1)",
        "def f(b, a):\n    return a if b == 0 else f(b - 1, a - 1)",
        "def f(a, b, sign=-1, unused=0):\n    return a + sign * b",
        "def f(*numbers):\n    return numbers[0] - numbers[1]",
        "f = lambda x, y: x - y",
        "import operator\nf = operator.sub",
        "class S:\n    def f(self, a, b):\n        return self.n * a - b\n    n = 1",
    ],
)
def test_parameters(run, reply):
    assert run(SUBTRACT, "f", reply, "f(a=7, b=2)") == 5


@pytest.mark.parametrize(
    "reply",
    [
        "@lru_cache(None)\ndef fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)",
        "def fib(n, a=0, b=1):\n    return fib(n - 1, b, a + b) if n else a",
        """
        def fib(n, memo={0: 0, 1: 1}):
            if n not in memo:
                memo[n] = fib(n - 1) + fib(n - 2)
            return memo[n]
        """,
        """
        def remember(f):
            return functools.cache(f)
        @remember
        def fib(n):
            return n if n < 2 else fib(n - 1) + fib(n - 2)
        """,
        "def fibonacci(k, a=0, b=1):\n    return fibonacci(k - 1, b, a + b) if k else a",
    ],
)
def test_recursion_keeps_its_cache_and_its_extra_parameters(run, reply):
    assert run(FIB, "fib", reply, "fib(n=80)") == 23416728348467685


@pytest.mark.parametrize(
    ("header", "reply"),
    [
        (
            "def f(self, n)",
            "def f(self, n, sum=0):\n    return self.f(n - 1, sum + n) if n else sum",
        ),
        ("def f(self, n)", "def f(k):\n    return k * 2"),
        ("@staticmethod\n    def f(n)", "def f(self, n):\n    return n * 2"),
        (
            "@classmethod\n    def f(cls, n)",
            "def f(self, n):\n    return n * len(self.__name__) * 2",
        ),
        (
            "@staticmethod\n    def f(n)",
            "@staticmethod\ndef f(n, sum=0):\n    return A.f(n - 1, sum + n) if n else sum",
        ),
    ],
)
def test_methods(run, header, reply):
    assert run(f"class A:\n    {header}:\n        pass\n", "A.f", reply, "A().f(3)") == 6


@pytest.mark.parametrize(
    "reply",
    [
        "def f(n):\n    return n * 2",
        "def f(n):\n    return n and n + f(n - 1)",
        "async def f(n, sum=0):\n    return await f(n - 1, sum + n) if n else sum",
    ],
)
def test_an_async_stub(run, reply):
    assert asyncio.run(run("async def f(n): ...", "f", reply, "f(3)")) == 6


def test_the_stubs_decorators_are_not_doubled(filled):
    source = "from functools import cache\n@cache\ndef f():\n    "
    reply = "@functools.cache\ndef f():\n    return 1"
    assert filled(source + "pass", "f", reply) == source + "return 1"


@pytest.mark.skipif(sys.version_info < (3, 14), reason="t-strings are Python 3.14's")
def test_a_parameter_is_renamed_inside_a_t_string(filled):
    reply = 'def f(b):\n    return t"{b+1}"  # as is\n'
    assert filled("def f(a): ...\n", "f", reply) == reply.replace("b", "a")
