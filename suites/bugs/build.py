"""Builds the suite in a new folder: the solved webapps, with the faults and tests of this one."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

HERE = Path(__file__).resolve().parent
WEBAPPS = HERE.parent / "webapps"
# Added to the markers of webapps, which end its pytest.ini.
MARKERS = """\
    condition: a wrong condition or bound
    value: a wrong constant, name or argument
    omission: a forgotten save, filter or permission
    request: a change request, such as a new field, parameter or route
"""


def read_bugs():
    """Return each table of bugs.toml, by the path of its test file."""
    bugs = {}
    for project, tables in tomllib.loads((HERE / "bugs.toml").read_text("utf-8")).items():
        for name, bug in tables.items():
            bugs[f"tests/{project}/test_{name}.py"] = bug
    return bugs


def build(out, fixed=False):
    """Write the suite to ``out``. If ``fixed``, every reference is in place."""
    copy_solved_webapps(out)
    shutil.copytree(HERE / "tests", out / "tests", dirs_exist_ok=True)
    replies = []
    for test_file, bug in read_bugs().items():
        faults, changes = bug.get("fault", []), bug.get("change", [])
        modules = sorted({edit["module"] for edit in [*faults, *changes]})
        blocks = []
        for module in modules:
            file = module_file(module)
            source = (out / file).read_text("utf-8")
            reference = apply(changes, module, source)
            (out / file).write_text(reference if fixed else apply(faults, module, source), "utf-8")
            blocks.append(f"```python\n# module: {module}\n{reference}```")
        replies.append(json.dumps({"problem": test_file, "reply": "\n\n".join(blocks)}))
        for test in bug.get("untested", []):
            remove_test(out, test)
    (out / "references.jsonl").write_text("\n".join(replies) + "\n", "utf-8")


def copy_solved_webapps(out):
    """Copy the projects with their stubs filled, and their tests as an ordinary passing suite."""
    left_out = shutil.ignore_patterns(".*", "__pycache__", "references", "*.md", "ruff.toml")
    shutil.copytree(WEBAPPS, out, ignore=left_out)
    for reference in WEBAPPS.glob("references/*.py"):
        shutil.copyfile(reference, out / module_file(reference.stem))
    marks = re.compile(r", pytest\.mark\.(tuning|reporting)|@pytest\.mark\.holdout\n")
    for path in out.glob("tests/*/test_*.py"):
        path.write_text(marks.sub("", path.read_text("utf-8")), "utf-8")
    with (out / "pytest.ini").open("a", encoding="utf-8") as ini:
        ini.write(MARKERS)


def module_file(module):
    return module.replace(".", "/") + ".py"


def apply(edits, module, source):
    """Return a module's source with those of the edits that are meant for it."""
    for edit in edits:
        if edit["module"] != module:
            continue
        if source.count(edit["old"]) != 1:
            sys.exit(f"{module} must have {edit['old']!r} exactly once. Mend bugs.toml.")
        source = source.replace(edit["old"], edit["new"])
    return source


def remove_test(out, node_id):
    file, _, name = node_id.partition("::")
    # Two blank lines part the definitions of these files.
    blocks = (out / file).read_text("utf-8").split("\n\n\n")
    kept = [block for block in blocks if f"def {name}(" not in block]
    if len(kept) != len(blocks) - 1:
        sys.exit(f"webapps has no test {node_id}. Mend bugs.toml.")
    (out / file).write_text("\n\n\n".join(kept).rstrip() + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="DIR", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--fixed", action="store_true", help="put every reference in place")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists. Remove it, or choose another folder")
    build(arguments.out, arguments.fixed)
