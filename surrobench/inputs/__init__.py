"""The inputs of a simulator or a table, and the one map between them and the unit cube."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from surrobench.arrays import Array, from_unit, range_of
from surrobench.errors import InputError, unknown
from surrobench.inputs.copula import Copula, Correlation, check_pairs
from surrobench.inputs.variables import Levels, Range, Variable, Whole

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Inputs(Sequence[str]):
    """A sequence of names. Points are rows of floats, in which a category is its code."""

    variables: dict[str, Variable]
    correlations: tuple[Correlation, ...] = ()
    constants: dict[str, float | str] = field(default_factory=dict)  # columns that never varied

    def __post_init__(self) -> None:
        check_pairs(self.correlations)
        for name in (name for pair in self.correlations for name in pair[:2]):
            if name not in self.variables:
                raise unknown("correlated input", name, self)
            if name in self.labels:
                raise InputError(f"{name} cannot be correlated: its levels have no order")
        if self.correlations:
            _ = self.copula  # refuses those that cannot exist

    @classmethod
    def of_box(cls, bounds: Array, names: Iterable[str] = ()) -> Self:
        """Without names, x1, x2, ..."""
        names = list(names) or default_names(len(bounds))
        pairs = zip(names, bounds.tolist(), strict=True)
        return cls({name: Range(low, high) for name, (low, high) in pairs})

    @classmethod
    def of_columns(
        cls, X: Array, names: Iterable[str] = (), labels: Mapping[str, Sequence[str]] | None = None
    ) -> Self:
        """Each over its range in X or, if it has labels, over those."""
        categories = {name: Levels.categories(tuple(own)) for name, own in (labels or {}).items()}
        return cls(cls.of_box(range_of(X), names).variables | categories)

    def __getitem__(self, position: Any) -> Any:
        return self.names[position]

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.variables)

    @cached_property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """Of each categorical input, in the order of their codes."""
        levels = ((name, v) for name, v in self.variables.items() if isinstance(v, Levels))
        return {name: own.labels for name, own in levels if own.is_categorical}

    @cached_property
    def categorical(self) -> tuple[int, ...]:
        return tuple(at for at, name in enumerate(self) if name in self.labels)

    @cached_property
    def bounds(self) -> Array:
        """(d, 2), and infinite where a distribution has no end."""
        return np.array([variable.ends for variable in self.variables.values()], dtype=float)

    @cached_property
    def is_box(self) -> bool:
        """Whether all are independent, and uniform over a range."""
        return not self.correlations and all(type(v) is Range for v in self.variables.values())

    @property
    def key(self) -> list[Any]:
        return [*(variable.key for variable in self.variables.values()), *self.correlations]

    def from_unit(self, U: Array, concepts: Array | None = None) -> Array:
        """Points (..., d) that vary as the inputs do, some perhaps about a concept for each."""
        if self.is_box:
            return from_unit(U, self.bounds)
        U = self.copula.correlated(U) if self.correlations else U
        each = list(enumerate(self.variables.values()))
        if concepts is not None:
            each = [(at, variable.about(concepts[..., at])) for at, variable in each]
        return np.stack([variable.from_unit(U[..., at]) for at, variable in each], axis=-1)

    def to_unit(self, X: Array) -> Array:
        each = enumerate(self.variables.values())
        U = np.stack([variable.to_unit(X[..., at]) for at, variable in each], axis=-1)
        return self.copula.independent(U) if self.correlations else U

    def having(self, variables: Mapping[str, Variable]) -> Self:
        """With some inputs varying otherwise, in ways that `suited` allows."""
        suited = {name: self.suited(name, variable) for name, variable in variables.items()}
        return replace(self, variables=self.variables | suited)

    def suited(self, name: str, variable: Variable | None) -> Variable:
        """`variable`, if this input can take its values, with categories given their codes.

        None stands for the input's own.
        """
        own = self.variables[name]
        if variable is None:
            return own
        if name in self.labels and type(variable) is Range and variable.low == variable.high:
            variable = Levels.categories((f"{variable.low:g}",))  # a label such as 304
        if name in self.labels and isinstance(variable, Levels):
            for label in variable.labels:
                if label not in self.labels[name]:
                    raise unknown(f"level of {name}", label, self.labels[name])
            kept = [
                (x, float(at)) for at, x in enumerate(self.labels[name]) if x in variable.labels
            ]
            labels, codes = zip(*kept, strict=True)
            return Levels(labels, codes, True)
        if name in self.labels:
            example = ",".join(self.labels[name][:2])
            raise InputError(
                f'{name} is categorical, so it has no range; give levels, as "{example}"'
            )
        if isinstance(variable, Levels) and variable.is_categorical:
            raise InputError(f"{name} holds numbers, so it cannot be {variable.labels[0]!r}")
        is_fixed = type(variable) is Range and variable.low == variable.high
        if own.count < np.inf and variable.count == np.inf and not is_fixed:
            raise InputError(f"{name} takes separate values, so vary it like 2..8 or 1.2,1.5,2")
        return variable

    def column(self, name: str, values: Array, variable: Variable | None = None) -> Array:
        """As users write them: categories by their labels, and whole numbers without a point."""
        if name in self.labels:
            return np.array(self.labels[name], dtype=object)[values.astype(int)]
        variable = variable or self.variables[name]
        is_whole = isinstance(variable, Whole) or (
            isinstance(variable, Levels) and all(x.lstrip("-").isdigit() for x in variable.labels)
        )
        return values.astype(np.int64) if is_whole and not (values % 1).any() else values

    def frame(self, X: Array) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({name: self.column(name, X[:, at]) for at, name in enumerate(self)})

    def describe(self, point: Array) -> str:
        values = (self.column(name, point[[at]]).tolist()[0] for at, name in enumerate(self))
        return ", ".join(f"{name}={value!r}" for name, value in zip(self, values, strict=True))

    @cached_property
    def copula(self) -> Copula:
        return Copula(self.names, self.correlations)


def default_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]
