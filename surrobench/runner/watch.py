"""Which version of a simulator is at hand, and which of the files about it are its own writing."""

import logging
import os
import time
from collections.abc import Collection

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.seeds import key_of
from surrobench.simulators.declared import Declared
from surrobench.simulators.sources import Source, digest_of, is_code, stamp
from surrobench.store.ledger import Ledger, Version
from surrobench.wording import counted, listed

log = logging.getLogger("surrobench")

COSTLY_SECONDS = 600  # Runs that took longer than this in all are never set aside unasked.
LOOK_SECONDS = 1.0  # between looks at the files, while runs end faster than that
CLOCK_SLACK = 0.02  # A file's time comes from a coarser clock.
COPIED = "the list under `copy`"  # It is watched like a file.
INPUTS = "the list of inputs"
ORDER = "the order of the inputs"  # It matters to a simulator that takes them by position.


class Watch:
    def __init__(self, ledger: Ledger, declared: Declared, was_killed: bool) -> None:
        self.ledger, self.declared, self.was_killed = ledger, declared, was_killed
        self.sources = declared.sources.scan()
        self.stamps = {name: stamp(source.path) for name, source in self.sources.items()}
        self.written = ledger.written()
        watched = {name for version in ledger.versions() for name in version.files}
        self.created = self.written - watched  # The others were there before it wrote to them.
        self.files = {
            name: digest_of(source.path)
            for name, source in self.sources.items()
            if source.is_sure or name not in self.created
        }
        if declared.solver.has_run_folders:
            copied = (os.path.relpath(path, declared.solver.folder) for path in declared.spec.copy_)
            self.files[COPIED] = key_of(sorted(copied))
        self.suspects: set[str] = set()  # of being written by these runs
        self.not_own: set[str] = set()  # A successful run has left them alone.
        self.told: set[str] = set()
        self.latest_start = self.looked_at = 0.0

    def choose_version(self, choice: Choice, names: Collection[str]) -> None:
        """`names` are those of all the config's simulators."""
        if choice.reuse and choice.rerun:
            raise InputError("give --reuse or --rerun, not both")
        ledger, declared = self.ledger, self.declared
        kin = [version for version in self.versions() if not version.is_retired]
        same = next((version for version in kin if not self._changes(version)), None)
        inputs = [*declared.solver.inputs]
        usable = [version for version in kin if ledger.cost(version)[0]]
        usable.sort(key=lambda v: (v.call != declared.call, {*v.inputs} != {*inputs}))
        last = next(iter(usable), None)
        if same and ledger.cost(same)[0]:
            same = self._after_asking_again(same, choice)
        elif last and choice.reuse and {*last.inputs} == {*inputs}:
            same = ledger.reorder(last, inputs)
        elif last and not same and not choice.is_looking:
            self._set_aside(last, choice)
        elif not (self.versions() or choice.is_looking):
            self._tell_of_strangers(names, choice)
        same = same or ledger.add_version(
            declared.solver.name, declared.call, declared.solver.inputs
        )
        self.version = same._replace(
            name=declared.solver.name, call=declared.call, files=same.files | self.files
        )
        if choice.reuse:
            self.version = self.version._replace(files=self.files)
        if self.version != same:
            ledger.update(self.version)

    def versions(self) -> list[Version]:
        """All of this simulator, the newest first."""
        call, name = self.declared.call, self.declared.solver.name
        return [v for v in self.ledger.versions() if call == v.call or name == v.name]

    def look(self, started: float | None = None) -> None:
        """After a successful call that began at `started`, or after all.

        A file is the simulator's own if it is new, or if every call that was looked at changed it.
        It is then noted as it was left. One that the user edited meanwhile keeps its old digest,
        and so is found changed by the next command.
        """
        self.latest_start = max(self.latest_start, started or 0.0)
        if started and time.monotonic() - self.looked_at < LOOK_SECONDS:
            return
        own, files = set(), dict(self.version.files)
        for name, source in self.declared.sources.scan().items():
            before, now = self.stamps.get(name), stamp(source.path)
            is_recent = now != before and now[0] / 1e9 > self.latest_start - CLOCK_SLACK
            is_new = not before or name in self.created
            if not (self._may_write(source) and (is_new or is_recent)):
                self.not_own.add(name)
            if name not in self.not_own:
                own.add(name)
            if name in files:
                files[name] = digest_of(source.path) if name in own else self.files.get(name, "")
        self.ledger.mark_written(own, but_not=(self.suspects | self.files.keys()) & self.not_own)
        self.version = self.ledger.update(self.version._replace(files=files))
        self.suspects, self.looked_at = own, time.monotonic()

    def tell(self) -> None:
        """Of the files that were there before the runs, and have changed during them."""
        solver = self.declared.solver.name
        for name in sorted(self.files.keys() & self.sources.keys() - self.told):
            if name in self.suspects - self.written:
                message = (
                    "%s: %s changed during the runs, and is taken for the simulator's own "
                    "writing. If you edited it, run again with --rerun."
                )
            elif name in self.not_own and self._is_edited(name):
                message = (
                    "%s: %s changed while the runs were going, so they may mix its old and new "
                    "content. The next command asks whether they hold."
                )
            else:
                continue
            log.warning(message, solver, name)
            self.told.add(name)

    def check_unedited(self) -> None:
        """A program is read anew for each run, which would then belong to another version."""
        for name, source in self.sources.items() if self.declared.solver.is_program else ():
            may_be_own = name not in self.not_own and self._may_write(source)
            if source.is_sure and not may_be_own and self._is_edited(name):
                raise InputError(
                    f"{name} has changed since the runs began, so no more were started"
                )

    def _is_edited(self, name: str) -> bool:
        path = self.sources[name].path
        return stamp(path) != self.stamps[name] and digest_of(path) != self.files[name]

    def _may_write(self, source: Source) -> bool:
        is_copied = source.is_sure and self.declared.solver.has_run_folders
        return not (is_copied or is_code(source.path))

    def _changes(self, version: Version) -> list[str]:
        """A file that has appeared counts if it is asked for by name, and no kill left it there."""
        inputs = [*self.declared.solver.inputs]
        changed = ["the command"] * (version.call != self.declared.call)
        if version.inputs != inputs:
            changed = [ORDER if {*version.inputs} == {*inputs} else INPUTS]
        for name in sorted(self.files.keys() | version.files.keys()):
            source = self.sources.get(name)
            if name in version.files:
                is_unwatched = not source and (
                    name in self.written or self.declared.sources.is_unread(name)
                )
                differs = self.files.get(name) != version.files[name] and not is_unwatched
            else:
                is_left_over = self.was_killed or name in self.written
                differs = bool(source and (source.is_sure or source.is_named and not is_left_over))
            changed += [name] * differs
        return changed

    def _after_asking_again(self, version: Version, choice: Choice) -> Version | None:
        if choice.reuse or not (choice.fresh or choice.rerun):
            return version
        name, (count, seconds) = self.declared.solver.name, self.ledger.cost(version)
        if seconds > COSTLY_SECONDS and not choice.rerun:
            raise InputError(
                f"{name} has not changed, and has {_worth(count, seconds)}. Add --reuse to keep "
                "them and compute only the rest again, or --rerun to make them again"
            )
        would = "would " * self.ledger.is_trial
        log.info("%s: %sset aside %s, as asked.", name, would, _worth(count, seconds))
        self.ledger.update(version._replace(is_retired=True))
        return None

    def _tell_of_strangers(self, names: Collection[str], choice: Choice) -> None:
        """A simulator with a new name and a new command may be an old one, or another config's."""
        solver = self.declared.solver
        for version in self.ledger.versions():
            count, seconds = self.ledger.cost(version)
            is_gone = not (version.is_retired or version.name in names)
            if count and is_gone and {*version.inputs} == {*solver.inputs}:
                what = (
                    f"{solver.name}: the {_worth(count, seconds)} of {version.name} do not apply, "
                    "since both name and command differ. If it is the same simulator, give it its "
                    "old name for one command, with --reuse"
                )
                if seconds > COSTLY_SECONDS and not (choice.fresh or choice.rerun):
                    raise InputError(f"{what}. If not, add --fresh")
                log.warning("%s.", what)
                return

    def _set_aside(self, version: Version, choice: Choice) -> None:
        changes, (count, seconds) = self._changes(version), self.ledger.cost(version)
        name, has = self.declared.solver.name, "has" if len(changes) == 1 else "have"
        what = f"{name}: {listed(changes)} {has} changed since it made {_worth(count, seconds)}"
        is_sure = not {"the command", COPIED, INPUTS}.isdisjoint(changes) or any(
            self.sources[name].is_sure for name in {*changes} - self.written if name in self.sources
        )
        if not (choice.fresh or choice.rerun or is_sure and seconds <= COSTLY_SECONDS):
            if INPUTS in changes:
                raise InputError(f"{what}, which no longer apply. Add --fresh to make new ones")
            hint = ", as they do if it takes its inputs by name" * (changes == [ORDER])
            raise InputError(
                f"{what}. If the results still hold{hint}, add --reuse. If not, add --fresh, which "
                "sets them aside and makes new ones"
            )
        are = "would be" if self.ledger.is_trial else "are"
        log.warning("%s. They %s set aside; `simulate --all-versions` prints them.", what, are)


def _worth(count: int, seconds: float) -> str:
    return counted(count, "run") + f" ({seconds / 3600:.2g} hours)" * (seconds > COSTLY_SECONDS)
