"""Fitting a monitor, and scoring it on tools that it never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setpoint._numerics.arrays import Matrix
from setpoint._numerics.validation.calibration import LEVEL
from setpoint._support.arguments import suggests_keywords, worker_count
from setpoint._support.jobs.bars import progress
from setpoint._support.jobs.threads import single_threaded
from setpoint._support.names import distinct_name, name_key, names_in, one_of
from setpoint.errors import SpecError
from setpoint.messages import Note, Phrase
from setpoint.monitor.cuts import Cuts, read_cuts, stated_roles
from setpoint.monitor.document import monitor_document
from setpoint.monitor.estimators.catalogue import BASELINES, MODELS, PAPER_MODELS
from setpoint.monitor.estimators.network_settings import complete_settings
from setpoint.monitor.findings import Correlation, monitor_findings, response_correlations
from setpoint.monitor.in_service import Monitor
from setpoint.monitor.leaderboard import ModelScore, rank_models
from setpoint.monitor.model import FittedMonitor, MonitoredResponse, checked_limits
from setpoint.monitor.tracking import interval_columns
from setpoint.monitor.validation import assess, cross_validate, never_falls, plan_tool_folds
from setpoint.reporting.document import Document
from setpoint.reporting.records import json_bytes, json_ready
from setpoint.reporting.result import BaseResult
from setpoint.reporting.saving import write_folder
from setpoint.signals.cut_table import CutsSource, open_cuts, recipe_for


@dataclass(frozen=True, repr=False, eq=False)
class MonitorResult(BaseResult):
    """A fitted monitor, and how well it estimated the tools that were left out.

    Attributes:
        monitor: The monitor, fitted to all cuts, to use on new tools.
        cuts: The cuts that it learned from, with the role of each column.
        method: How it was checked, such as `leaving one tool out`.
        estimates: Its estimate of each cut when that cut's tool was left out, with a column for each response. It is
            NaN where no fold tests the cut.
        low: The lower end of each such estimate's 95% interval.
        high: The upper end.
        scores: The errors by response, and then by model, the best first.
        correlations: How the measured responses go together.
        findings: What to know about the models and the responses.
        seed: The seed of the random draws.
        inputs: The table's file, if it has one, which `save` will not replace.
    """

    monitor: Monitor
    cuts: Cuts
    method: str
    estimates: Matrix
    low: Matrix
    high: Matrix
    scores: dict[str, dict[str, ModelScore]]
    correlations: list[Correlation]
    findings: list[Note]
    seed: int
    inputs: tuple[Path, ...]

    @property
    def responses(self) -> pd.DataFrame:
        """A row for each response, with its `verdict`, its errors such as `mae`, and its intervals' `coverage`."""
        return pd.DataFrame.from_dict(self._response_rows(), orient="index")

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each response and model, with its errors and how it stands against the model that was kept."""
        return pd.DataFrame(self._leaderboard_rows())

    @property
    def held_out(self) -> pd.DataFrame:
        """Each cut's measured values, and its estimates by a model that never saw its tool.

        Rows are numbered as in messages. The column `index` has each cut's label in the DataFrame that you gave.
        """
        cuts = self.cuts
        rows = np.arange(len(cuts.y))
        columns: dict[str, Any] = {}

        def add(wanted: str, values: Any) -> None:
            columns[distinct_name(wanted, [*columns, *cuts.responses])] = values

        add("tool", np.array(cuts.tools, dtype=object)[cuts.history.tool])
        add("cut", cuts.history.count.astype(int))
        for response, name in enumerate(cuts.responses):
            columns[name] = cuts.y[:, response]
            for column, values in zip(interval_columns(name), (self.estimates, self.low, self.high), strict=True):
                add(column, values[:, response])
        add("index", cuts.table.index_labels(rows))
        return pd.DataFrame(columns, index=pd.Index(cuts.table.row_numbers(rows), name="row"))

    @property
    def warnings(self) -> list[Note]:
        """Everything to know about the models, the table and the recordings."""
        return [*self.findings, *self.cuts.notes]

    def document(self) -> Document:
        """Return the roles, the verdicts and the leaderboards, and for a page each tool's estimates as curves."""
        return monitor_document(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `result.json`."""
        record = {
            "responses": self._response_rows(),
            "model": self.monitor.fitted.model,
            "leaderboard": self._leaderboard_rows(),
            "correlations": [
                {"responses": [pair.first, pair.second], "pearson": pair.pearson} for pair in self.correlations
            ],
            "columns": asdict(self.cuts.columns),
            "warnings": self.warnings,
            "seed": self.seed,
        }
        return json_ready(record)

    def files(self) -> dict[str, bytes]:
        """Return the content of the files that `save` writes, by name."""
        with progress("Writing the report"):
            return {
                "report.html": self.report().encode(),
                "model.setpoint": self.monitor.fitted.to_bytes(),
                "result.json": json_bytes(self.to_dict()),
            }

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `report.html`, `model.setpoint` and `result.json`: all of them or, on any failure, none.

        Args:
            folder: Where to write them. A file there that you have changed is not replaced.

        Returns:
            Their paths.
        """
        check_not_a_run(Path(folder))
        return write_folder(self.files(), folder, self.inputs)

    def _response_rows(self) -> dict[str, dict[str, Any]]:
        fitted = self.monitor.fitted
        rows = {}
        for name, response in fitted.responses.items():
            score = self.scores[name][fitted.model]
            row = asdict(response.assessment)
            del row["settings"]  # for a monitor this field counts tools, so its name would mislead
            rows[name] = row | {
                "coverage": response.assessment.coverage,
                "mae_by_tool": dict(score.mae_by_tool),
                "random_split_mae": score.random_split_mae,
                "grows": response.grows,
            }
        return rows

    def _leaderboard_rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, by_model in self.scores.items():
            rows += [{"response": name} | score.to_dict() for score in by_model.values()]
        return rows


@suggests_keywords
def fit_monitor(
    cuts: CutsSource,
    responses: str | Sequence[str],
    group: str | None = None,
    *,
    model: str = "default",
    compare: str | Sequence[str] = (),
    network: Mapping[str, object] | None = None,
    limits: Mapping[str, float] | None = None,
    time: str | None = None,
    parameters: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    channels: Sequence[str] | None = None,
    rate: float | None = None,
    trim: str | None = None,
    window: float | None = None,
    wavelet: str | None = None,
    level: int | None = None,
    band_energies: bool | None = None,
    file_column: str | None = None,
    folder: str | PathLike[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> MonitorResult:
    """Learn to estimate wear, roughness or other responses from each cut's signals, and check that on tools left out.

    No model is picked by its score: the one that is kept is the one that you name.

    Args:
        cuts: A table of cuts, as a DataFrame or a file, with each tool's in cutting order. It has the names of their
            recordings, the features from `extract_signals`, or features of your own.
        responses: The columns to estimate. They need not be measured at every cut.
        group: The column that names each cut's tool. Without it all cuts are one tool's, and later ones are estimated
            from earlier ones.
        model: The model to keep: `"default"`, `"without-signals"`, `"mean"`, `"svr"`, or one of the paper's
            `"tuned-svr"`, `"tuned-kelm"`, `"denoising"`, `"contractive"`, `"single-task"` and `"network"`.
        compare: Further models to score beside the first four. `"paper"` stands for the paper's six.
        network: Settings of the network, such as `{"epochs": 300}`. The command calls it `--set`.
        limits: The value of a response at which to change the tool, such as `{"wear": 150}`. The command calls it
            `--at-most`.
        time: The column of the tool's cutting time so far. By default one that is so named, or else cuts are counted.
        parameters: The columns of cutting parameters. By default they are recognised. The command calls it `--factor`.
        features: The columns of features of your own. By default they are recognised.
        ignore: The columns to leave out, such as any that is not known while a tool is in service.
        channels: The channels of the recordings to use. By default, all.
        rate: The samples a second. It overrules what the recordings state.
        trim: `"auto"`, or what to cut off each end of a recording, as in `"10%"` or `"0.5s:2s"`.
        window: Average each cut's features over windows of this many seconds.
        wavelet: The wavelet, as PyWavelets names it. By default `"db3"`.
        level: The depth of the wavelet packets. By default 4.
        band_energies: Whether to add the energy of every band above the lowest.
        file_column: The column of file names. By default it is recognised.
        folder: Where those files are. By default beside the table, or for a DataFrame in the current folder.
        sheet: The sheet, if the table is in a workbook.
        encoding: The encoding, if the table is a text file, such as `"cp1252"`.
        decimal: The table's decimal mark, `"."` or `","`, where it is ambiguous.
        seed: The seed of the random draws.
        jobs: The number of workers. By default, one for each core.

    Returns:
        The `monitor`, with its verdicts, its `leaderboard` and its `held_out` estimates.
    """
    workers = worker_count(seed, jobs)
    models = _models_to_score(model, compare)
    network_settings = complete_settings(network or {})
    source = open_cuts(cuts, folder=folder, sheet=sheet, encoding=encoding, decimal=decimal)
    recipe = recipe_for(
        source.table,
        channels=channels,
        rate=rate,
        trim=trim,
        window=window,
        wavelet=wavelet,
        level=level,
        band_energies=band_energies,
    )
    roles = stated_roles(
        responses,
        group=group,
        time=time,
        parameters=parameters,
        features=features,
        ignore=ignore,
        file_column=file_column,
    )
    limits = checked_limits(limits or {}, roles.responses)
    with single_threaded():
        training = read_cuts(source, roles, recipe, workers)
        return _fit_and_score(training, models, network_settings, limits, seed=seed, jobs=workers, inputs=source.inputs)


def check_not_a_run(folder: Path) -> None:
    """Refuse to write into the results of a study, whose files have the same names as a monitor's."""
    if (folder / "pareto.csv").exists():
        raise SpecError(
            f"{folder} holds the results of ",
            Phrase(python="`Study.run`", command="`setpoint run`"),
            ", which would be overwritten. Write to another folder.",
        )


def _models_to_score(kept: str, compare: str | Sequence[str]) -> list[str]:
    """Return the model to keep, those to compare it with, and the baselines, each once."""
    models = [one_of(kept, MODELS, "model")]
    for name in names_in(compare):
        if name_key(name) == "paper":
            models += PAPER_MODELS
        else:
            models.append(one_of(name, MODELS, "model"))
    return list(dict.fromkeys([*models, *BASELINES]))


def _fit_and_score(
    cuts: Cuts,
    models: list[str],
    network_settings: Mapping[str, Any],
    limits: Mapping[str, float],
    *,
    seed: int,
    jobs: int,
    inputs: tuple[Path, ...],
) -> MonitorResult:
    """Score all the models, and make a monitor of the first."""
    kept = models[0]
    rng = np.random.default_rng(seed)
    plan = plan_tool_folds(cuts, rng)
    estimates, estimators = cross_validate(cuts, plan, models, network_settings, rng=rng, seed=seed, jobs=jobs)
    held_out = estimates[kept].held_out

    responses = {}
    scores = {}
    low = np.full(cuts.y.shape, np.nan)
    high = np.full(cuts.y.shape, np.nan)
    for column, name in enumerate(cuts.responses):
        error_model, assessment = assess(cuts, column, held_out[:, column], plan.method)
        responses[name] = MonitoredResponse(
            estimator=estimators[column],
            unit=cuts.unit(name),
            grows=never_falls(cuts, kept, np.arange(len(cuts.y)), column),
            spread=error_model,
            assessment=assessment,
            limit=limits.get(name),
        )
        tested = ~np.isnan(held_out[:, column])
        low[tested, column], high[tested, column] = error_model.forecast(held_out[tested, column]).interval(LEVEL)
        scores[name] = rank_models(cuts, column, estimates, kept)

    fitted = FittedMonitor.of(cuts, kept, responses)
    correlations = response_correlations(cuts)
    return MonitorResult(
        monitor=Monitor(fitted),
        cuts=cuts,
        method=plan.method,
        estimates=held_out,
        low=low,
        high=high,
        scores=scores,
        correlations=correlations,
        findings=monitor_findings(cuts, fitted, scores, correlations),
        seed=seed,
        inputs=inputs,
    )
