"""A figure, page or export holds its digest, which tells it from a user's file or an edited one."""

import re
from pathlib import Path

from surrobench.errors import InputError
from surrobench.seeds import digest

DIGITS = 16
BLANK = f"surrobench {'0' * DIGITS}"
# In a PNG the next four bytes are a checksum of the text, and change with it.
SIGNATURE = re.compile(rb"surrobench ([0-9a-f]{%d}).{4}" % DIGITS, re.DOTALL)


def signature_of(draft: bytes) -> str:
    """For a draft in which BLANK stands for it."""
    return f"surrobench {_digest_of_rest(draft)}"


def signed(draft: bytes) -> bytes:
    return draft.replace(BLANK.encode(), signature_of(draft).encode(), 1)


def check_ours(path: Path, made: str) -> None:
    """Refuses to replace a file that was not so `made`."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if content and not is_signed(content):
        raise InputError(
            f"{path} was not {made}, or has been edited since, and would be replaced; move it, or "
            "choose another name"
        )


def is_signed(content: bytes) -> bool:
    return _digest_of_rest(content).encode() in SIGNATURE.findall(content)


def _digest_of_rest(content: bytes) -> str:
    return digest(SIGNATURE.sub(b"", content))[:DIGITS]
