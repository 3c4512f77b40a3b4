"""The commands that put one model of a table to use: span, sobol, fit and predict."""

import math
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surrobench.cli import options, terminal
from surrobench.cli.terminal import say
from surrobench.errors import InputError

if TYPE_CHECKING:
    from surrobench.runner.questions import Inquiry
    from surrobench.tables.dataset import Dataset

MODEL = options.models(
    'The model. Of several, or of all with "best", the most accurate is used.  [default: auto]'
)
INDICES_WORTH_SHOWING = 0.005


@contextmanager
def _inquiry(
    models: tuple[str, ...], jobs: int | None, **given: Any
) -> Iterator[tuple["Inquiry", "Dataset"]]:
    config, origin = options.table_config(
        given, models=() if "best" in models else models or "auto"
    )
    from surrobench.runner.driver import open_pool
    from surrobench.runner.resolve import recipes_of

    recipes = recipes_of(config, origin)
    with closing(open_pool(config, jobs)) as pool, terminal.progress_bar() as progress:
        from surrobench.runner.datasets import load_problems
        from surrobench.runner.questions import Inquiry

        with options.suggesting_inputs():
            dataset, problems = load_problems(config.datasets[0], config.folds)
        yield Inquiry(config, problems, recipes, pool, progress), dataset


@click.command()
@options.TABLE
@options.columns("-u", "--uncertain", required=True, help="An uncertain input; repeatable.")
@click.option("--concepts", metavar="TABLE", help="The designs to judge.  [default: TABLE's rows]")
@options.BOUNDS
@MODEL
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw the bands: .svg, .pdf or .png."
)
@click.option("--against", metavar="COL", help="The design input along the plot's horizontal axis.")
def span(
    concepts: str | None,
    bounds: dict[str, Any],
    plot: Path | None,
    against: str | None,
    **given: Any,
) -> None:
    """The least and greatest prediction of each concept over the uncertain inputs."""
    if against and not plot:
        raise InputError("--against goes with --plot FILE")
    with _inquiry(**given) as (inquiry, dataset):
        from surrobench.runner.answers import box_with, concepts_of, span_table
        from surrobench.tables.lookup import find_column

        boxes = [box_with(problem, bounds, problem.uncertain) for problem in inquiry.problems]
        shown, X = concepts_of(dataset, concepts, boxes[0])
        if plot:
            from surrobench.report.bands import check_plot

            _check_destination(plot, given["path"], given["join"], concepts)
            check_plot(plot)
            against = against and find_column(shown, against)
        table = span_table(inquiry, boxes, shown, X)
    if plot:
        from surrobench.report.bands import plot_bands

        plot_bands(table, shown[against] if against else None, plot)
    main = ["target", "span", "minimum", "maximum", "nominal", "span_low", "span_high"]
    terminal.show(table, [shown.columns[0], *main])
    _warn_of_extrapolation(table)


@click.command()
@options.TABLE
@options.BOUNDS
@MODEL
@click.option(
    "--assume-independent", is_flag=True, help="Go on though inputs determine each other."
)
def sobol(bounds: dict[str, Any], assume_independent: bool, **given: Any) -> None:
    """Which inputs matter, by Sobol indices, and which can be dropped."""
    with _inquiry(**given) as (inquiry, dataset):
        from surrobench.runner.answers import box_with, sobol_table
        from surrobench.runner.datasets import check_independent

        if not assume_independent:
            check_independent(dataset, "--assume-independent")
        boxes = [box_with(problem, bounds, range(problem.dim)) for problem in inquiry.problems]
        table = sobol_table(inquiry, boxes)
    if sys.stdout.isatty():
        table = table[~(table["value"].abs() < INDICES_WORTH_SHOWING)]
        say(f"Indices under {INDICES_WORTH_SHOWING} are printed only to a pipe or file.")
    terminal.show(table, ["target", "model", "cv_nrmse", "index", "inputs", "value", "low", "high"])


@click.command()
@options.TABLE
@click.option("--save", type=options.PATH, metavar="FILE", help="Where to store the model.")
@click.option("--equation", is_flag=True, help="Print the model: mars, quadratic or linear.")
@MODEL
def fit(save: Path | None, equation: bool, models: tuple[str, ...], **given: Any) -> None:
    """Fit a model to your table, and store it or print its equation."""
    if not save and not equation:
        raise InputError("give --save FILE, --equation, or both")
    if equation and (not models or "best" in models):
        models = ("linear", "quadratic", "mars")
    with _inquiry(models, **given) as (inquiry, dataset):
        from surrobench.inputs import Inputs
        from surrobench.models import saved, storage
        from surrobench.models.provenance import Provenance
        from surrobench.runner.questions import fitted_model

        if save:
            _check_destination(save, given["path"], given["join"])
            storage.check_replaceable(save)
        for recipe in inquiry.recipes:
            if save and not isinstance(recipe.model, str):
                raise InputError(saved.ONLY_BUILT_IN)
            if equation and not hasattr(recipe.build(0), "equation"):
                raise InputError(f"{recipe.label} has no equation; mars, quadratic and linear do")
        answers = inquiry.ask(fitted_model, [()] * len(inquiry.problems))
    by_target = {choice.problem.target.name: model for choice, model in answers}
    if save:
        for choice, model in answers:
            inputs = Inputs.of_columns(model.input_bounds_.T, dataset.inputs, dataset.levels)
            inputs.constants.update(dataset.constants)
            model.describe(Provenance(inputs, cv_nrmse=choice.nrmse))
        storage.save(by_target, save)
        say(f"Saved to {save}")
    if equation:
        for name, model in by_target.items():
            terminal.write(f"{name} = {model.equation(dataset.inputs, dataset.levels)}\n".encode())


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("path", metavar="TABLE")
@options.JOBS
def predict(file: Path, path: str, jobs: int | None) -> None:
    """Add a stored model's predictions to a table."""
    from surrobench.execution.local import LocalPool
    from surrobench.models.storage import load_all
    from surrobench.runner.prediction import predict_table
    from surrobench.tables.reader import read_table

    stored, given = load_all(file), read_table(path)
    with closing(LocalPool(jobs, may_fork=True)) as pool, terminal.progress_bar() as progress:
        table = predict_table(stored, given, pool, progress)
    terminal.show(table, [table.columns[0], *table.columns[given.shape[1] :]])
    _warn_of_extrapolation(table)


def _check_destination(path: Path, *read: str | None) -> None:
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise InputError(f"cannot write {path}: {cause}")
    if path.resolve() in [Path(name).resolve() for name in read if name]:
        raise InputError(f"{path} is one of the tables, and would be lost; choose another name")


def _warn_of_extrapolation(table: Any) -> None:
    outside = table["extrapolation"][table["extrapolation"] > 0]
    if len(outside):
        by = f", by up to {outside.max():.1%} of its width" if outside.max() < math.inf else ""
        say(
            f"{len(outside):,} of {len(table):,} rows reach outside the training range{by}; "
            "see the column `extrapolation`."
        )


COMMANDS = (span, sobol, fit, predict)
