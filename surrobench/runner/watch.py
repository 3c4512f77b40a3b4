"""Which version of a simulator is at hand, and which of the files about it are its own writing."""

import logging
import time

from surrobench.errors import InputError
from surrobench.execution.tasks import Choice
from surrobench.simulators.declared import Declared
from surrobench.simulators.sources import digest_of, is_code, stamp
from surrobench.store.ledger import Ledger, Version
from surrobench.wording import counted, listed

log = logging.getLogger("surrobench")

COSTLY_SECONDS = 600  # Runs that took longer than this in all are never set aside unasked.
LOOK_SECONDS = 1.0  # between looks at the files, while runs end faster than that
CLOCK_SLACK = 0.02  # A file's time comes from a coarser clock.


class Watch:
    def __init__(self, ledger: Ledger, declared: Declared, was_killed: bool) -> None:
        self.ledger, self.declared, self.was_killed = ledger, declared, was_killed
        self.sources = declared.sources.scan()
        self.stamps = {name: stamp(source.path) for name, source in self.sources.items()}
        self.written = ledger.written()
        self.files = {
            name: digest_of(source.path)
            for name, source in self.sources.items()
            if not self._is_written(name)
        }
        self.suspects: set[str] = set()  # of being written by these runs
        self.latest_start = self.looked_at = 0.0

    def choose_version(self, choice: Choice) -> None:
        if choice.reuse and choice.rerun:
            raise InputError("give --reuse or --rerun, not both")
        ledger, declared = self.ledger, self.declared
        kin = [version for version in self.versions() if not version.is_retired]
        same = next((version for version in kin if not self._changes(version)), None)
        usable = (v for v in kin if v.inputs == [*declared.solver.inputs] and ledger.cost(v)[0])
        last = next(iter(sorted(usable, key=lambda v: v.call != declared.call)), None)
        if same and ledger.cost(same)[0]:
            same = self._after_asking_again(same, choice)
        elif last and choice.reuse:
            same = last
        elif last and not same and not choice.is_looking:
            self._set_aside(last, choice)
        same = same or ledger.add_version(
            declared.solver.name, declared.call, declared.solver.inputs
        )
        self.version = same._replace(call=declared.call, files=same.files | self.files)
        if choice.reuse:
            self.version = self.version._replace(files=self.files)
        if self.version != same:
            ledger.update(self.version)

    def versions(self) -> list[Version]:
        """All of this simulator, the newest first."""
        call, name = self.declared.call, self.declared.solver.name
        return [v for v in self.ledger.versions() if call == v.call or name == v.name]

    def look(self, started: float | None = None) -> None:
        """After a call that began at `started`, or after all.

        A file is the simulator's own if it is new, or if even the latest call changed it. One that
        the user edited meanwhile is neither, and so is found changed by the next command.
        """
        self.latest_start = max(self.latest_start, started or 0.0)
        if started and time.monotonic() - self.looked_at < LOOK_SECONDS:
            return
        own = set()
        for name, source in self.declared.sources.scan().items():
            before, now = self.stamps.get(name), stamp(source.path)
            is_recent = now[0] / 1e9 > self.latest_start - CLOCK_SLACK
            if now != before and (not before or is_recent) and not is_code(source.path):
                own.add(name)
        own -= self.written
        self.ledger.mark_written(own, but_not=self.suspects - own)
        self.suspects, self.looked_at = own, time.monotonic()

    def check_unedited(self) -> None:
        """A program is read anew for each run, which would then belong to another version."""
        for name, source in self.sources.items() if self.declared.solver.is_program else ():
            is_touched = source.is_sure and stamp(source.path) != self.stamps[name]
            if is_touched and digest_of(source.path) != self.files[name]:
                raise InputError(
                    f"{name} has changed since the runs began, so no more were started"
                )

    def _is_written(self, name: str) -> bool:
        return name in self.written and not (name in self.sources and self.sources[name].is_sure)

    def _changes(self, version: Version) -> list[str]:
        """A file that has appeared counts if it is asked for by name, and no kill left it there."""
        changed = ["the command"] * (version.call != self.declared.call)
        for name in sorted(self.files.keys() | version.files.keys()):
            source = self.sources.get(name)
            if name in version.files:
                is_unwatched = not source and self.declared.sources.is_unread(name)
                differs = self.files.get(name) != version.files[name] and not is_unwatched
            else:
                differs = bool(
                    source and (source.is_sure or source.is_named and not self.was_killed)
                )
            changed += [name] * (differs and not self._is_written(name))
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
        log.info("%s: set aside %s, as asked.", name, _worth(count, seconds))
        self.ledger.update(version._replace(is_retired=True))
        return None

    def _set_aside(self, version: Version, choice: Choice) -> None:
        changes, (count, seconds) = self._changes(version), self.ledger.cost(version)
        name, has = self.declared.solver.name, "has" if len(changes) == 1 else "have"
        what = f"{name}: {listed(changes)} {has} changed since it made {_worth(count, seconds)}"
        is_sure = "the command" in changes or any(
            self.sources[name].is_sure for name in changes if name in self.sources
        )
        if not (choice.fresh or choice.rerun or is_sure and seconds <= COSTLY_SECONDS):
            raise InputError(
                f"{what}. If the results still hold, add --reuse. If not, add --fresh, which sets "
                "them aside and makes new ones"
            )
        log.warning("%s. They are set aside; `simulate --all-versions` prints them.", what)


def _worth(count: int, seconds: float) -> str:
    return counted(count, "run") + f" ({seconds / 3600:.2g} hours)" * (seconds > COSTLY_SECONDS)
