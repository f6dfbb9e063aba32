"""`setpoint compare`."""

from pathlib import Path
from typing import Annotated, Literal, cast

from typer import Option

from setpoint.cli.options import Jobs, Many, ResultsFolder, Scheduler, Seed, Source, option
from setpoint.cli.output import say, say_result, wrote
from setpoint.cli.study_flags import StudyFlags, with_study_flags


@with_study_flags
def compare(
    flags: StudyFlags,  # The decorator adds --maximize, --factor and the other role flags, and gathers them here.
    source: Source,
    out: ResultsFolder = Path("results"),
    models: Annotated[Many, option("NAMES", "Models or the study's pipelines, such as svr,random-forest.")] = None,
    features: Annotated[Many, option("NAMES", "original, expanded, physics or expanded+physics.")] = None,
    materials: Annotated[Many, option("NAMES", "none, category, raw or pca.")] = None,
    selectors: Annotated[Many, option("NAMES", "none, shap, mic, mrmr, boruta, rfe or genetic.")] = None,
    tuner: Annotated[str | None, option("NAME", "bayesian, bayesian-pi, grid or an optimiser.")] = None,
    most_features: Annotated[int | None, option("N", "The most that a selector may keep.")] = None,
    exhaustive: Annotated[bool, Option("--exhaustive", help="Score every number of features.")] = False,
    folds: Annotated[int | None, option("N", "By default 10, or 5 for a large table.")] = None,
    by: Annotated[str, Option(metavar="rmse|mae", help="The error to rank by.")] = "rmse",
    split: Annotated[float | None, option("SHARE", "Also score one split that holds out this share.")] = None,
    test_rows: Annotated[Many, option("ROWS", "Also score one split that holds out these rows of the file.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Score models, feature strategies and selectors on the same held-out runs.

    NAMES are separated by commas, and `all` stands for every one. Every combination of them is scored; with none, a
    standard selection is. If it is interrupted, the same command goes on from where it stopped.
    """
    from setpoint.comparison.result import check_comparison_folder

    study = flags.study(source)
    check_comparison_folder(out, study.inputs)
    say(study.roles(), "")
    finished_fits = out / "compare.unfinished"
    if finished_fits.is_file():
        say(f"Going on from {finished_fits}", "")
    if models and flags.model:
        models = [*models, flags.model]
    comparison = study.compare(
        models=models,
        features=features,
        materials=materials,
        selectors=selectors,
        tuner=tuner,
        most_features=most_features,
        exhaustive=exhaustive,
        folds=folds,
        by=cast(Literal["rmse", "mae"], by.lower()),  # `compare` refuses any other
        split=split,
        test_rows=test_rows,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        resume=finished_fits,
    )
    written = comparison.save(out)
    finished_fits.unlink(missing_ok=True)
    say_result(comparison, wrote(written, out))
