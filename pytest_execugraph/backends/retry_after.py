"""Reads HTTP's ``Retry-After`` header, with which a busy server says when to come back."""

import math
import time
from email.utils import mktime_tz, parsedate_tz


def seconds_to_wait(header: str) -> float:
    """Return the wait that a number of seconds or a date asks for, and 0 for anything else."""
    try:
        seconds = float(header)
    except ValueError:
        try:
            # A date without a time zone is read as GMT, which HTTP prescribes.
            date = parsedate_tz(header)
            seconds = mktime_tz(date) - time.time() if date else 0.0
        except (ValueError, OverflowError, IndexError):
            return 0.0
    return max(seconds, 0.0) if math.isfinite(seconds) else 0.0
