"""Python that a config names, held as text so that it can be keyed and sent to other machines."""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from surrobench.errors import InputError, unknown
from surrobench.execution.imports import Modules, modules_of
from surrobench.seeds import digest, key_of


@dataclass(frozen=True)
class UserCode:
    """A function or class: `file.py:name`, or `package.module.name`."""

    module: str
    attribute: str
    modules: Modules
    folder: str
    key: str

    def load(self) -> Any:
        _FINDER.serve(self.modules, self._root)
        module = sys.modules.get(self.module)
        if module is None:
            with redirect_stdout(sys.stderr), self.at_home():
                module = importlib.import_module(self.module)
        if not hasattr(module, self.attribute):
            raise unknown("name", self.attribute, (n for n in vars(module) if n[0] != "_"))
        return getattr(module, self.attribute)

    @contextmanager
    def at_home(self) -> Iterator[None]:
        """As if Python had been started on it, so that the processes that it starts find it too."""
        sys.path.insert(0, self._root)
        known = len(sys.modules)
        try:
            with inside(self.folder):
                yield
        finally:
            if self._root in sys.path:
                sys.path.remove(self._root)
            if len(sys.modules) > known:
                _FINDER.note(list(sys.modules)[known:], self._root)

    @property
    def _root(self) -> str:
        return str(Path(self.modules[self.module][0]).parent) if self.modules else self.folder


def find_code(reference: str, folder: Path) -> UserCode:
    where, _, attribute = reference.rpartition(":" if ":" in reference else ".")
    if not where or reference.endswith(".py"):
        raise InputError(f"{reference!r} should look like file.py:name or package.module.name")
    with _explained(reference):
        if where.endswith(".py"):
            script = folder / Path(where).expanduser()
            modules = modules_of(script)
            key = key_of(attribute, {name: digest(text) for name, (_, text) in modules.items()})
            module = script.stem if _is_free(script) else f"surrobench_user_{key}"
            modules[module] = modules.pop("__main__")
            code = UserCode(module, attribute, modules, str(folder), key)
        else:
            found = UserCode(where, attribute, {}, str(folder), "").load()
            code = UserCode(where, attribute, {}, str(folder), installed_key(reference, found))
        if not callable(code.load()):
            raise InputError(f"{attribute} is neither a function nor a class")
    return code


def _is_free(script: Path) -> bool:
    """Whether it can go by its own name. Users call their files things like "code.py"."""
    name = script.stem
    if not name.isidentifier() or name in sys.stdlib_module_names or name == "__main__":
        return False
    if name in _FINDER.roots or name in _FINDER.modules:
        return True
    return name not in sys.modules and (
        not (spec := PathFinder.find_spec(name)) or spec.origin in (None, str(script))
    )


def inside(folder: str) -> Any:
    """Works in the config's folder, on the machines that have it."""
    return chdir(folder) if Path(folder).is_dir() else nullcontext()


def installed_key(reference: str, found: Any) -> str:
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
        self.modules: Modules = {}
        self.roots: dict[str, str] = {}  # of the users' modules that are loaded

    def serve(self, modules: Modules, root: str) -> None:
        """Forgets the modules of another folder or an earlier text, where their names clash."""
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        is_edited = any(self.modules.get(name, own) != own for name, own in modules.items())
        others = {name for name, own in self.roots.items() if own != root and "." not in name}
        if is_edited or any(PathFinder.find_spec(name, [root]) for name in others):
            for name in (*self.modules, *self.roots):
                if name in self.roots or getattr(sys.modules.get(name), "__loader__", 0) is self:
                    sys.modules.pop(name, None)
            self.modules, self.roots = {}, {}
        self.modules.update(modules)

    def note(self, loaded: list[str], root: str) -> None:
        for name in loaded:
            top = Path(root, name.partition(".")[0])
            spec = getattr(sys.modules.get(name), "__spec__", None)
            places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
            if top.name != "surrobench" and any(str(x).startswith(str(top)) for x in places):
                self.roots[name] = root

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if fullname not in self.modules:
            return None
        file = Path(self.modules[fullname][0])
        inner = [str(file.parent)] if file.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            fullname, file, loader=self, submodule_search_locations=inner
        )

    def exec_module(self, module: ModuleType) -> None:
        file, content = self.modules[module.__name__]
        exec(compile(content, file, "exec"), vars(module))


_FINDER = _Finder()
