"""The `Study` class: a table of runs together with what the user wants from it.

Each method only hands over to the folder of its capability, which it imports on first use. Imports take about as long
as a small study does, so nobody waits for a capability that they do not use.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from setpoint._support.arguments import as_dictionaries, suggests_keywords, worker_count
from setpoint._support.jobs.threads import single_threaded
from setpoint.data.dataset import Dataset
from setpoint.data.source import StudySource
from setpoint.data.tables.frames import table_from_frame
from setpoint.data.tables.table import Table
from setpoint.errors import SpecError
from setpoint.reporting.tables import roles_text
from setpoint.spec.building import build_spec
from setpoint.spec.declared import Factor, Mixture, Response, Spec
from setpoint.spec.file import read_spec
from setpoint.spec.methods import Pipeline

if TYPE_CHECKING:
    from setpoint.anova.result import Anova
    from setpoint.comparison.result import Comparison
    from setpoint.design.result import Design
    from setpoint.fitting.fit import Fit
    from setpoint.fitting.model import Model
    from setpoint.recommendation.result import Result
    from setpoint.suggestion.result import Suggestion
    from setpoint.window.result import Window


class Study:
    """A table of runs together with what you want from it.

    The arguments after `data` are the keys of a study file.

    Args:
        data: The runs, as a DataFrame or a table's path. A study that is only being planned has none.
        factors: What was varied. It maps each name to a dictionary or a `Factor`, or is a list of names. Without any,
            the table's other columns are the factors.
        responses: What was measured. It maps each name to a dictionary, a `Response` or a goal such as `"maximize"`,
            or is a list of names.
        constraints: Inequalities that every setting must meet, such as `"speed * feed <= 60"`.
        mixture: The factors that add up to a fixed total. By default they are found; False says that there are none.
        derived: Further inputs of the models, as a formula of the factors for each name.
        ignore: Columns that are neither factors nor responses.
        other_factors: Whether the remaining columns are factors too, beside those named.
        group: A column such as a lot. Runs that share its value are held out together.
        unit: A column that names the part on which each row was measured.
        time: The column that orders a log. By default it is found; False says that there is none.
        block: The column of a design's blocks. By default it is found; False says that there is none.
        model: The model or pipeline of every response that names none.
        folds: The number of folds for validation. By default it follows from the number of runs.
        pipelines: Named pipelines, as dictionaries or `Pipeline` records.
        physics: Which derived columns the pipelines take for physical features.
        materials: The `table` of material grades, as a path or a DataFrame, and the `columns` that name a grade.
        optimiser: An optimiser's name, or a dictionary with its `method` and settings, to search with.
        units: The unit in which each column's limits and bounds were typed.
        sheet: The worksheet to read.
        encoding: The encoding of a text file, if it is not recognised.
        decimal: The decimal mark of a text file, if that is not clear.

    Raises:
        SpecError: If the arguments contradict each other. The table is read on first use.
    """

    @suggests_keywords
    def __init__(
        self,
        data: pd.DataFrame | Table | str | PathLike[str] | None = None,
        factors: Mapping[str, Factor | Mapping[str, Any]] | Sequence[str] = (),
        responses: Mapping[str, Response | Mapping[str, Any] | str] | Sequence[str] = (),
        *,
        constraints: Sequence[str] = (),
        mixture: Mixture | Mapping[str, Any] | Literal[False] | None = None,
        derived: Mapping[str, str] | None = None,
        ignore: Sequence[str] = (),
        other_factors: bool = False,
        group: str | None = None,
        unit: str | None = None,
        time: str | Literal[False] | None = None,
        block: str | Literal[False] | None = None,
        model: str = "auto",
        folds: int | None = None,
        pipelines: Mapping[str, Pipeline | Mapping[str, Any]] | None = None,
        physics: Sequence[str] | None = None,
        materials: Mapping[str, Any] | None = None,
        optimiser: str | Mapping[str, Any] | None = None,
        units: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: Literal[".", ","] | None = None,
    ) -> None:
        materials, grades_table = _split_off_grades(materials)
        keys = {
            "factors": _by_name(factors),
            "responses": _responses_by_name(responses),
            "constraints": constraints,
            "mixture": mixture,
            "derived": derived,
            "ignore": ignore,
            "other_factors": other_factors,
            "group": group,
            "unit": unit,
            "time": time,
            "block": block,
            "model": model,
            "folds": folds,
            "pipelines": pipelines,
            "physics": physics,
            "materials": materials,
            "optimiser": optimiser,
            "units": units,
            "sheet": sheet,
            "encoding": encoding,
            "decimal": decimal,
        }
        stated = {key: value for key, value in keys.items() if value is not None}
        spec = build_spec(as_dictionaries(stated), "Study")
        runs = None if data is None else _table_or_path(data, "the table")
        inputs = tuple(table for table in (runs, grades_table) if isinstance(table, Path))
        self.source = StudySource(spec, runs, grades_table, inputs)

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Self:
        """Open a study file.

        Args:
            path: The `.toml` file. The tables that it names are looked for beside it.
        """
        path = Path(path)
        spec = read_spec(path)
        runs = None if spec.data is None else path.parent / spec.data
        grades_table = path.parent / spec.materials.table if spec.materials else None
        inputs = tuple(file for file in (runs, path, grades_table) if file)
        return cls._of(StudySource(spec, runs, grades_table, inputs))

    @classmethod
    def from_spec(cls, spec: Spec, table: Path | None, *other_inputs: Path) -> Self:
        """Make a study of a spec that has already been built.

        Args:
            spec: What was declared.
            table: The path of the table of runs, if there is one.
            *other_inputs: Further files that no result may overwrite.
        """
        inputs = (table, *other_inputs) if table else other_inputs
        return cls._of(StudySource(spec, table, inputs=inputs))

    @classmethod
    def _of(cls, source: StudySource) -> Self:
        study = cls.__new__(cls)
        study.source = source
        return study

    def with_runs(self, runs: pd.DataFrame | Table | None) -> Self:
        """Return a study with the same declarations, but another table of runs.

        Args:
            runs: The new table, or None for a study without runs.
        """
        table = None if runs is None else _table_or_path(runs, "the table")
        return self._of(replace(self.source, runs=table))

    @property
    def spec(self) -> Spec:
        """What was declared. After another is assigned, the table is read and checked afresh."""
        return self.source.spec

    @spec.setter
    def spec(self, spec: Spec) -> None:
        if not isinstance(spec, Spec):
            raise SpecError(f"A study's spec must be a Spec, not a {type(spec).__name__}. Make a new Study instead.")
        self.source = replace(self.source, spec=spec)

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that the study came from."""
        return self.source.inputs

    @property
    def has_table(self) -> bool:
        """Whether there is a table of runs to read."""
        return self.source.has_table

    @property
    def table(self) -> Table:
        """The table of runs as it was read."""
        return self.source.table

    @property
    def dataset(self) -> Dataset:
        """The finished runs as plain arrays, with the names of the models and pipelines checked."""
        from setpoint.fitting.pipelines.recipes import with_checked_methods

        return with_checked_methods(self.source.dataset)

    def roles(self) -> str:
        """Return each column's role, and what was assumed about it, as a table of text."""
        return roles_text(self.dataset)

    @suggests_keywords
    def run(self, seed: int = 0, jobs: int | None = None, *, follow_up: bool = True) -> Result:
        """Validate a model of each response, and recommend a setting.

        Args:
            seed: The seed of every random choice. The result depends on it, and never on `jobs`.
            jobs: How many workers to use. By default, one for each core.
            follow_up: Whether also to find what the report shows after the answer: which factors matter, the process
                window and the runs to make next. Turn it off in a loop that needs only the recommendation.

        Returns:
            The recommendation, with a verdict for each response.
        """
        from setpoint.recommendation.result import run_study

        return run_study(self.source, seed, worker_count(seed, jobs), follow_up=follow_up)

    def validate(self, seed: int = 0, jobs: int | None = None) -> Fit:
        """Fit and validate the models, and keep their held-out predictions and the notes on the data.

        Args:
            seed: The seed of every random choice.
            jobs: How many workers to use. By default, one for each core.
        """
        from setpoint.fitting.fit import fit_study

        workers = worker_count(seed, jobs)
        dataset = self.dataset
        with single_threaded():
            return fit_study(dataset, seed, workers)

    @suggests_keywords
    def fit(self, seed: int = 0, jobs: int | None = None) -> Model:
        """Fit and validate a model of each response, without searching for a setting.

        Args:
            seed: The seed of every random choice.
            jobs: How many workers to use. By default, one for each core.
        """
        return self.validate(seed, jobs).model

    @suggests_keywords
    def design(
        self,
        kind: str | None = None,
        runs: int | None = None,
        *,
        augment: bool = False,
        centre_points: int | None = None,
        replicates: int | None = None,
        blocks: int = 1,
        terms: str | None = None,
        levels: int | None = None,
        resolution: int | None = None,
        alpha: str | float | None = None,
        criterion: str | None = None,
        seed: int = 0,
    ) -> Design:
        """Plan an experiment. Whatever is left as None is chosen to suit the factors and the budget.

        Args:
            kind: The kind of design, such as `central-composite` or `optimal`.
            runs: The number of new runs, centre points and replicates included.
            augment: Whether the runs add to those of the study's table.
            centre_points: The number of runs at the centre.
            replicates: How often each run is made.
            blocks: The number of blocks, such as days or lots.
            terms: The model that the design must support: a name such as `quadratic`, or listed terms.
            levels: The number of levels of each factor in a factorial or uniform design.
            resolution: The least resolution of a fractional design.
            alpha: How far out a central composite design's axial points lie, by name or as a number.
            criterion: What an optimal design optimises, `D` or `I`.
            seed: The seed of the search and of the order of the runs.

        Returns:
            The run sheet, and what the design can estimate.
        """
        from setpoint.design.request import DesignRequest
        from setpoint.design.result import design_study

        worker_count(seed, 1)  # a design needs no workers, but this also checks the seed
        request = DesignRequest(
            kind=kind,
            runs=runs,
            centre_points=centre_points,
            replicates=replicates,
            blocks=blocks,
            terms=terms,
            levels=levels,
            resolution=resolution,
            alpha=alpha,
            criterion=criterion,
        )
        return design_study(self.source, request, augment=augment, seed=seed)

    @suggests_keywords
    def anova(
        self,
        terms: str | None = None,
        *,
        reduce: bool = False,
        alpha: float = 0.1,
        split: str | None = None,
        power: float = 1,
    ) -> Anova:
        """Fit a polynomial to each response, and test its terms.

        Args:
            terms: A model's name such as `quadratic`, or listed terms. By default, the richest that the runs support.
            reduce: Whether to drop terms that are not significant, keeping the hierarchy.
            alpha: With `reduce`, the p-value above which a term goes.
            split: A factor whose levels are analysed apart.
            power: The power of the responses to analyse; 0 is the logarithm.

        Returns:
            The table, the equation and the diagnostics of each response.
        """
        from setpoint.anova.result import analyse_study

        return analyse_study(self.source, terms, reduce=reduce, alpha=alpha, split=split, power=power)

    @suggests_keywords
    def suggest(self, count: int = 4, *, augment: bool = False, seed: int = 0, jobs: int | None = None) -> Suggestion:
        """Choose the runs to make next. Before there are any results, they fill the space.

        Args:
            count: How many runs to choose.
            augment: Whether the sheet has the table's own runs before the new ones.
            seed: The seed of every random choice.
            jobs: How many workers to use. By default, one for each core.

        Returns:
            The runs, the reason for each, and whether further runs are likely to pay.
        """
        from setpoint.suggestion.result import suggest_runs

        return suggest_runs(self.source, count, augment=augment, seed=seed, jobs=worker_count(seed, jobs))

    @suggests_keywords
    def window(
        self,
        probability: float = 0.95,
        at: Mapping[str, object] | None = None,
        *,
        seed: int = 0,
        jobs: int | None = None,
    ) -> Window:
        """Run the study, and find the widest factor ranges within which a part stays in spec.

        Args:
            probability: The chance that one part meets every limit, at the worst place in the window.
            at: A setting of your own to assess and to build the window around. By default, the recommended one.
            seed: The seed of every random choice.
            jobs: How many workers to use. By default, one for each core.

        Returns:
            The ranges, and the share of bad parts to expect.
        """
        from setpoint.recommendation.result import window_of_study

        return window_of_study(self.source, probability, at, seed=seed, jobs=worker_count(seed, jobs))

    @suggests_keywords
    def compare(
        self,
        *,
        models: str | Sequence[str] | None = None,
        features: str | Sequence[str] | None = None,
        materials: str | Sequence[str] | None = None,
        selectors: str | Sequence[str] | None = None,
        tuner: str | None = None,
        most_features: int | None = None,
        exhaustive: bool = False,
        folds: int | None = None,
        by: Literal["rmse", "mae"] = "rmse",
        split: float | None = None,
        test_rows: str | Sequence[int] | Sequence[str] | None = None,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
        resume: str | PathLike[str] | None = None,
    ) -> Comparison:
        """Score models, feature strategies and selectors on the same held-out runs.

        Every combination of the first five arguments is scored, and `all` stands for every name. If none of them is
        stated, a standard selection is scored.

        Args:
            models: Models, or the study's pipelines, such as `["linear", "svr"]`.
            features: Any of `original`, `expanded`, `physics` and `expanded+physics`.
            materials: Any of `none`, `category`, `raw` and `pca`.
            selectors: Any of `none`, `shap`, `mic`, `mrmr`, `boruta`, `rfe` and `genetic`.
            tuner: `bayesian`, `bayesian-pi`, `grid` or an optimiser's name.
            most_features: The most features that a selector may keep.
            exhaustive: Whether a selector scores every number of features.
            folds: The number of folds. By default 10, or 5 for a large table.
            by: The error to rank by.
            split: Also score one split that holds out this share of the runs.
            test_rows: Also score one split that holds out these rows of the file.
            seed: The seed of every random choice.
            jobs: How many workers to use. By default, one for each core.
            scheduler: The address of a Dask scheduler to run the fits on.
            resume: A file that records each fit as it ends, so that an interrupted comparison goes on from there.

        Returns:
            A leaderboard for each response, which says what is within noise.
        """
        from setpoint.comparison.entries import Choices
        from setpoint.comparison.result import compare_study
        from setpoint.spec.building import build_record

        workers = worker_count(seed, jobs)
        options = {
            "models": models,
            "features": features,
            "materials": materials,
            "selectors": selectors,
            "tuner": tuner,
            "most_features": most_features,
            "exhaustive": exhaustive,
            "folds": folds,
            "by": by,
            "split": split,
            "test_rows": test_rows,
        }
        choices = build_record(Choices, as_dictionaries(options), "compare")
        return compare_study(self.source, choices, seed=seed, jobs=workers, scheduler=scheduler, resume=resume)


def _table_or_path(data: pd.DataFrame | Table | str | PathLike[str], name: str) -> Table | Path:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return table_from_frame(data, name)
    return Path(data)


def _split_off_grades(materials: Mapping[str, Any] | None) -> tuple[Mapping[str, Any] | None, Table | Path | None]:
    """Return `materials` with its table of grades replaced by the table's name, and the table itself."""
    materials = as_dictionaries(materials)
    if not isinstance(materials, dict) or not isinstance(materials.get("table"), pd.DataFrame | PathLike | str):
        return materials, None
    table = _table_or_path(materials["table"], "the table of grades")
    return materials | {"table": table.name}, table


def _by_name(entries: Mapping[str, Any] | Sequence[str] | None) -> dict[str, Any]:
    """Return factors or responses as a dictionary. A name, or a list of names, stands for entries with all defaults."""
    if isinstance(entries, Mapping):
        return dict(entries)
    if isinstance(entries, str):
        return {entries: {}}
    if entries is None:
        return {}
    return {name: {} for name in entries}


def _responses_by_name(entries: Mapping[str, Any] | Sequence[str]) -> dict[str, Any]:
    """Return the responses as a dictionary, in which a goal's name stands for a response with that goal."""
    return {name: {"goal": entry} if isinstance(entry, str) else entry for name, entry in _by_name(entries).items()}
