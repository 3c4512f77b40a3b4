"""The errors that are shown without a traceback, and help with wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad usage or input. The command line prints the message, with no traceback."""


class Failure(RuntimeError):
    """Work that was begun and could not be finished. The message says why."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest one that is."""
    names = list(valid)
    folded = {candidate.lower(): candidate for candidate in names}
    nearest = get_close_matches(str(name).lower(), folded, n=1)
    if nearest:
        return InputError(f"unknown {kind} {name!r}; did you mean {folded[nearest[0]]!r}?")
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return InputError(f"unknown {kind} {name!r}; choose from: {listed or '(there are none)'}")
