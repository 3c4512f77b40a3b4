"""The grid of a config: its rows, and the keys under which their work is stored."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from surrobench.config import Origin
from surrobench.config.schema import Config
from surrobench.designs import ADAPTIVE
from surrobench.errors import InputError, unknown
from surrobench.execution.versions import code_key
from surrobench.models.recipe import Recipe
from surrobench.runner.failures import failures_for_page
from surrobench.runner.loops import can_choose, check_loops
from surrobench.runner.resolve import problems_of, recipes_of
from surrobench.seeds import key_of
from surrobench.studies import LOOPING, WITH_TRUTH, loop_of, studies_of
from surrobench.studies.problem import Place, Problem
from surrobench.studies.results import Row
from surrobench.studies.samples import Sample

if TYPE_CHECKING:
    from surrobench.simulators.declared import Declared
    from surrobench.tables.dataset import Dataset

log = logging.getLogger("surrobench")

MOST_CELLS = 10_000_000
FOR_FUNCTIONS = {"sampling", "sample_sizes", "noise", "test_size", "test_sampling"}


class Entry(NamedTuple):
    row: Row
    problem: Problem
    recipe: Recipe

    def place(self, replica: int) -> Place:
        return Place(self.row.sampling, self.row.n, self.row.noise, replica)


@dataclass
class Plan:
    config: Config
    origin: Origin
    problems: list[Problem]
    recipes: list[Recipe]
    entries: list[Entry]
    datasets: list["Dataset"]
    failed_runs: Sequence[dict[str, Any]] = ()  # of its simulators, once their runs are made

    @property
    def source(self) -> Path | None:
        """The config's file, or for a command on one table, the table's."""
        path = Path(self.origin.name or self.config.datasets[0].path)
        return path if path.is_file() else None

    @cached_property
    def outline(self) -> dict[str, Any]:
        """All that is needed, beside the records, to make the tables."""
        return {
            "config": self.config.model_dump(mode="json", by_alias=True, exclude_none=True),
            "problems": {problem.label: problem.about for problem in self.problems},
            "rows": sorted((entry.row for entry in self.entries), key=lambda row: row.key),
            **self._troubled_runs(),
        }

    def _troubled_runs(self) -> dict[str, list[Any]]:
        """What the page says of the tables' own runs; nothing where all is well."""
        failed = [entry for one in self.datasets for entry in failures_for_page(one.attempts)]
        failed += self.failed_runs
        wild = [sentence for one in self.datasets for sentence in one.wild]
        return {"failed_runs": failed, "wild_runs": wild} if failed or wild else {}

    @property
    def declared(self) -> list["Declared"]:
        """The user's own simulators."""
        each = (problem.simulator.declared for problem in self.problems if problem.simulator)
        return list(dict.fromkeys(filter(None, each)))

    def samples(self, entry: Entry, replica: int) -> tuple[Sample | None, Sample | None]:
        """The designs that a cell trains and is tested on."""
        training, test = entry.problem.samples(self.config, entry.place(replica))
        is_needless = entry.row.picks_points and not _is_on_design(self.config, entry.problem)
        return None if is_needless else training, test

    def on(self, problems: list[Problem]) -> "Plan":
        """For some of its problems, whose keys may have changed."""
        labelled, entries = {problem.label: problem for problem in problems}, []
        for entry in self.entries:
            if problem := labelled.get(entry.row.problem):
                record, truths = _keys(self.config, problem, entry.recipe, entry.place(0))
                row = entry.row._replace(record_key=record, truth_keys=truths)
                entries.append(Entry(row, problem, entry.recipe))
        return replace(self, problems=problems, entries=entries)

    def check_models(self) -> None:
        """Slow to start, since it loads the models."""
        sizes = {(e.recipe.label, e.row.n, e.problem.dim): e.row.problem for e in self.entries}
        positions = {recipe.label: position for position, recipe in enumerate(self.recipes)}
        for (label, n, dim), problem in sizes.items():
            with self.origin.at("models", positions[label]):
                _check_model(self.recipes[positions[label]], problem, n, dim)


def make_plan(config: Config, origin: Origin) -> Plan:
    if any(spec.command for spec in config.functions) and "replicas" not in config.model_fields_set:
        config = config.model_copy(update={"replicas": 1})  # Each is a new design to pay for.
    recipes = recipes_of(config, origin)
    per_function = len(config.sampling) * len(config.sample_sizes) * len(config.noise)
    targets = sum(len(dataset.targets) for dataset in config.datasets)

    def check_size(functions: int) -> None:
        cells = (functions * per_function + targets) * len(recipes) * config.replicas
        if cells > MOST_CELLS:
            raise InputError(
                f"{origin.describe()}the grid has {cells:,} cells, and the limit is 10 million; "
                "use fewer replicas, or split the config"
            )

    check_size(len(config.functions))
    problems, datasets = problems_of(config, origin)
    check_size(len(problems) - targets)
    check_loops(config, origin, problems, recipes)
    unused = sorted(config.model_fields_set & FOR_FUNCTIONS)
    if unused and not config.functions:
        log.warning("These settings concern functions, not datasets: %s.", ", ".join(unused))
    entries = []
    for problem in problems:
        scenarios = list(problem.scenarios(config, origin))
        for (size, place), recipe in product(scenarios, recipes):
            if place.sampling == ADAPTIVE and not can_choose(recipe):
                continue
            if _applies(recipe, problem, place.n, named=bool(config.models)):
                key = (problem.label, place.sampling, size, place.n, place.noise, recipe.label)
                row = Row(*key, *_keys(config, problem, recipe, place), recipe.picks_points)
                entries.append(Entry(row, problem, recipe))
    if not entries:
        _check_model(recipes[0], problem.label, scenarios[0][1].n, problem.dim)
        raise InputError(f"{recipes[0].label} on {problem.label}: {_obstacle(recipes[0], problem)}")
    _warn_of_mistyped_gates(config, origin, [entry.row for entry in entries])
    return Plan(config, origin, problems, recipes, entries, datasets)


def _warn_of_mistyped_gates(config: Config, origin: Origin, rows: list[Row]) -> None:
    for (position, gate), column in product(enumerate(config.require), ["problem", "model"]):
        wanted, known = getattr(gate, column), sorted({getattr(row, column) for row in rows})
        if wanted and wanted not in known:
            place = origin.describe("require", position)
            log.warning("%sthis gate will be missed: %s", place, unknown(column, wanted, known))


def _check_model(recipe: Recipe, problem: str, n: int, dim: int) -> None:
    try:
        recipe.check(n, dim)
    except InputError as error:
        raise InputError(f"{recipe.label} on {problem}: {error}") from None


def _obstacle(recipe: Recipe, problem: Problem) -> str:
    """Why a model that picks its own points cannot do so here."""
    if not recipe.picks_points:
        return ""
    if problem.simulator is None:
        return "it picks its own points, and a table is no function to call"
    if not problem.inputs.is_box:
        return "it picks its own points, and takes only inputs that are plain ranges"
    return ""


def _applies(recipe: Recipe, problem: Problem, n: int, named: bool) -> bool:
    """Where no models are named, those that cannot take a problem are left out of it."""
    if obstacle := _obstacle(recipe, problem):
        if named:
            log.info("Left out: %s on %s, since %s.", recipe.label, problem.label, obstacle)
        return False
    if not named:
        declared = problem.simulator and problem.simulator.declared
        if recipe.picks_points and declared and declared.solver.is_program:
            return False  # It would make runs of its own.
        try:
            _check_model(recipe, problem.label, n, problem.dim)
        except InputError as error:
            log.info("Left out: %s.", error)
            return False
    return True


def box_follows_design(config: Config) -> bool:
    return bool(config.studies.span and config.studies.span.box == "data")


def _is_on_design(config: Config, problem: Problem) -> bool:
    """Whether even a model that picks its own points needs the design that the others get."""
    return box_follows_design(config) or not problem.has_test_design


def _keys(
    config: Config, problem: Problem, recipe: Recipe, place: Place
) -> tuple[str, dict[str, tuple[str, bool]]]:
    """Labels are left out, so that equal work is done once."""
    studies = config.studies.model_dump(exclude={"verdict": {"good_enough"}})
    loops = {name: asked for name in LOOPING if (asked := studies.pop(name))}
    varied = [(problem.inputs.index(name), v and v.key) for name, v in problem.uncertain.items()]
    uncertain, (sampling, n, noise, _) = varied if config.studies.span else None, place
    common = [code_key(), config.seed, problem.key, config.test_sampling]
    on_design = not recipe.picks_points or _is_on_design(config, problem)
    settings = [recipe.key, studies, uncertain, config.folds, config.test_size]
    record_key = key_of(common, settings, on_design and sampling, n, noise)
    truth_keys = {}
    if problem.knows_truth:
        for name in WITH_TRUTH:
            if name in studies_of(config):
                own = (studies[name], uncertain) if name == "span" else None
                per_design = name == "span" and box_follows_design(config)
                truth_keys[name] = (
                    key_of(common, name, own, per_design and [sampling, n]),
                    per_design,
                )
    for name, asked in loops.items():
        if (goal := problem.goal(name)) and can_choose(recipe):
            truth_keys[loop_of(name)] = key_of(common, name, goal, recipe.key, asked), True
            if problem.knows_truth and name == "reliability":
                truth_keys[name] = key_of(common, name, goal), False
    return record_key, truth_keys
