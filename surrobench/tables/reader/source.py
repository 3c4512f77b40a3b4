"""From a path to bytes and to text, refusing what is too large before it is held in memory."""

import gzip
import re
import sys
import zlib
from contextlib import nullcontext, suppress
from functools import partial
from io import BufferedIOBase, BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import chardet

from surrobench.errors import InputError
from surrobench.limits import MOST_INPUTS, MOST_ROWS

GZIP_MARK, ZIP_MARK = b"\x1f\x8b", b"PK\x03\x04"
WORKBOOK_MARKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "cp1250", "cp1251", "gb18030", "cp932"]
# chardet is misled by what marks no language: numbers, a lone Ø, m³, and signs that many share.
NOT_WORDS = re.compile(
    rb"[\s\x1a-?](?:[\s\x1a-~]*[\s\x1a-?])?|(?<![@-\xff])[\x80-\xff](?![@-\xff])"
    + "|(?<=[ms])[²³](?![a-z\x80-ÿ])|(?<![\x80-ÿ])[°±µ·àäéöüß](?![\x80-ÿ])".encode("latin-1")
)
CHUNK = 2**20
LIMITS = {"rows": MOST_ROWS, "columns": MOST_INPUTS, "cells": 50_000_000, "MB once unpacked": 500}


def check_limits(rows: int = 1, columns: int = 1, size: int = 0) -> None:
    """Refuse a table that is too large. One of the rows may be its header."""
    amounts = rows - 1, columns, (rows - 1) * columns, size / 1e6
    for amount, (unit, most) in zip(amounts, LIMITS.items(), strict=True):
        if amount > most:
            raise InputError(f"the table has more than {most:,} {unit}, which is the limit")


def read_content(path: str | Path) -> bytes:
    """All the bytes, unpacked if they are gzip. The file is read once, so it may be a pipe."""
    try:
        opened = nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb")  # noqa: SIM115
        with opened as stream:
            content = _read_within_limits(stream)
        is_packed = content.startswith(GZIP_MARK)
        return _read_within_limits(gzip.open(BytesIO(content))) if is_packed else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip file is damaged ({error})") from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


def decode(content: bytes, encoding: str | None) -> str:
    """The text, with one kind of line end."""
    detect = partial(chardet.detect, include_encodings=ENCODINGS, prefer_superset=True)
    codec = encoding or detect(NOT_WORDS.sub(b" ", content), max_bytes=len(content) + 1)["encoding"]
    with suppress(UnicodeError, LookupError):
        text = TextIOWrapper(BytesIO(content), codec or "binary").read().removeprefix("\ufeff")
        if "\n\0" not in text:  # as UTF-16 looks in any other encoding
            return text
    raise InputError(
        f"this is neither a workbook nor text in {encoding or 'a usual encoding'}; "
        "give --encoding a name such as utf-8, utf-16, cp1252, cp1250, gbk or shift_jis"
    )


def _read_within_limits(stream: IO[bytes] | BufferedIOBase) -> bytes:
    chunk = stream.read(CHUNK)
    is_text, feeds, returns = not chunk.startswith((GZIP_MARK, *WORKBOOK_MARKS)), 0, 0
    with SpooledTemporaryFile(max_size=32 * CHUNK) as spool:
        while chunk:
            if is_text and len(chunk) == CHUNK and b"\n" not in chunk and b"\r" not in chunk:
                raise InputError(f"a line is over 1 MB long; the limit is {MOST_INPUTS:,} columns")
            feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
            spool.write(chunk)
            check_limits((feeds or returns) if is_text else 1, size=spool.tell())
            chunk = stream.read(CHUNK)
        spool.seek(0)
        return spool.read()
