"""Users' own functions: Python code, and programs that read and write CSV."""

import csv
import hashlib
import io
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surrobench.arrays import Array
from surrobench.errors import InputError
from surrobench.execution.user_code import UserCode, digests_of, inside, sources_of
from surrobench.inputs import Inputs
from surrobench.seeds import key_of

ERROR_OUTPUT_SHOWN = 2000


@dataclass(frozen=True)
class PythonFunction:
    code: UserCode
    inputs: Inputs

    def __call__(self, X: Array) -> Array:
        function = self.code.load()
        with inside(self.code.folder):
            values = np.asarray(function(self.inputs.frame(X) if self.inputs.labels else X.copy()))
        if values.shape not in ((len(X),), (len(X), 1)) or values.dtype.kind not in "biuf":
            raise InputError(
                f"{self.code.attribute} was given an array of shape {X.shape} and should return "
                f"{len(X)} real numbers, but returned {values.dtype} of shape {values.shape}"
            )
        return values.astype(float).ravel()


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    inputs: Inputs
    folder: str

    def __call__(self, X: Array) -> Array:
        points = io.StringIO()
        columns = (
            self.inputs.column(*pair).tolist() for pair in zip(self.inputs, X.T, strict=True)
        )
        rows = [self.inputs.names, *zip(*columns, strict=True)]
        csv.writer(points, lineterminator="\n").writerows(rows)
        with inside(self.folder):
            ended = subprocess.run(
                self.words,
                input=points.getvalue(),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        try:
            if ended.returncode:
                raise InputError(f"ended with status {ended.returncode}")
            return self._values(ended.stdout, len(X))
        except InputError as error:
            said = ended.stderr.strip()[-ERROR_OUTPUT_SHOWN:]
            suffix = f"; its error output: {said}" if said else ""
            raise InputError(f"{shlex.join(self.words)} {error}{suffix}") from None

    def _values(self, output: str, count: int) -> Array:
        """One value a line, under an optional header that may also repeat the inputs."""
        rows = [row for row in csv.reader(output.splitlines()) if "".join(row).strip()]
        header = rows.pop(0) if rows and _number(rows[0][-1]) is None else ["value"]
        outputs = [i for i, name in enumerate(header) if name.strip() not in self.inputs] or [0]
        if len(rows) != count:
            raise InputError(f"was given {count} points but printed {len(rows)} lines of values")
        values = []
        for point, row in enumerate(rows, 1):
            fits = len(row) == len(header) and len(outputs) == 1
            values.append(_number(row[outputs[0]]) if fits else None)
            if values[-1] is None:
                raise InputError(f"printed {','.join(row)!r:.80} for point {point}, not one number")
        return np.array(values)


def command_key(words: list[str], folder: Path) -> str:
    """Covers the program, each argument that is a file, and what a Python script imports."""
    with inside(str(folder)):
        program = shutil.which(words[0])
        if program is None:
            if Path(words[0]).is_file():
                raise InputError(f"cannot run {words[0]!r}: write it as ./name, and chmod +x it")
            hint = "; list its words one by one, since no shell runs" if " " in words[0] else ""
            raise InputError(f"cannot find the program {words[0]!r}{hint}")
        named = (word.rpartition("=")[2] if word[:1] == "-" else word for word in words[1:])
        files = [program, *(name for name in named if _is_file(name))]
        return key_of(words, [file_key(Path(name)) for name in files])


def file_key(path: Path) -> str:
    try:
        if path.suffix == ".py":
            return key_of(digests_of(sources_of(path)))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "blake2b").hexdigest()
    except (OSError, SyntaxError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:  # An argument such as a script's text is too long for a file name.
        return False


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
