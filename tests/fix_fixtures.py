"""Editable modules, and a reply put into them as a fix."""

import ast
import textwrap
from pathlib import Path

from pytest_execugraph.base.problem import Module, Target
from pytest_execugraph.editing import hunks, propose, with_hunks
from pytest_execugraph.source.syntax import walk_definitions
from pytest_execugraph.source.text.encoding import decode

RATES = '''\
"""Shipping rates."""

FREE_FROM = 5000  # cents


def postage(cents):
    """Nothing from FREE_FROM on, else the flat rate."""
    flat = 490  # agreed with the carrier

    # Large orders travel free.
    if cents > FREE_FROM:  # see the terms
        return 0
    return flat


def insured(cents):
    return cents >= 20000
'''
MENDED = RATES.replace("cents > FREE", "cents >= FREE")
POSTAGE = """\
def postage(cents):
    flat = 490
    if cents >= FREE_FROM:
        return 0
    return flat
"""
CHECKOUT = """\
from shop.rates import postage


def due(prices):
    goods = sum(prices)
    return goods + postage(goods)
"""


def clean(text):
    return textwrap.dedent(text).lstrip("\n") if text.startswith("\n") else text


def editable(source, suspects="", name="shop.rates"):
    """A module in which anything may change. A name that it lacks is a missing target."""
    content = clean(source).encode() if isinstance(source, str) else source
    lines = {n: node.lineno for n, node in walk_definitions(ast.parse(decode(content)).body)}
    targets = [
        Target(name, each, "suspect" if each in lines else "missing", lines.get(each))
        for each in suspects.split()
    ]
    return Module(name, Path(*name.split(".")).with_suffix(".py"), content, tuple(targets), True)


def fix_for(files, reply, **options):
    """``propose``, with a check that the stored text and all the hunks give the same fix."""
    proposal = propose(files, clean(reply), **options)
    assert propose(files, proposal.stored).candidate.edits == proposal.candidate.edits
    assert with_hunks(proposal, hunks(proposal)).candidate == proposal.candidate
    ast.parse(proposal.candidate.code)
    return proposal


def texts(proposal):
    return {edit.module.name: decode(edit.content) for edit in proposal.candidate.edits}


def fixed(source, reply, suspects="", **options):
    """The text of one module once a reply is in it."""
    return texts(fix_for([editable(source, suspects)], reply, **options))["shop.rates"]
