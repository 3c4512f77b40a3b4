"""The errors that are shown without a traceback, and help with wording them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral

from surrobench.wording import listed


class InputError(ValueError):
    """Bad usage or input. The command line prints the message, with no traceback."""


class Failure(RuntimeError):
    """Work that was begun and could not be finished. The message says why."""


class OutputsAmongInputs(InputError):
    """`suspects` look like outputs, and `inputs` is the list without them.

    The `doubtful` stay in that list, since the data cannot tell which of them are outputs.
    """

    def __init__(
        self, suspects: Sequence[str], inputs: Sequence[str], doubtful: Sequence[str] = ()
    ) -> None:
        super().__init__(suspects, inputs, doubtful)
        self.suspects, self.inputs, self.doubtful = list(suspects), list(inputs), list(doubtful)

    def __str__(self) -> str:
        one = len(self.suspects) < 2
        subject = listed(self.suspects) or f"one of {listed(self.doubtful)}"
        doubt = f", less any of {listed(self.doubtful)} that you know to be an output"
        return (
            f"{subject} {'looks like an output' if one else 'look like outputs'}, "
            f"for the other inputs largely determine {'it' if one else 'them'}, and a model "
            f"given {'it' if one else 'them'} would seem better than it is; name the inputs, "
            f"which are probably {listed(self.inputs)}{doubt if self.doubtful else ''}"
        )


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not among `valid`, with the nearest one that is."""
    names = list(valid)
    folded = {candidate.lower(): candidate for candidate in names}
    begun = [candidate for candidate in folded if candidate.startswith(f"{name}-".lower())]
    nearest = begun or get_close_matches(str(name).lower(), folded, n=1)
    if nearest:
        return InputError(f"unknown {kind} {name!r}; did you mean {folded[nearest[0]]!r}?")
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return InputError(f"unknown {kind} {name!r}; choose from: {listed or '(there are none)'}")


def check_whole(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
