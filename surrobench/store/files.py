"""Writing a file so that a reader sees the old one or the new one, never a part."""

import os
from pathlib import Path

from surrobench.errors import InputError


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.surrobench-draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
