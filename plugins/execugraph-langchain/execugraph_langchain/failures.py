"""What a provider's exception means. Each client has classes of its own, so fields are read."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from execugraph_langchain.masking import masked
from execugraph_langchain.stream import SilenceError
from pytest_execugraph import BackendError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_ABOUT_KEY = re.compile(r"api.?key|authenticat|credential", re.IGNORECASE)
_LONGEST_QUOTE = 500


def refused_setting(error: Exception, settings: Iterable[str]) -> str | None:
    """Return the setting that an error objects to, or None."""
    status, _ = _response(error)
    # A provider's package raises ValueError for what it knows the model would refuse.
    if status in (400, 422) or (status is None and isinstance(error, ValueError)):
        return next((name for name in settings if name in str(error)), None)
    return None


def explain(error: Exception, spec: str, model: "BaseChatModel | None") -> BackendError:
    """Return the outage that an exception stands for. ``model`` is None if making it failed."""
    if isinstance(error, SilenceError):
        return BackendError(
            f"{spec} was silent for too long. Try again, or raise synth_model_timeout."
        )
    if model is None:
        # LangChain names the package to install, and the provider the variable to set.
        return BackendError(f"{spec} cannot be used: {_quote(error)}.")
    status, headers = _response(error)
    passing = status is None or status in (408, 429) or not 400 <= status < 500
    if status in (401, 403) or (status in (None, 400) and _ABOUT_KEY.search(str(error))):
        variables = [name for name in model.lc_secrets.values() if "KEY" in name]
        advice, passing = f"Check {', '.join(variables) or 'your credentials'}", False
    elif status == 404:
        advice = "Check the model's name"
    elif status == 429:
        advice = "Check your quota, or lower synth_parallel"
    elif passing:
        advice = "Check that the provider is up, and can be reached"
    else:
        advice = "Check the model's name and limits"
    wait = next((value for name, value in headers.items() if name.lower() == "retry-after"), "")
    message = f"{spec} failed: {_quote(error)}. {advice}."
    return BackendError(message, passing=passing, retry_after=wait)


def _response(error: BaseException | None) -> tuple[int | None, Mapping[str, str]]:
    """Return the HTTP status and headers behind an error, or behind the one that it wraps."""
    while error is not None:
        response = getattr(error, "response", None)
        if isinstance(response, dict):  # boto3
            metadata = response.get("ResponseMetadata", {})
            return metadata.get("HTTPStatusCode"), metadata.get("HTTPHeaders", {})
        status = getattr(response, "status_code", None) or getattr(error, "status_code", None)
        if isinstance(status, int):
            return status, getattr(response, "headers", {})
        error = error.__cause__
    return None, {}


def _quote(error: Exception) -> str:
    """Return an error's message as one short line, without any key."""
    from pydantic import ValidationError

    message = str(error)
    if isinstance(error, ValidationError):
        # Its text shows the start and end of each input, and half a key could not be masked.
        message = "; ".join(problem["msg"] for problem in error.errors())
    return " ".join(masked(message).split())[:_LONGEST_QUOTE].rstrip(".") or type(error).__name__
