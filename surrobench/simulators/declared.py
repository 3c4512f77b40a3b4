"""From a config's entry to the solver that it describes, and the files that decide its results."""

import glob
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from surrobench.config.schema import FunctionSpec, OutputSpec
from surrobench.errors import InputError
from surrobench.execution.user_code import find_code
from surrobench.inputs import Inputs
from surrobench.seeds import key_of
from surrobench.simulators.piped import PipedProgram
from surrobench.simulators.printed import STDOUT
from surrobench.simulators.programs import find_program
from surrobench.simulators.python import PythonFunction
from surrobench.simulators.readings import Reading
from surrobench.simulators.solver import Solver
from surrobench.simulators.sources import Sources, is_code
from surrobench.store.ledger import FOLDER_NAME
from surrobench.wording import listed


@dataclass(frozen=True, eq=False)
class Declared:
    spec: FunctionSpec
    inputs: Inputs
    solver: Solver
    sources: Sources
    timeout: float | None  # of one run

    @cached_property
    def call(self) -> str:
        """The same for all configs in a folder that call the same thing, whatever its ranges."""
        place = os.path.relpath(self.solver.folder, self.home)
        return key_of(self.solver.call, self.solver.inputs, place)[:16]

    @cached_property
    def home(self) -> Path:
        """Of its runs."""
        return Path(os.path.abspath(self.spec.keep_in or self.solver.folder / FOLDER_NAME))  # noqa: PTH100


def declare(spec: FunctionSpec, inputs: Inputs, folder: Path, timeout: float | None) -> Declared:
    folder = Path(os.path.normpath(folder))
    name = spec.label or spec.name
    common: dict[str, Any] = {"name": name, "outputs": tuple(spec.outputs or [name])}
    common |= {"inputs": inputs.names, "folder": folder}
    sure = [Path(path) for path in (*spec.depends_on, *spec.template, *spec.copy_)]
    for path in (path for path in sure if not path.exists()):
        raise InputError(f"cannot read {path}: there is no such file")
    unread, program, words = list(spec.independent_of), None, spec.command or []
    solver: Solver
    if spec.python:
        code = find_code(spec.python, folder)
        solver = PythonFunction(reference=spec.python, code=code, **common)
        sure += [Path(file) for file, _ in code.modules.values()] or _files_of(code.load())
    else:
        program = find_program(words[0], folder)
        scripts = [folder / word for word in words[1:] if _is_script(word, folder)]
        sure += [program] * program.is_relative_to(folder) + scripts
        solver = PipedProgram(words=tuple(words), **common)
        if spec.template:
            solver = _deck_program(spec, inputs, common)
            unread += [glob.escape(own.file) for own in spec.outputs.values() if own and own.file]
    labels = (label for own in inputs.labels.values() for label in own)
    text = " ".join([*words, *(f'"{word}"' for word in (*words[1:], *labels))])
    sources = Sources(folder, tuple(sure), text, program, tuple(unread))
    return Declared(spec, inputs, solver, sources, spec.timeout or timeout)


def _deck_program(spec: FunctionSpec, inputs: Inputs, common: dict[str, Any]) -> Solver:
    from surrobench.simulators.decks import DeckProgram
    from surrobench.simulators.templates import Template

    folder, words = common["folder"], spec.command or []
    copied = [Path(path) for path in spec.copy_]

    def name_in_run(path: Path) -> str:
        """As the command or a copied folder has it, or else without its folders."""
        for holder in (holder for holder in copied if path.parent.is_relative_to(holder)):
            return str(path.relative_to(holder.parent))
        named = (
            word
            for word in words
            if os.path.normpath(folder / word) == os.path.normpath(path) and _is_inside(word)
        )
        return os.path.normpath(next(named, path.name))

    templates = [Template.of(Path(path), name_in_run(Path(path))) for path in spec.template]
    used = set().union(*(template.used(inputs.names) for template in templates))
    if unused := [name for name in inputs if name not in used]:
        raise InputError(
            f"the template has no place for {listed(unused)}, so the program would never see "
            f"{'it' if len(unused) == 1 else 'them'}; write {{{{ {unused[0]} }}}} there"
        )
    readings = [_reading(own) for own in spec.outputs.values() if own]
    copies = {name_in_run(path): path for path in copied}
    local = {*copies, *(t.name for t in templates), *(reading.file for reading in readings)}
    located = []
    for position, word in enumerate(words):
        is_elsewhere = os.path.normpath(word) not in local and os.path.isfile(folder / word)  # noqa: PTH113
        if is_elsewhere and position and _is_inside(word) and not is_code(folder / word):
            copies[word] = folder / word  # Runs might write to it, so each gets its own.
        elif is_elsewhere and (position or "/" in word):
            word = str(folder / word)
        located.append(word)
    common = common | {"inputs": tuple(sorted(inputs))}  # A deck does not see their order.
    return DeckProgram(
        **common,
        words=tuple(words),
        located=tuple(located),
        templates=tuple(templates),
        copies=copies,
        readings=tuple(readings),
    )


def _reading(spec: OutputSpec) -> Reading:
    take = spec.take or ("last" if spec.pattern else "all")
    return Reading(spec.file or STDOUT, spec.pattern, spec.column, take)


def _is_script(word: str, folder: Path) -> bool:
    return os.path.isfile(folder / word) and is_code(folder / word)  # noqa: PTH113


def _is_inside(word: str) -> bool:
    return not os.path.normpath(word).startswith(("/", ".."))


def _files_of(function: Any) -> list[Path]:
    """Its module's, and those of the packages that hold it."""
    parts = (getattr(function, "__module__", None) or "").split(".")
    modules = (sys.modules.get(".".join(parts[: end + 1])) for end in range(len(parts)))
    return [Path(file) for module in modules if (file := getattr(module, "__file__", None))]
