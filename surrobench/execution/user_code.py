"""Python that a config names, held as text so that it can be keyed and sent to other machines."""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from surrobench.errors import InputError, unknown
from surrobench.seeds import digest, key_of

Sources = dict[str, tuple[str, bytes]]  # module name -> its file's path and content


@dataclass(frozen=True)
class UserCode:
    """A function or class: `file.py:name`, or `package.module.name` if it is installed."""

    module: str
    attribute: str
    sources: Sources
    folder: str
    key: str

    def load(self) -> Any:
        _FINDER.serve(self.sources)
        module = sys.modules.get(self.module)
        if module is None:
            with redirect_stdout(sys.stderr), inside(self.folder):
                module = importlib.import_module(self.module)
        if not hasattr(module, self.attribute):
            raise unknown("name", self.attribute, (n for n in vars(module) if n[0] != "_"))
        return getattr(module, self.attribute)


def find_code(reference: str, folder: Path) -> UserCode:
    where, _, attribute = reference.rpartition(":" if ":" in reference else ".")
    if not where or reference.endswith(".py"):
        raise InputError(f"{reference!r} should look like file.py:name or package.module.name")
    with _explained(reference):
        if where.endswith(".py"):
            sources = sources_of(folder / Path(where).expanduser())
            key = key_of(attribute, digests_of(sources))
            # A name of its own, since users call their files things like "code.py".
            module = f"surrobench_user_{key}"
            sources[module] = sources.pop("__main__")
            code = UserCode(module, attribute, sources, str(folder), key)
        else:
            found = UserCode(where, attribute, {}, str(folder), "").load()
            code = UserCode(where, attribute, {}, str(folder), _installed_key(reference, found))
        if not callable(code.load()):
            raise InputError(f"{attribute} is neither a function nor a class")
    return code


def sources_of(script: Path) -> Sources:
    """The script, as "__main__", and the modules beside it that it imports."""
    finder = ModuleFinder(path=[str(script.parent)])
    finder.run_script(str(script))
    files = {name: getattr(module, "__file__", None) for name, module in finder.modules.items()}
    return {
        name: (file, Path(file).read_bytes())
        for name, file in files.items()
        if file and file.endswith(".py")
    }


def digests_of(sources: Sources) -> dict[str, str]:
    return {name: digest(content) for name, (_, content) in sources.items()}


def inside(folder: str) -> Any:
    """Works in the config's folder, on the machines that have it."""
    return chdir(folder) if Path(folder).is_dir() else nullcontext()


def _installed_key(reference: str, found: Any) -> str:
    home = sys.modules[getattr(found, "__module__", None) or "builtins"]
    package = sys.modules[home.__name__.partition(".")[0]]
    file = getattr(home, "__file__", None)
    source = digest(Path(file).read_bytes()) if file else None
    return key_of(reference, str(getattr(package, "__version__", "")), source)


@contextmanager
def _explained(reference: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot load {reference}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from None


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports modules from the text that was keyed, whatever the disk holds by now."""

    def __init__(self) -> None:
        self.sources: Sources = {}

    def serve(self, sources: Sources) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        if any(self.sources.get(name, source) != source for name, source in sources.items()):
            for name in self.sources:
                if getattr(sys.modules.get(name), "__loader__", None) is self:
                    del sys.modules[name]
        self.sources.update(sources)

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname not in self.sources:
            return None
        file = Path(self.sources[fullname][0])
        inner = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            fullname, file, loader=self, submodule_search_locations=inner
        )

    def exec_module(self, module: ModuleType) -> None:
        file, content = self.sources[module.__name__]
        exec(compile(content, file, "exec"), vars(module))


_FINDER = _Finder()
