"""Writing a file so that a reader sees the old one or the new one, never a part."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from surrobench.errors import InputError


def replace_file(path: Path, content: bytes) -> None:
    """A symbolic link stays and leads to the new content. A file keeps its mode and owner."""
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    draft = target.with_name(f".{target.name}.surrobench-draft")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                _copy_access(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_access(old: Path, new: Path) -> None:
    """As far as allowed: only root may give a file away, and some file systems have no modes."""
    with suppress(OSError):
        shutil.copymode(old, new)
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)
