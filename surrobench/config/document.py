"""YAML as people mean it: `1e-3` is a number, `no` is a name, and a repeated key is an error."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import yaml

from surrobench.errors import InputError

MOST_BYTES = 1_000_000
SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,99})",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(f"({form})$")) for tag, form in SCALARS.items()
        ]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(None, None, "a key must be a name", key.start_mark)
            if key.value in seen:
                problem = f"the key {key.value!r} is repeated"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = self.DEFAULT_SCALAR_TAG
        return node


def parse(content: bytes, name: str) -> tuple[Any, yaml.Node | None]:
    """The document's values, and its tree of nodes for `line_of`."""
    if len(content) > MOST_BYTES:
        raise InputError(f"{name}: a config may not be over 1 MB")
    try:
        loader = _Loader(content)
        root = loader.get_single_node()
        if root is None:
            return {}, None
        if _expanded_size(root, {}) > MOST_BYTES:
            raise InputError(f"{name}: its aliases expand past the limit of 1 MB")
        return loader.construct_document(root), root
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(f"{name}{line}: {cause}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{name}: not UTF-8 text at byte {error.position}; save it so") from None
    except RecursionError:
        raise InputError(f"{name}: nested too deeply, or an alias holds itself") from None


def line_of(node: yaml.Node, place: Sequence[str | int]) -> int:
    """The line of the deepest part of `place` that the document has."""
    line = node.start_mark.line
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, key.start_mark.line
                    break
        elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def _expanded_size(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if node not in known:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [part for pair in children for part in pair]
        known[node] = 1 + sum(_expanded_size(child, known) for child in children)
    return known[node]
