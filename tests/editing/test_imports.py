"""Added imports stand where ruff's isort rules want them."""

import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from pytest_execugraph.editing import hunks, merge, propose, with_hunks
from pytest_execugraph.source.text.encoding import decode

STUB = "def f():\n    raise NotImplementedError\n"
FILES = ["src/app/__init__.py", "src/app/v2.py", "src/billing.py", "tools/dates.py", "alembic/e.py"]
MODULES = [
    *["os", "collections", "collections.abc", "cProfile"],
    *["attrs", "PIL.Image", "pydantic", "yaml", "lib2", "lib10", "alembic.config"],
    *["app", "app.v2", "app.v10", "billing", "tools.dates"],
    *[".", ".tax", "..rates"],
]
NAMES = ["A", "MAX", "Base", "HTTPError", "_own", "base", "b2_", "b10_", "long" * 9, "Wide" * 8]
HEADINGS = [
    "",
    "# About\n",
    '"""Doc."""\n',
    '"""Doc."""\n\n\n',
    "#!/bin/python\n",
    "# Copyright\n\n",
]
BELOW = [
    "",
    "X = 1\n\n\n",
    "# Helpers\n\n\n",
    "if TYPE_CHECKING:\n    from app.v2 import Later\n\n\n",
    "try:\n    import ujson\nexcept ImportError:\n    ujson = None\n\n\n",
    "sys.path.insert(0, 'lib')\n\nimport vendored\n\n",
    "django.setup()\n\n\n",
]


def ruff(folder, *options):
    command = [sys.executable, "-m", "ruff", "check", "--no-cache", "--select=I", "--exit-zero"]
    done = subprocess.run(
        [*command, "--output-format=json", *options], cwd=folder, capture_output=True, check=True
    )
    return {finding["filename"] for finding in json.loads(done.stdout)}


def random_imports(dice, modules, count, tag):
    """Return statements by the name that each binds."""
    found = {}
    for number in range(count):
        source, name = dice.choice(modules), f"{dice.choice(NAMES)}{tag}{number}"
        if source.startswith(".") or dice.random() < 0.6:
            # A name that sorts before an aliased one could make ruff swap two old lines.
            found[name] = f"from {source} import {'AA as ' * (dice.random() < 0.2)}{name}"
        elif "." in source or tag == "0":
            found[name] = f"import {source} as {name}"
        else:
            found[source] = f"import {source}"
    return found


def random_source(dice, modules):
    lines = ["from __future__ import annotations"] * (dice.random() < 0.2)
    for line in random_imports(dice, modules, dice.choice([0, 1, 3, 8]), "0").values():
        lines.append(dice.choice(["{}"] * 6 + ["{}  # noqa: F401", "# Why.\n{}"]).format(line))
    imports = "".join(f"{line}\n" for line in lines)
    text = dice.choice(HEADINGS) + imports + dice.choice(BELOW) + STUB
    return text.replace("\n", dice.choice(["\n", "\n", "\r\n"])).encode()


def reply_with(imports, helper=""):
    return "\n".join([*imports.values(), helper, f"def f():\n    return {', '.join(imports)}\n"])


def test_a_file_that_ruff_found_sorted_stays_so(tmp_path, module):
    pytest.importorskip("ruff")
    dice, cases = random.Random(0), {}
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for number in range(200):
        path, modules = tmp_path / f"src/app/m{number}.py", dice.sample(MODULES, 5)
        path.write_bytes(random_source(dice, modules))
        cases[path] = random_imports(dice, modules, dice.randint(1, 5), "1")
    assert not ruff(tmp_path, "--fix")

    stories = {}
    for path, imports in cases.items():
        old = path.read_bytes()
        file = replace(
            module(old, "f", f"app.{path.stem}"), path=path, editable=dice.random() < 0.5
        )
        helper = dice.choice(["", "", "K = 1", "def _g():\n    return 1"])
        reply = reply_with(imports, helper).replace("():\n    return ", "():\n    return K, _g, ")
        proposal = propose([file], reply)
        new = proposal.candidate.edits[0].content
        path.write_bytes(new)
        stories[str(path)] = f"{decode(old)}--- editable: {file.editable}\n{decode(new)}"
        assert new.count(b"\r\n") == (new.count(b"\n") if b"\r\n" in old else 0)
        assert new.count(b"#") == old.count(b"#")
        assert all(decode(new).count(name) > 1 for name in imports)
        words = iter(decode(new).replace(",", " ").split())
        kept = [line.partition("#")[0] for line in decode(old).removesuffix(STUB).split("\n")]
        assert all(word in words for word in " ".join(kept).replace(",", " ").split())
    unsorted = sorted(map(stories.get, ruff(tmp_path)), key=len)
    assert not unsorted, f"{len(unsorted)} files, such as:\n" + "\n=====\n".join(unsorted[:6])


@pytest.mark.parametrize("editable", [False, True])
@pytest.mark.parametrize(
    ("before", "added", "after"),
    [
        # Blocks that are not sorted.
        (
            "import yaml\nimport sys\nimport abc\n",
            "import re",
            "import yaml\nimport sys\nimport abc\nimport re\n",
        ),
        ("from a import z, b\n", "from a import c", "from a import c, z, b\n"),
        (
            "from a import b\nfrom a import d\n",
            "from a import c",
            "from a import b\nfrom a import c\nfrom a import d\n",
        ),
        (
            "import b\n\n# isort: split\nimport a\n",
            "import c",
            "import b\nimport c\n\n# isort: split\nimport a\n",
        ),
        # Code that imports wait for.
        (
            "import django\n\ndjango.setup()\n",
            "from shop.models import A",
            "import django\n\ndjango.setup()\n\nfrom shop.models import A\n",
        ),
        (
            "import a\n\na.use('x')\n\nimport c\n",
            "import b",
            "import a\n\na.use('x')\n\nimport b\nimport c\n",
        ),
        (
            "import sys\n\nsys.path += ['x']\n\nimport c\n",
            "import re",
            "import re\nimport sys\n\nsys.path += ['x']\n\nimport c\n",
        ),
        # Comments.
        ("# Copyright\nX = 1\n", "import re", "# Copyright\n\nimport re\n\nX = 1\n"),
        ("from a import b  # noqa\n", "from a import c", "from a import b, c  # noqa\n"),
        (
            "from a import b  # noqa\n",
            f"from a import {'c' * 70}",
            f"from a import (  # noqa\n    b,\n    {'c' * 70},\n)\n",
        ),
        (
            "from a import (\n    b,  # 1\n    # 2\n    d,\n)\n",
            "from a import c",
            "from a import (\n    b,  # 1\n    c,\n    # 2\n    d,\n)\n",
        ),
        (
            "from a import (b,\n               d)\n",
            "from a import c",
            "from a import (b,\n               c, d)\n",
        ),
        # A name that the file's own code has from a star import is not replaced.
        ("from a import *\n", "from b import c", "from a import *\nfrom b import c\n"),
        (
            "from a import *\n\nX = c\n",
            "from b import c",
            "from b import c\n\nfrom a import *\n\nX = c\n",
        ),
    ],
)
def test_where_an_import_goes(tmp_path, module, editable, before, added, after):
    file = replace(module(f"{before}\n\n{STUB}", "f"), path=tmp_path / "s.py", editable=editable)
    name = added.split()[-1]
    (edit,) = propose([file], reply_with({name: added})).candidate.edits
    assert decode(edit.content) == f"{after}\n\ndef f():\n    return {name}\n"


@pytest.mark.parametrize(
    ("name", "settings", "after"),
    [
        ("pyproject.toml", "[tool.other]", "import mine\nfrom a import b, c\n"),
        ("pyproject.toml", "[tool.ruff]\nsrc = ['lib']", "from a import b, c\n\nimport mine\n"),
        (
            "ruff.toml",
            "\ufefflint.isort.known-first-party = ['mine']",
            "from a import b, c\n\nimport mine\n",
        ),
        (".ruff.toml", "line-length = 17", "import mine\nfrom a import (\n    b,\n    c,\n)\n"),
        ("ruff.toml", "line-length = 'long'", "import mine\nfrom a import b, c\n"),
        ("ruff.toml", "[", "import mine\nfrom a import b, c\n"),
    ],
)
def test_the_projects_settings_for_ruff_count(tmp_path, module, name, settings, after):
    (tmp_path / name).write_text(settings, "utf-8")
    (tmp_path / "pytest.ini").touch()
    (tmp_path / "lib/mine").mkdir(parents=True)
    file = replace(module(f"from a import b\n\n\n{STUB}", "f"), path=tmp_path / "lib/shop.py")
    reply = reply_with({"mine": "import mine", "c": "from a import c"})
    assert decode(propose([file], reply).candidate.edits[0].content).startswith(f"{after}\n\ndef")


def test_a_module_that_is_yet_to_be_written_is_first_party(module):
    files = [module(None, "g", "rates"), module(f"import yaml\n\n\n{STUB}", "f")]
    edits = propose(files, "def g():\n    return 1\ndef f():\n    return g()").candidate.edits
    assert edits[1].content.startswith(b"import yaml\n\nfrom rates import g\n\n\ndef")


TWO = "from a import m\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 2\n"


def test_the_imports_of_a_diff_are_sorted_in(module):
    diff = (
        "@@\n from a import m\n+import re\n+from a import b\n@@\n-    return 1\n+    return re, b\n"
    )
    (edit,) = propose(
        [replace(module(TWO, ""), editable=True)], f"```diff\n{diff}```"
    ).candidate.edits
    assert edit.content.startswith(b"import re\n\nfrom a import b, m\n\n\ndef f")


def test_two_fixes_add_names_to_one_import(module):
    file = replace(module(TWO, ""), editable=True)
    replies = [
        "import sys\nfrom a import z\ndef f():\n    return sys, z",
        "import re\nfrom a import b\ndef g():\n    return re, b",
    ]
    (edit,) = merge(propose([file], reply).candidate.edits[0] for reply in replies)
    assert edit.content.startswith(b"import re\nimport sys\n\nfrom a import b, m, z\n\n\ndef f")


@pytest.mark.parametrize(
    ("for_f", "for_g", "left"),
    [
        ("from a import z", "from a import b", "from a import m, z\n"),
        ("from a import b", "from a import z", "from a import b, m\n"),
        ("from a import b", f"from a import {'z' * 80}", "from a import (\n    b,\n    m,\n)\n"),
        ("from c import e", "from c import d", "from a import m\nfrom c import e\n"),
        ("import re", "import yaml", "import re\n\nfrom a import m\n"),
        ("import yaml", "import re", "import yaml\nfrom a import m\n"),
        ("from . import z", "from .. import y", "from a import m\n\nfrom . import z\n"),
    ],
)
def test_an_import_goes_with_the_hunk_that_used_it(tmp_path, module, for_f, for_g, left):
    reply = f"{for_f}\n{for_g}\ndef f():\n    return {for_f.split()[-1]}\n"
    reply += f"def g():\n    return {for_g.split()[-1]}\n"
    proposal = propose([replace(module(TWO, ""), path=tmp_path / "s.py", editable=True)], reply)
    (edit,) = with_hunks(proposal, hunks(proposal)[:-1]).candidate.edits
    assert decode(edit.content).startswith(f"{left}\n\ndef f")
