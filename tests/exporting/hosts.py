"""Runs exports in the programs that they are for.

A host takes jobs, and gives for each a row a point: the outputs, and then any chance of success.
"""

import ctypes
import os
import runpy
import shutil
import subprocess
import zipfile
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
import pytest

import surrobench as sb
from surrobench.exporting import SUFFIXES

EXTENSION = "Octave:language-extension"
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]


class Job(NamedTuple):
    models: dict
    X: np.ndarray  # with categories as their codes
    labels: dict  # of each categorical column, by its position
    width: int  # of the outputs

    @property
    def has_success(self):
        return any(model.failures_ for model in self.models.values())

    @property
    def labelled(self):
        X = self.X.astype(object)
        for at, labels in self.labels.items():
            X[:, at] = [labels[int(x)] if x in range(len(labels)) else x for x in self.X[:, at]]
        return X


def program(name):
    return shutil.which(name) or pytest.skip(f"there is no {name} on the PATH")


def run(*words, cwd, **options):
    ended = subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=600, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended


def exported(to, jobs, folder):
    paths = (folder / f"model{number}{SUFFIXES[to]}" for number in range(len(jobs)))
    return [(job, sb.export(job.models, to, path)) for job, path in zip(jobs, paths, strict=True)]


def python(jobs, folder):
    for job, path in exported("python", jobs, folder):
        module = runpy.run_path(path)
        names = ["predict", "predict_success"][: 1 + job.has_success]
        yield np.column_stack([module[name](job.labelled) for name in names])


def c(jobs, folder):
    gcc = program("gcc")
    for job, path in exported("c", jobs, folder):
        run(gcc, *STRICT, "-shared", "-fPIC", path, "-o", f"{path}.so", "-lm", cwd=folder)
        library = ctypes.CDLL(f"{path}.so")
        found = np.zeros((len(job.X), job.width + job.has_success))
        for x, y in zip(np.ascontiguousarray(job.X), found, strict=True):
            library.predict(x.ctypes, y.ctypes)
            if job.has_success:
                library.predict_success(x.ctypes, y[-1:].ctypes)
        yield found


def matlab(jobs, folder):
    octave, script = program("octave-cli"), []
    for job, path in (pairs := exported("matlab", jobs, folder)):
        np.savetxt(f"{path}.in", job.X)
        results = "[Y, s]" if job.has_success else "s = []; Y"
        script += [
            f"{results} = {path.stem}(load('{path.name}.in'));",
            f"Y = [Y, s]; save('-ascii', '-double', '{path.name}.out', 'Y');",
        ]
    # While the files are parsed, syntax that Octave has and MATLAB lacks is an error.
    parsed = "".join(f"nargin('{path.stem}');" for _, path in pairs)
    strict = f"warning('error', '{EXTENSION}'); {parsed} warning('off', '{EXTENSION}');"
    run(octave, "--norc", "--no-history", "--eval", " ".join([strict, *script]), cwd=folder)
    return [np.loadtxt(f"{path}.out", ndmin=2) for _, path in pairs]


def fmu(jobs, folder):
    gcc, fmpy = program("gcc"), pytest.importorskip("fmpy")
    from fmpy.fmi2 import FMU2Slave
    from fmpy.validation import validate_fmu

    for job, path in exported("fmu", jobs, folder):
        assert validate_fmu(str(path)) == []
        with zipfile.ZipFile(path) as archive:
            archive.extractall(home := folder / path.stem)
        run(gcc, *STRICT, "-fsyntax-only", f"sources/{path.stem}.c", cwd=home)
        described = fmpy.read_model_description(path)
        variables, d = described.modelVariables, job.X.shape[1]
        unit = FMU2Slave(guid=described.guid, unzipDirectory=str(home), modelIdentifier=path.stem)
        unit.instantiate()
        unit.setupExperiment()
        unit.enterInitializationMode()
        unit.exitInitializationMode()
        found = []
        for time, x in enumerate(job.X):
            for variable, value in zip(variables, x, strict=False):
                if variable.type == "Integer":
                    unit.setInteger([variable.valueReference], [int(value)])
                else:
                    unit.setReal([variable.valueReference], [value])
            unit.doStep(time, 1)
            found.append(unit.getReal([variable.valueReference for variable in variables[d:]]))
        unit.terminate()
        unit.freeInstance()
        yield np.array(found)


# Types each point into the workbook's cells, as its user would, and notes what the outputs show.
TYPIST = """
Sub Enter(path)
    Dim options(0) As New com.sun.star.beans.PropertyValue
    options(0).Name = "Hidden" : options(0).Value = True
    book = StarDesktop.loadComponentFromURL(ConvertToURL(path), "_blank", 0, options())
    inputs = book.NamedRanges.getByName("inputs").ReferredCells
    outputs = book.NamedRanges.getByName("outputs").ReferredCells
    Open path & ".in" For Input As #1
    Open path & ".out" For Output As #2
    Do While Not EOF(1)
        For i = 0 To inputs.Rows.Count - 1
            Line Input #1, text
            cell = inputs.getCellByPosition(0, i)
            If Left(text, 1) = "'" Then cell.String = Mid(text, 2) Else cell.Value = Val(text)
        Next
        For i = 0 To outputs.Rows.Count - 1
            cell = outputs.getCellByPosition(0, i)
            value = Str(cell.Value)
            If cell.Error <> 0 Then value = "nan"
            Print #2, value
        Next
    Loop
    Close
    book.close(True)
End Sub
"""


def excel(jobs, folder):
    office, pairs = program("soffice"), exported("excel", jobs, folder)
    for job, path in pairs:
        typed = (repr(x) if type(x) is float and x == x else f"'{x}" for x in job.labelled.flat)
        Path(f"{path}.in").write_text("\n".join(typed) + "\n", "utf-8")
    words = [office, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    run(*words, "--terminate_after_init", cwd=folder)
    calls = "".join(f'Enter("{path}")\n' for _, path in pairs)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
        f'script:language="StarBasic">{escape(TYPIST)}Sub Main\n{calls}End Sub</script:module>'
    )
    run(
        *words, "macro:///Standard.Module1.Main", cwd=folder, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    return [np.loadtxt(f"{path}.out").reshape(len(job.X), -1) for job, path in pairs]
