"""The command explore."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from surrobench.errors import InputError, check_whole
from surrobench.execution.tasks import Choice
from surrobench.inputs.copula import Correlation
from surrobench.inputs.limit import parse_limits
from surrobench.inputs.notation import Specs, variables_of
from surrobench.reporting.explorer import to_page
from surrobench.reporting.signature import check_ours
from surrobench.reporting.style import house_style
from surrobench.store.files import replace_file
from surrobench.workflows.design_request import DesignRequest, names_in
from surrobench.workflows.exploring.best import best_answer, concepts_among
from surrobench.workflows.exploring.opening import Subject, open_subject
from surrobench.workflows.exploring.overview import contents_of
from surrobench.workflows.exploring.scatter import scatter_answer, scatter_concepts
from surrobench.workflows.options import (
    FilePath,
    Names,
    TableOptions,
    check_destination,
    takes_table_options,
)
from surrobench.workflows.risk_request import Request
from surrobench.workflows.scattering import concept_table

log = logging.getLogger("surrobench")

SUFFIXES = (".html", ".htm")


@takes_table_options
def explore(
    source: Any,
    targets: Names = (),
    *,
    out: FilePath,
    title: str | None = None,
    minimize: Names = (),
    maximize: Names = (),
    minimize_span: Names = (),
    reliability: float | str | None = None,
    limits: Names = (),
    bounds: Specs | None = None,
    uncertain: Specs = (),
    correlations: Sequence[Correlation] = (),
    concepts: Any = None,
    seed: int = 0,
    function: str | None = None,
    reuse: bool = False,
    **options: Unpack[TableOptions],
) -> Path:
    """Writes one offline page: what drives each output, sliders, a map, design rules and the runs.

    Returns its path. No simulator is run.

    Parameters:
        source: A table (a DataFrame or a path), a model file, a fitted model, models by target, or
            a config (a .yaml file or a dict) whose simulator has kept runs.
        targets: The outputs, beside those that other keywords name. Default, but for a table: all.
        out: The page, which ends in .html.
        title: Its heading. Default: the source's name.
        minimize: Outputs that are to be least. Any goal adds the answer of `optimize`.
        maximize: Those that are to be greatest.
        minimize_span: Those whose span over the uncertain inputs is to be least.
        reliability: With which each limit must then hold under distributions; 0.999.
        limits: What must hold, as "stress<=350".
        bounds: Where inputs may be chosen, by name. The sliders reach there, and over the runs.
        uncertain: The inputs that scatter, as for `propagate`, whose distributions are then shown.
        correlations: Their rank correlations, as [("a", "b", 0.3)].
        concepts: A table of designs for those distributions. Default: the best, or else mid-range.
        seed: Of all randomness.
        function: The simulator's name, if the config has several.
        reuse: Whether its kept runs still hold, though its files have changed.
    """
    check_whole("seed", seed, 0)
    if (page := Path(out)).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {page}: the page's name must end in .html")
    check_destination(page, source, options.get("join"), concepts)
    check_ours(page, "written by `explore`")
    request = Request(
        names_in(targets),
        uncertain or (),
        correlations or (),
        parse_limits(limits or ()),
        concept_table(concepts, options.get("encoding")),
        tolerance=0.05,
        seed=seed,
    )
    goals, design = [*map(names_in, (minimize, maximize, minimize_span))], None
    if any(goals) or reliability is not None:
        design = DesignRequest.of(
            minimize, maximize, minimize_span, limits, bounds, uncertain, correlations, reliability
        )
    sought, choice = [name for names in goals for name in names], Choice(reuse=reuse)
    with open_subject(source, request, sought, options, function, choice) as subject:
        spaces = subject.source.stated(variables_of(bounds or {}), ())
        stated = subject.inputs.having(spaces)
        chosen = subject.best(design, seed) if design else None
        is_of_best = bool(chosen and subject.varied and request.concepts is None)
        if chosen and is_of_best:
            request = replace(request, concepts=concepts_among(chosen))
        scattered = scatter_concepts(subject, request)
        contents = contents_of(subject, stated, title or _title_of(source, subject))
        with house_style():
            answers = [best_answer(chosen, contents)] if chosen else []
            answers += [scatter_answer(subject, scattered, seed, is_of_best)] if scattered else []
            replace_file(page, to_page(replace(contents, answers=answers)))
    log.info("Wrote %s (%.1f MB).", page, page.stat().st_size / 1e6)
    return page


def _title_of(source: Any, subject: Subject) -> str:
    if subject.workshop:
        return subject.workshop.bench.name
    is_file = isinstance(source, str | os.PathLike) and source != "-"
    return Path(os.fspath(source).removesuffix(".gz")).stem if is_file else "What the runs say"
