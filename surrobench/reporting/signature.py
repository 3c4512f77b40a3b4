"""A figure's file holds its own digest, which tells it from a user's and from one they edited."""

import re

from matplotlib.figure import Figure

from surrobench.reporting.style import render
from surrobench.seeds import digest

DIGITS = 16
# In a PNG the next four bytes are a checksum of the text, and change with it.
SIGNATURE = re.compile(rb"surrobench ([0-9a-f]{%d}).{4}" % DIGITS, re.DOTALL)


def render_signed(figure: Figure, kind: str) -> bytes:
    draft = render(figure, kind, creator=f"surrobench {'0' * DIGITS}")
    return render(figure, kind, creator=f"surrobench {_digest_of_rest(draft)}")


def is_signed(content: bytes) -> bool:
    return _digest_of_rest(content).encode() in SIGNATURE.findall(content)


def _digest_of_rest(content: bytes) -> str:
    return digest(SIGNATURE.sub(b"", content))[:DIGITS]
