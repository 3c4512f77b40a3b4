"""A result folder's tables, and the order in which the report shows problems and models."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import pandas as pd

from surrobench.config.schema import ModelSpec
from surrobench.store.csv_text import read_result, read_result_in_parts
from surrobench.store.folder import Folder
from surrobench.studies.results import KEY, SCENARIO

SETTING = ["sampling", "size", "noise"]
OF_TABLES = ("cv", "holdout")  # the samplings of a user's table


class Tables:
    def __init__(self, folder: Folder) -> None:
        self.path, self.manifest = folder.path, folder.manifest
        self.config: dict[str, Any] = self.manifest.get("config", {})
        self._read: dict[str, pd.DataFrame] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.get("tables", ())

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._read:
            self._read[name] = read_result(self.path / f"{name}.csv")
        return self._read[name]

    def defined(self, name: str, *columns: str) -> pd.DataFrame:
        """The rows that have a value in each of these columns; none if the table is absent."""
        if name not in self:
            return pd.DataFrame(columns=list(dict.fromkeys([*KEY, *columns])))
        return self[name].dropna(subset=list(columns))

    def picked(self, name: str, pick: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
        """What `pick` keeps of each part of a table that may take gigabytes."""
        parts = read_result_in_parts(self.path / f"{name}.csv")
        return pd.concat(map(pick, parts), ignore_index=True)

    @property
    def only_table(self) -> dict[str, Any] | None:
        """Its entry in the config, if the study is of one table and nothing else."""
        datasets = self.config.get("datasets", ())
        return datasets[0] if len(datasets) == 1 and not self.config.get("functions") else None

    @cached_property
    def keys(self) -> pd.DataFrame:
        return self.defined("nrmse")[KEY]

    @cached_property
    def declared_models(self) -> list[str]:
        """In the config's order, so that a model added at its end leaves the others' colours."""
        titles = [ModelSpec.model_validate(spec).title for spec in self.config.get("models", ())]
        present = sorted(set(self.keys["model"]))
        return list(dict.fromkeys([*(title for title in titles if title in present), *present]))

    @cached_property
    def models(self) -> list[str]:
        """By average rank."""
        ranks = self.average_ranks("nrmse")
        return list(dict.fromkeys([*ranks["model"], *self.declared_models]))

    def average_ranks(self, metric: str) -> pd.DataFrame:
        ranks = self.defined("average_rank", "metric", "group", "average_rank")
        ranks = ranks[(ranks["metric"] == metric) & (ranks["group"] == "all")]
        return ranks.sort_values("average_rank", kind="stable")

    def levels(self, factor: str) -> list[Any]:
        """In the config's order."""
        declared = self.config.get("sample_sizes" if factor == "size" else factor, [])
        present = list(self.keys[factor].unique())
        return list(dict.fromkeys([*(level for level in declared if level in present), *present]))

    def in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        """By setting, in the config's order, and otherwise as they are."""

        def positions(column: pd.Series) -> pd.Series:
            return column.map({level: i for i, level in enumerate(self.levels(str(column.name)))})

        return rows.sort_values(SETTING, key=positions, kind="stable")

    def first_settings(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of each problem, the rows of the first setting that has any."""
        first = self.in_order(rows[SCENARIO].drop_duplicates()).drop_duplicates("problem")
        return rows.merge(first, on=SCENARIO)

    def best_first(self, rows: pd.DataFrame) -> list[str]:
        """The models of these rows of one scenario, by their rank in it."""
        ranked = rows[KEY].drop_duplicates().merge(self["rank"], on=KEY)
        return list(ranked.sort_values("rank", kind="stable")["model"])


def setting_name(sampling: str, size: str, noise: float) -> str:
    if sampling in OF_TABLES:
        return "cross-validation" if sampling == "cv" else "test table"
    return f"{sampling}, size {size}, noise {noise:g}"


def settings_of(rows: pd.DataFrame) -> str:
    settings = rows[SETTING].drop_duplicates().itertuples(index=False)
    return "; ".join(dict.fromkeys(setting_name(*setting) for setting in settings))


def by_setting(tables: Tables, rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Users' tables of any size share a setting."""
    rows = tables.in_order(rows)
    names = [setting_name(*setting) for setting in zip(*(rows[c] for c in SETTING), strict=True)]
    return list(rows.groupby(pd.Series(names, index=rows.index, dtype=str), sort=False))
