"""An FMI 2.0 unit for model exchange and co-simulation: the C export, and a wrapper."""

import io
import logging
import os
import shlex
import shutil
import struct
import subprocess
import sys
import uuid
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from surrobench.exporting import c
from surrobench.exporting.description import Description
from surrobench.exporting.text import check_name, printable, render

log = logging.getLogger("surrobench")

PLATFORMS = {"linux": ("linux", ".so"), "darwin": ("darwin", ".dylib"), "win32": ("win", ".dll")}
COMPILERS = ("cc", "gcc", "clang")


def write(model: Description) -> bytes:
    check_name(model.name, (), "an FMU")
    predict = c.source(replace(model, name="predict"), linkage="static ")
    guid = uuid.uuid5(uuid.NAMESPACE_OID, predict)
    source = render("fmu.c", model=model, predict=predict, guid=guid)
    description = render("modelDescription.xml", model=model, names=_names(model), guid=guid)
    files = {
        "modelDescription.xml": description.encode(),
        f"sources/{model.name}.c": source.encode(),
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, own in (files | _binary(model.name, source)).items():
            entry = zipfile.ZipInfo(name)  # undated, so that equal models give equal files
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, own, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _names(model: Description) -> list[str]:
    """Of the inputs and then the outputs. The standard wants them all different."""
    names: dict[str, None] = {}
    for name in map(printable, model.names):
        while not name or name in names:
            name += "_"
        names[name] = None
    return [*names]


def _binary(name: str, source: str) -> dict[str, bytes]:
    found = filter(shutil.which, COMPILERS)
    compiler = shlex.split(os.environ.get("CC") or next(found, ""))
    if not compiler or sys.platform not in PLATFORMS:
        log.warning("There is no C compiler, so the FMU holds only its sources.")
        return {}
    system, suffix = PLATFORMS[sys.platform]
    with TemporaryDirectory() as folder:
        Path(folder, "model.c").write_text(source, "utf-8")
        words = ["-std=c99", "-O2", "-shared", "-fPIC", "model.c", "-o", f"model{suffix}", "-lm"]
        try:
            subprocess.run([*compiler, *words], cwd=folder, check=True, capture_output=True)
            binary = Path(folder, f"model{suffix}").read_bytes()
        except (OSError, subprocess.CalledProcessError) as error:
            cause = getattr(error, "stderr", b"").decode(errors="replace").strip() or error
            log.warning("%s failed, so the FMU holds only its sources: %s", compiler[0], cause)
            return {}
    return {f"binaries/{system}{8 * struct.calcsize('P')}/{name}{suffix}": binary}
