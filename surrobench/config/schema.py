"""The keys of a config, their types and their defaults."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    model_validator,
)

from surrobench.errors import unknown
from surrobench.limits import FEWEST_ROWS, MOST_INPUTS, MOST_ROWS

Item = TypeVar("Item")


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Item]) -> list[Item]:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{value!r} is listed twice")
        seen.add(value)
    return values


def _plain(spec: Any) -> Any:
    """How an input varies, as JSON holds it. The notation itself is read with the inputs."""
    if spec is None:
        raise ValueError('say how it varies; put quotes around text with commas, as in "Al,Ti"')
    spec = spec.tolist() if hasattr(spec, "tolist") else spec
    return [*map(_plain, spec)] if isinstance(spec, list | tuple) else spec


def _assignments(given: Any) -> Any:
    """{T: [20, 80]} stands for "T=20:80"."""
    if not isinstance(given, dict):
        return given

    def text(spec: Any) -> str:
        if isinstance(spec, int | float):
            raise ValueError(
                f"write +-{spec} for a tolerance, or [{spec}, {spec}] to fix the input"
            )
        return f"[{', '.join(map(str, spec))}]" if isinstance(spec, list) else str(spec)

    return [
        name if spec is None else f"{name}={text(_plain(spec))}" for name, spec in given.items()
    ]


def _size(text: str) -> str:
    if not re.fullmatch(r"small|large|[1-9][0-9]{0,11}d?", text):
        raise ValueError(
            f"{text!r} is not small, large, a number of points, or a multiple like 20d"
        )
    return text


def _beside_config(path: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder")
    return str(folder / Path(path).expanduser()) if folder and path != "-" else path


def _short_for(expand: Callable[[str], dict[str, str]]) -> BeforeValidator:
    return BeforeValidator(lambda value: expand(value) if isinstance(value, str) else value)


Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Number = Annotated[float, BeforeValidator(_not_a_switch), Field(allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
Name = Annotated[str, Field(min_length=1)]
FilePath = Annotated[Name, AfterValidator(_beside_config)]
Spec = Annotated[JsonValue, BeforeValidator(_plain)]
Size = Annotated[str, AfterValidator(_size)]
Response = Literal["linear", "nonlinear", "polynomial", "periodic"]
Many = Annotated[list[Item], BeforeValidator(_as_list)]
Distinct = Annotated[list[Item], BeforeValidator(_as_list), AfterValidator(_distinct)]
Varied = Annotated[Distinct[Name], BeforeValidator(_assignments)]  # NAME, or NAME=SPEC


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                raise UnknownKey(key, str(unknown("key", key, keys)))
        return given


class UnknownKey(ValueError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class OutputSpec(Section):
    file: Name | None = None
    pattern: Name | None = None
    column: Name | None = None
    take: Literal["first", "last", "min", "max", "all"] | None = None

    @model_validator(mode="after")
    def _one_reading(self) -> Self:
        if bool(self.pattern) == bool(self.column):
            raise ValueError("give either pattern or column")
        if self.file and (Path(self.file).is_absolute() or ".." in Path(self.file).parts):
            raise ValueError("the file must lie in the run's own folder")
        try:
            groups = re.compile(self.pattern or "()").groups
        except re.error as error:
            raise ValueError(f"cannot read the pattern: {error}") from None
        if groups != 1:
            raise ValueError(r"the pattern needs one group, about the number, as in 'MASS\s+(\S+)'")
        return self


def _by_name(given: Any) -> Any:
    """A list of outputs says only what they are called."""
    names = [given] if isinstance(given, str) else given
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return dict.fromkeys(_distinct(list(names)))
    return given


class FunctionSpec(Section):
    name: Name
    label: Name | None = None
    dim: Annotated[Whole, Field(ge=1, le=MOST_INPUTS)] | None = None
    uncertain: Varied = []
    response: Response | None = None
    inputs: Annotated[dict[Name, Spec], Field(max_length=MOST_INPUTS)] = {}
    correlations: list[tuple[Name, Name, Number]] = []
    limits: Many[Name] = []
    minimize: Name | None = None
    maximize: Name | None = None
    formula: Name | None = None
    python: Name | None = None
    command: Annotated[Many[str], Field(min_length=1)] | None = None
    outputs: Annotated[dict[Name, OutputSpec | None], BeforeValidator(_by_name)] = {}
    template: Many[FilePath] = []
    copy_: Many[FilePath] = Field([], alias="copy")
    depends_on: Many[FilePath] = []
    independent_of: Many[Name] = []
    runs: Many[FilePath] = []
    keep_in: FilePath | None = None
    timeout: Positive | None = None
    truth: bool | None = None

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        given = [key for key in ("formula", "python", "command") if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        if self.minimize and self.maximize:
            raise ValueError("give only one of minimize and maximize")
        if given and not self.inputs:
            raise ValueError(f"{given[0]} needs inputs, such as inputs: {{a: [0, 1]}}")
        if self.inputs and not given:
            raise ValueError("inputs go with a formula, python or command")
        if given and self.dim:
            raise ValueError("dim is for catalogue functions; here the inputs set it")
        return self

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for key in ("outputs", "runs", "keep_in", "timeout", "independent_of"):
            if getattr(self, key) and not (self.python or self.command):
                raise ValueError(f"{key} goes with python or command")
        for name in self.outputs.keys() & self.inputs.keys():
            raise ValueError(f"{name} is both an input and an output")
        if not self.template:
            if self.copy_ or any(self.outputs.values()):
                raise ValueError("copy, and outputs that are read from files, go with a template")
        elif not self.command:
            raise ValueError("a template goes with a command")
        elif not self.outputs or not all(self.outputs.values()):
            raise ValueError(
                "say where each output stands, as in outputs: {mass: {file: out.csv, column: m}}"
            )
        elif self.truth:
            raise ValueError("truth takes millions of runs, too many for a folder each")
        return self


class DatasetSpec(Section):
    path: FilePath
    name: str = ""
    label: Name | None = None
    targets: Distinct[Name] = []
    curve: Distinct[Name] = []  # NAME=PATTERN, or with `along` a column
    along: Name | None = None
    fidelity: Name | None = None  # COLUMN=LEVEL
    inputs: Distinct[Name] = []
    ignore: Distinct[Name] = []
    uncertain: Varied = []
    categorical: Distinct[Name] = []
    groups: Distinct[Name] = []
    group_size: Annotated[Whole, Field(ge=1)] | None = None
    known_families: bool = False
    failed: Many[Name] = []  # VALUE, or TARGET=VALUE
    test: FilePath | None = None
    join: FilePath | None = None
    encoding: Name | None = None
    response: dict[Name, Response] | Response | None = None

    @model_validator(mode="after")
    def _has_an_output(self) -> Self:
        if not self.targets and not self.curve:
            raise ValueError("give targets, or a curve")
        return self

    @property
    def title(self) -> str:
        stem = "stdin" if self.path == "-" else Path(self.path.removesuffix(".gz")).stem
        return self.label or self.name or stem


class ModelSpec(Section):
    name: Name | None = None
    class_: Name | None = Field(None, alias="class")
    label: Name | None = None
    params: dict[str, JsonValue] = {}
    tune: dict[str, Annotated[Many[JsonValue], Field(min_length=1)]] = {}

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if bool(self.name) == bool(self.class_):
            raise ValueError("give either name or class")
        for key in self.params.keys() & self.tune.keys():
            raise ValueError(f"{key} is under both params and tune")
        return self

    @property
    def title(self) -> str:
        return self.label or self.name or re.split("[.:]", self.class_ or "")[-1]


class AccuracySettings(Section):
    pass


class SpanSettings(Section):
    concepts: Annotated[Whole, Field(ge=1, le=MOST_ROWS)] = 100
    optimizer: Literal["auto", "cmaes"] = "auto"
    evaluations: Annotated[Whole, Field(ge=20, le=MOST_ROWS)] = 1000
    box: Literal["declared", "data"] = "declared"


class SensitivitySettings(Section):
    models: bool = True
    samples: Annotated[Whole, Field(ge=64, le=MOST_ROWS)] = 4096
    assume_independent: bool = False


RunCount = Annotated[Whole, Field(ge=FEWEST_ROWS, le=MOST_ROWS)]


class LoopSettings(Section):
    runs: RunCount | None = None
    batch: Annotated[Whole, Field(ge=1, le=MOST_ROWS)] = 1

    def runs_for(self, dim: int) -> int:
        return self.runs or min(30 + 15 * dim, 150)


class ReliabilitySettings(LoopSettings):
    runs: RunCount = 100
    tolerance: Annotated[Positive, Field(lt=1)] = 0.05


class OptimizationSettings(LoopSettings):
    guided: bool = True


class VerdictSettings(Section):
    good_enough: Positive = 0.3


class Studies(Section):
    accuracy: AccuracySettings = Field(default_factory=AccuracySettings)
    span: SpanSettings | None = None
    sensitivity: SensitivitySettings | None = None
    reliability: ReliabilitySettings | None = None
    optimization: OptimizationSettings | None = None
    verdict: VerdictSettings | None = None


def _study_settings(given: Any) -> Any:
    """A study that is only named gets its default settings."""
    if isinstance(given, dict):
        return {name: {} if settings is None else settings for name, settings in given.items()}
    names = given if isinstance(given, list) else [given]
    return {name: {} for name in names} if all(isinstance(n, str) for n in names) else given


class Gate(Section):
    nrmse_below: Positive
    problem: Name | None = None
    sampling: Name | None = None
    size: Name | None = None
    n: Whole | None = None
    noise: Number | None = None
    model: Name | None = None


def _name_or_class(text: str) -> dict[str, str]:
    return {"class" if re.search("[.:]", text) else "name": text}


class Config(Section):
    seed: Annotated[Whole, Field(ge=0)] = 0
    replicas: Annotated[Whole, Field(ge=1)] = 50
    functions: Many[Annotated[FunctionSpec, _short_for(lambda name: {"name": name})]] = []
    datasets: Many[DatasetSpec] = []
    sampling: Annotated[Distinct[Name], Field(min_length=1)] = ["lhs"]
    sample_sizes: Annotated[Distinct[Size], Field(min_length=1)] = ["small"]
    noise: Annotated[Distinct[Annotated[Number, Field(ge=0)]], Field(min_length=1)] = [0.0]
    test_size: Annotated[Whole, Field(ge=2, le=MOST_ROWS)] = 1000
    test_sampling: Name = "lhs"
    folds: Annotated[Whole, Field(ge=2)] = 10
    models: Annotated[
        Many[Annotated[ModelSpec, _short_for(_name_or_class)]], Field(min_length=1)
    ] = []
    studies: Annotated[Studies, BeforeValidator(_study_settings)] = Field(default_factory=Studies)
    timeout: Positive | None = None
    require: Many[Gate] = []

    @property
    def has_users_code(self) -> bool:
        return any(f.python for f in self.functions) or any(m.class_ for m in self.models)

    @model_validator(mode="after")
    def _has_a_problem(self) -> Self:
        if not self.functions and not self.datasets:
            raise ValueError("give functions or datasets; `surrobench init` prints an example")
        return self
