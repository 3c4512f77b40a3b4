"""A simulator's values in the result folders of release 0.1.0, which stored whole designs."""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from modulefinder import ModuleFinder
from pathlib import Path

from surrobench.arrays import Array
from surrobench.config.schema import Config
from surrobench.designs import DESIGNS
from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.execution.user_code import find_code, inside
from surrobench.runner.kept import KeptRuns
from surrobench.seeds import digest, key_of
from surrobench.simulators.declared import Declared
from surrobench.simulators.sources import is_code
from surrobench.store.database import FILE_NAME, REDRAWABLE, open_store
from surrobench.store.ledger import Run, point_key
from surrobench.studies.samples import Sample, testing_sample, training_sample
from surrobench.wording import counted, listed

log = logging.getLogger("surrobench")

ORIGIN = "format 1"


def carry_over(kept: KeptRuns, config: Config, folders: Iterable[Path], choice: Choice) -> None:
    """Once. The old store is left as it is."""
    declared, ledger, watch = kept.declared, kept.ledger, kept.watch
    if len(declared.solver.outputs) > 1 or declared.spec.template or not declared.inputs.is_box:
        return
    for path in {(folder / FILE_NAME).resolve() for folder in folders}:
        found = {
            point_key(point): Run(point, "ok", results={"#1": value}, origin=ORIGIN)
            for drawn in (_samples(path, declared, config) if path.is_file() else ())
            for point, value in zip(drawn[:, :-1].tolist(), drawn[:, -1].tolist(), strict=True)
        }
        known = (ledger.runs(version.number).values() for version in watch.versions() if found)
        seen = {point_key(run.point) for runs in known for run in runs}
        if not (runs := [run for key, run in found.items() if key not in seen]):
            continue
        name, what = declared.solver.name, f"{counted(len(runs), 'run')} in {path.parent}"
        if (choice.fresh or choice.rerun) and not choice.reuse:
            aside = ledger.add_version(name, declared.call, declared.solver.inputs)
            ledger.add(ledger.update(aside._replace(is_retired=True)).number, runs)
            ledger.commit()
            continue
        if not (choice.reuse or choice.is_looking) and (doubts := _doubts(kept, path)):
            raise InputError(
                f"{name}: {listed(doubts)} may not be as it was for the {what}. If their results "
                "still hold, add --reuse. If not, add --fresh, which sets them aside"
            )
        kept.add(runs)
        log.info("%s: carried over the %s.", name, what)


def _doubts(kept: KeptRuns, store: Path) -> list[str]:
    """The old keys left out data files, so that even two folders' simulators could share one."""
    is_at_home = store.is_relative_to(kept.solver.folder.resolve())
    twins = kept.solver.folder.parent.glob("*/") if not is_at_home else ()
    others = [folder for folder in twins if folder != kept.solver.folder]
    return [
        name
        for name, source in kept.watch.sources.items()
        if name in kept.watch.files
        and source.path != kept.declared.sources.program
        and (
            not source.is_sure
            and any((folder / name).is_file() for folder in others)
            or source.path.stat().st_mtime > store.stat().st_mtime
            and (not source.is_sure or is_code(source.path) and _is_unkeyed(kept.declared))
        )
    ]


def _is_unkeyed(declared: Declared) -> bool:
    """Whether the old key missed the helpers of a package."""
    return bool(declared.spec.python and ".py:" not in declared.spec.python)


def _samples(path: Path, declared: Declared, config: Config) -> Iterator[Array]:
    """A key cannot be read back, so those of all designs that the store may hold are tried."""
    with open_store(path) as store:
        stored = {key for key in store.sample_keys() if not key.startswith(REDRAWABLE)}
        if not stored:
            return
        dim, old = len(declared.inputs), (store.plan() or {}).get("config", {})
        sizes = {len(store.sample(key)) for key in stored}
        samples: set[Sample] = set()
        for seed, design, n in product({config.seed, old.get("seed", 0)}, DESIGNS, sizes):
            own = config.model_copy(update={"seed": seed, "test_sampling": design, "test_size": n})
            samples.add(testing_sample(own))
            samples.update(training_sample(own, dim, design, n, r) for r in range(len(stored)))
        for problem_key in _problem_keys(declared):
            keys = stored.intersection(key_of(problem_key, sample) for sample in samples)
            yield from map(store.sample, sorted(keys))


def _problem_keys(declared: Declared) -> set[str]:
    spec, inputs, keys = declared.spec, declared.inputs, set()
    # What that release could not key, it could not run. Its module finder raised many things.
    with suppress(Exception):
        files = [_file_key(Path(path)) for path in spec.depends_on]
        with inside(str(declared.solver.folder)):
            for source in _source_keys(declared):
                keys.add(key_of(source, inputs.names, inputs.key, files))
    return keys


def _source_keys(declared: Declared) -> Iterator[str]:
    if reference := declared.spec.python:
        where, _, attribute = reference.rpartition(":")
        if where.endswith(".py"):
            yield key_of(attribute, _digests(declared.solver.folder / Path(where).expanduser()))
        else:
            yield find_code(reference, declared.solver.folder).key
        return
    words = declared.spec.command or []
    named = [word.rpartition("=")[2] if word[:1] == "-" else word for word in words[1:]]
    files = [Path(name) for name in (shutil.which(words[0]) or "", *named) if os.path.isfile(name)]  # noqa: PTH113
    for own in (files, [file for file in files if file.suffix != ".log"]):  # before it was written
        yield key_of(words, [_file_key(file) for file in own])


def _file_key(path: Path) -> str:
    if path.suffix == ".py":
        return key_of(_digests(path))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()


def _digests(script: Path) -> dict[str, str]:
    finder = ModuleFinder(path=[str(script.parent)])
    finder.run_script(str(script))
    files = {name: getattr(module, "__file__", None) for name, module in finder.modules.items()}
    return {n: digest(Path(f).read_bytes()) for n, f in files.items() if f and f.endswith(".py")}
