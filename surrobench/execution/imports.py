"""The user's own modules that a script imports, found without running it."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

Modules = dict[str, tuple[str, bytes]]  # module name -> its file's path and content


def modules_of(script: Path) -> Modules:
    """The script, as "__main__", and the modules beside it that it imports, however indirectly."""
    modules = {"__main__": (str(script), script.read_bytes())}
    waiting = [script]
    while waiting:
        for name in _names_in(waiting.pop(), script.parent):
            file = _file_of(name, script.parent)
            if file and name not in modules:
                modules[name] = str(file), file.read_bytes()
                waiting.append(file)
    for name in list(modules):
        while name := name.rpartition(".")[0]:  # A folder needs no __init__.py to be a package.
            file = script.parent.joinpath(*name.split("."), "__init__.py")
            modules.setdefault(name, (str(file), b""))
    return modules


def imported_by(file: Path, roots: Sequence[Path]) -> Iterator[Path]:
    """Directly, from any of the folders."""
    for name in _names_in(file, file.parent):
        if name.partition(".")[0] != "surrobench":
            yield from [found for root in roots if (found := _file_of(name, root))][:1]


def _names_in(file: Path, root: Path) -> Iterator[str]:
    """All that may be modules, with the packages that hold them, by their names from `root`."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # Whoever runs it will say so.
        return
    package = file.parent.relative_to(root).parts
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start: list[str] = []
            if isinstance(node, ast.ImportFrom):
                above = package[: max(0, len(package) + 1 - node.level)] if node.level else ()
                start = [*above, *filter(None, (node.module or "").split("."))]
            for alias in node.names:
                parts = [*start, *alias.name.split(".")]
                yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def _file_of(name: str, root: Path) -> Path | None:
    path = root.joinpath(*name.split("."))
    return next(filter(Path.is_file, [path / "__init__.py", Path(f"{path}.py")]), None)
