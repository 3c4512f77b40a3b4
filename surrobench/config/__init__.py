"""Reads a config, and says where in it a mistake lies."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from surrobench.config.document import MOST_BYTES, line_of, parse
from surrobench.config.schema import Config, UnknownKey
from surrobench.errors import InputError

MOST_ERRORS_SHOWN = 10


@dataclass(frozen=True)
class Origin:
    """Where a config came from. One built from command-line options has no name."""

    folder: Path
    name: str = ""
    root: yaml.Node | None = None
    frames: Mapping[str, Any] = field(default_factory=dict)  # DataFrames that stand in for paths

    def describe(self, *place: str | int) -> str:
        """The start of a message about a key, such as "c.yaml, line 4: models[1].name: "."""
        if not self.name:
            return ""
        line = f", line {line_of(self.root, place)}" if self.root and place else ""
        return f"{self.name}{line}: {_dotted(place)}"

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Adds the place to any InputError raised inside."""
        try:
            yield
        except InputError as error:
            error.args = (self.describe(*place) + str(error),)
            raise


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any], **overrides: Any
) -> tuple[Config, Origin]:
    """From a file, from standard input ("-"), or from a dict. Overrides of None are ignored."""
    if isinstance(source, Mapping):
        values, origin = dict(source), Origin(Path.cwd(), "config")
    else:
        name = "standard input" if source == "-" else str(source)
        values, root = parse(_read(source), name)
        origin = Origin(Path(source).absolute().parent, name, root)
    if isinstance(values, dict):
        values |= {key: value for key, value in overrides.items() if value is not None}
    return validate(values, origin), origin


def validate(values: Any, origin: Origin) -> Config:
    try:
        return Config.model_validate(values, context={"folder": origin.name and origin.folder})
    except ValidationError as error:
        lines = [_explain(found, origin) for found in error.errors()[:MOST_ERRORS_SHOWN]]
        raise InputError("\n".join(lines)) from None


def _read(source: str | os.PathLike[str]) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(MOST_BYTES + 1)
    try:
        with Path(source).open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None


def _explain(found: Mapping[str, Any], origin: Origin) -> str:
    # pydantic names the branch of a union, like "dict[str,str]", among the keys.
    place = [step for step in found["loc"] if "[" not in str(step)]
    raised = found.get("ctx", {}).get("error")
    if isinstance(raised, UnknownKey):
        place.append(raised.key)
    if raised:
        cause = str(raised)
    elif found["type"] == "missing":
        cause = "this is required"
    elif found["type"] == "too_short":
        cause = "this may not be empty"
    else:
        rule = "Input should be keys and values" if found["type"] == "model_type" else found["msg"]
        given = "nothing" if found["input"] is None else f"{found['input']!r:.60}"
        cause = f"{rule.removeprefix('Input ')}, but got {given}"
    return (origin.describe(*place) or _dotted(place)) + cause


def _dotted(place: Any) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return f"{path.removeprefix('.')}: " if path else ""
