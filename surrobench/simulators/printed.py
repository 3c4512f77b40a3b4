"""What a program printed, which its call's folder holds."""

from pathlib import Path

STDOUT, STDERR = "stdout.txt", "stderr.txt"
KEPT_BYTES = 20_000  # of the end of each, in the ledger


def printed_in(folder: Path) -> str:
    return "".join(end_of(folder / name, KEPT_BYTES) for name in (STDOUT, STDERR))


def end_of(path: Path, size: int | None = None) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size) if size else 0)
        return file.read().decode("utf-8-sig", errors="replace")
