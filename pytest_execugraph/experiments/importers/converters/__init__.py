"""The benchmarks that can be imported, and how to tell their records apart.

To add one, write a function that makes a ``Task`` of a ``DatasetRecord``, and put it in
``CONVERTERS``. It raises BadRecordError to stop the import, and PassedOverError to skip a record.
"""

import re
from collections.abc import Callable

from pytest_execugraph.experiments.importers.converters import (
    apps,
    bigcodebench,
    evalplus,
    humaneval,
    mbpp,
)
from pytest_execugraph.experiments.importers.records import DatasetRecord
from pytest_execugraph.experiments.importers.task import Task

# By the KIND on the command line.
CONVERTERS: dict[str, Callable[[DatasetRecord], Task]] = {
    "humaneval": humaneval.convert,
    "humaneval-plus": evalplus.convert_humaneval,
    "mbpp": mbpp.convert,
    "mbpp-plus": evalplus.convert_mbpp,
    "apps": apps.convert,
    "bigcodebench": bigcodebench.convert,
}

# The loop over the inputs in a test that EvalPlus generated.
_EVALPLUS_LOOP = re.compile(r"^\s*for i, .* in enumerate\((zip\()?inputs\b", re.MULTILINE)


def explain_mismatch(kind: str, record: DatasetRecord) -> str | None:
    """Return why a file that starts with this record is not of this kind, or None if it may be."""
    fields = record.fields
    if "plus_input" in fields and str(fields.get("task_id")).lower().startswith("mbpp"):
        return (
            "holds MBPP+ in EvalPlus's own format, whose inputs have lost their Python types. "
            "Import MbppPlus-OriginFmt.jsonl.gz, from the same release, as mbpp-plus."
        )
    found = _kind_of(record)
    if found in (None, kind):
        return None
    return f"holds {found} records, not {kind}. Run: execugraph import {found} ..."


def _kind_of(record: DatasetRecord) -> str | None:
    """Guess a record's benchmark from its fields."""
    fields = record.fields
    extended = "plus_input" in fields or _EVALPLUS_LOOP.search(str(fields.get("test")))
    suffix = "-plus" if extended else ""
    if "complete_prompt" in fields:
        return "bigcodebench"
    if str(fields.get("task_id")).lower().startswith("bigcodebench"):
        return None  # An unpublished form, with the fields of HumanEval but not its tests.
    if "entry_point" in fields:
        return f"humaneval{suffix}"
    if "test_list" in fields:
        return f"mbpp{suffix}"
    return "apps" if "input_output" in fields else None
