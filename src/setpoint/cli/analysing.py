"""Commands that analyse a study."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from setpoint.cli.flags import Flags, Jobs, Many, Scheduler, Seed, Source, Terms, option, pairs, with_flags
from setpoint.cli.output import say, wrote


@with_flags
def run(
    flags: Flags,
    source: Source,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("results"),
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Validate a model for each response, and recommend a setting.

    Role flags can be repeated. C is a column's name, without regard to case, spaces or unit; V is a value.
    """
    from setpoint.recommendation.result import check_folder

    study = flags.study(source)
    check_folder(out, study.inputs)
    say(study.roles() + "\n")
    result = study.run(seed, jobs)
    written = result.save(out)
    say(f"{result}\n\n{wrote(written, out)}")


@with_flags
def anova(
    flags: Flags,
    source: Source,
    terms: Terms = None,
    reduce: Annotated[
        bool, Option("--reduce", help="Drop terms that are not significant, keeping the hierarchy.")
    ] = False,
    alpha: Annotated[float, Option(help="With --reduce, the p-value above which a term goes.")] = 0.1,
    split: Annotated[str | None, option("C", "Analyse each level of this factor apart.")] = None,
    power: Annotated[float, Option(help="Analyse this power of the responses; 0 is the logarithm.")] = 1,
    as_json: Annotated[bool, Option("--json", help="Print JSON, and write the report only with --out.")] = False,
    out: Annotated[Path | None, option("PATH", "The report's folder or .html file. By default, results.")] = None,
) -> None:
    """Analysis of variance and response surfaces.

    Name responses with --response, or with their goals.
    """
    study = flags.study(source)
    result = study.anova(terms, reduce=reduce, alpha=alpha, split=split, power=power)
    written = result.save(out or "results") if out or not as_json else None
    say(json.dumps(result.to_dict(), indent=2) if as_json else f"{study.roles()}\n\n{result}\n\nWrote {written}")


@with_flags
def compare(
    flags: Flags,
    source: Source,
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the results.")] = Path("results"),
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

    study, ledger = flags.study(source), out / "compare.unfinished"
    check_comparison_folder(out, study.inputs)
    say(study.roles() + "\n" + f"\nGoing on from {ledger}\n" * ledger.is_file())
    models = [*models, flags.model] if models and flags.model else models
    varied = {"models": models, "features": features, "materials": materials, "selectors": selectors, "tuner": tuner}
    scoring = {"folds": folds, "by": by.lower(), "split": split, "test_rows": test_rows}
    comparison = study.compare(
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        resume=ledger,
        most_features=most_features,
        exhaustive=exhaustive,
        **varied,
        **scoring,
    )
    written = comparison.save(out)
    ledger.unlink(missing_ok=True)
    say(f"{comparison}\n\n{wrote(written, out)}")


@with_flags
def window(
    flags: Flags,
    source: Source,
    probability: Annotated[
        float, Option(help="The chance that a part meets the limits, anywhere in the window.")
    ] = 0.95,
    at: Annotated[Many, option("C=V", "A setting of your own to assess, one factor at a time.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, and write the files only with --out.")] = False,
    out: Annotated[Path | None, option("DIR", "The folder for the results. By default, results.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """The widest ranges of the factors that stay in spec, and the share of bad parts."""
    study = flags.study(source)
    found = study.window(probability, dict(pairs("at", at, numeric=False)), seed=seed, jobs=jobs)
    written = found.save(out or "results") if out or not as_json else []
    saved = wrote(written, out or "results")
    say(json.dumps(found.to_dict(), indent=2) if as_json else f"{study.roles()}\n\n{found}\n\n{saved}")
