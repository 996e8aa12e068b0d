"""The entrances: `evaluate`, `compare` and `from_counts`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from fourfold.errors import InputError, counted, listed, quoted
from fourfold.finding import Finding
from fourfold.options import Given, Options, is_typable
from fourfold.results.comparison import MOST_MODELS, Comparison
from fourfold.results.cutoff_checks import unmet
from fourfold.results.evaluation import Evaluation
from fourfold.results.plan import Plan
from fourfold.scan.dataset import Dataset, scan
from fourfold.scan.naming import answers_of_one, answers_of_several
from fourfold.scan.request import Answers, Request
from fourfold.scan.sizing import NeedsRows, engine_of
from fourfold.scan.typed_matrix import as_counted_rows
from fourfold.tables import Table, join_truth, open_table


def evaluate(
    data: Any = None,
    *,
    truth: Any = None,
    predicted: Any = None,
    score: Any = None,
    model: Any = None,
    **options: Unpack[Options],
) -> Evaluation:
    """How good is this classifier?

    `data` is a path or any dataframe, and then `truth`, `predicted` and `score` name its columns.
    Without it they are the values: lists, arrays, series or tensors.

    >>> evaluate(truth=[1, 1, 0, 0], score=[0.9, 0.4, 0.6, 0.1])["roc_auc"].value
    0.75
    """
    given = Given(options)
    if given.wishes.no_worse_than is not None:
        raise InputError("--no-worse-than needs a second model: use compare.")
    if model is not None and (predicted is not None or score is not None):
        raise InputError("Give either --model or its --predicted and --score columns, not both.")
    columns = [] if model is not None else answers_of_one(predicted, score)
    return evaluation_of(_dataset(data, truth, columns, model, given, is_one=True), given)


def evaluation_of(dataset: Dataset, given: Given) -> Evaluation:
    evaluation = Evaluation(dataset, Plan.of(given.wishes, dataset), next(iter(dataset.models)))
    if evaluation.choice and (problem := unmet(evaluation.choice)):
        raise InputError(problem)
    if given.wishes.goal is not None:
        evaluation.figures.check(evaluation.plan.goal)
    _ = evaluation.gates  # a gate that cannot be tested is bad input, and should say so now
    return evaluation


def compare(
    data: Any = None,
    *,
    truth: Any = None,
    predicted: Any = None,
    score: Any = None,
    model: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Which of these classifiers should I use?

    `predicted`, `score` and `model` each take a dictionary from a model's name to its column, or a
    list of columns. A name under both `predicted` and `score` is one model that has both.
    """
    given = Given(options)
    dataset = _dataset(
        data, truth, answers_of_several(predicted, score), model, given, is_one=False
    )
    comparison = Comparison(dataset, Plan.of(given.wishes, dataset))
    _ = comparison.gates
    return comparison


def from_counts(
    matrix: Any = None,
    *,
    tp: float | None = None,
    fp: float | None = None,
    fn: float | None = None,
    tn: float | None = None,
    **options: Unpack[Options],
) -> Evaluation:
    """Evaluate a confusion matrix that is already counted. Its rows are the actual classes.

    >>> from_counts([[10, 5], [4, 1]], classes=["yes", "no"])["accuracy"].value
    0.55
    """
    given = Given(options)
    if unusable := given.values.keys() & {"weight", "count", "truth_file"}:
        raise InputError(f"{listed(sorted(unusable))} applies to rows, and a matrix has none.")
    cells = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    is_transposed = given.wishes.layout.rows == "predicted"
    rows = as_counted_rows(
        matrix, cells, given.values.get("classes"), options.get("positive"), is_transposed
    )
    merged: dict[str, Any] = {"case": "keep", **given.values, **rows}
    return evaluate(**merged)


def _dataset(
    data: Any, truth: Any, columns: Sequence[Answers], fitted: Any, given: Given, *, is_one: bool
) -> Dataset:
    table = None if data is None or _is_model_input(data, fitted) else open_data(data, given)
    if truth is None or not (columns or fitted is not None):
        raise _what_is_missing(table, truth, "evaluate" if is_one else "compare")
    models = [replace(model, score_type=given.values.get("score_type")) for model in columns]
    is_counted = _is_counted(given.request(table, truth, models), data, fitted, given)
    table, findings = _with_truth(table, truth, given)
    if fitted is not None:
        from fourfold.models import answers_of_models

        trusts_pickle = bool(given.values.get("trust_pickle"))
        answers, notes = answers_of_models(fitted, data, table, truth, trust_pickle=trusts_pickle)
        models, findings = [*models, *answers], [*findings, *notes]

    names = [model.name for model in models]
    if repeated := sorted({quoted(name) for name in names if names.count(name) > 1}):
        raise InputError(
            f"Two models are named {listed(repeated)}. Name each one, as in NAME=COLUMN."
        )
    if is_one and len(models) != 1:
        raise InputError(f"evaluate takes one model, and got {len(models)}. Use compare.")
    if not is_one and not 2 <= len(models) <= MOST_MODELS:
        advice = "For one, use evaluate." if len(models) < 2 else "Compare them in groups."
        raise InputError(
            f"compare takes 2 to {MOST_MODELS} models, and got {len(models)}. {advice}"
        )
    request = given.request(table, truth, models)
    dataset = _counted(request, data, given) if is_counted else scan(request)
    recipe = {
        "truth": truth if isinstance(truth, str) else None,
        "predicted": {m.name: m.predicted for m in columns if isinstance(m.predicted, str)},
        "score": {m.name: m.score for m in columns if isinstance(m.score, str)},
        "model": fitted,
        **given.values,
    }
    recipe = {name: value for name, value in recipe.items() if is_typable(value)}
    findings += dataset.findings
    return replace(dataset, findings=tuple(findings), recipe=recipe, is_fitted=fitted is not None)


def open_data(data: Any, given: Given) -> Table:
    """A frame of DuckDB or Spark stays there, and so do the files that they are asked to read."""
    is_on_engine = given.sizing.names_engine or (
        engine_of(data) and given.sizing.engine != "memory"
    )
    if is_on_engine and not isinstance(data, Table):
        from fourfold.scan.scale.opening import open_on_engine

        return open_on_engine(data, given.sizing, given.reading)
    return open_table(data, given.reading)


def _is_counted(request: Request, data: Any, fitted: Any, given: Given) -> bool:
    """Whether the rows are counted and let go, and not held in memory."""
    if not given.sizing.wants_counting(request, data):
        return False
    wanted = {"--model": fitted, "--truth-file": given.values.get("truth_file")}
    wanted["--segments"] = given.wishes.segments or None
    option = next((name for name, value in wanted.items() if value is not None), None)
    if option is not None and not given.sizing.may_hold(request, data):
        raise NeedsRows(option)
    return option is None


def _counted(request: Request, data: Any, given: Given) -> Dataset:
    from fourfold.scan.scale.passes import scan_in_passes

    try:
        return scan_in_passes(request, given.needs)
    except NeedsRows:
        if not given.sizing.may_hold(request, data):
            raise
    return scan(request)


def _is_model_input(data: Any, fitted: Any) -> bool:
    """A matrix of features has no named columns, so it goes to the model alone."""
    if fitted is None:
        return False
    from fourfold.models.matching import is_matrix

    return is_matrix(data)


def _with_truth(
    table: Table | None, truth: Any, given: Given
) -> tuple[Table | None, list[Finding]]:
    source, key = given.values.get("truth_file"), given.values.get("on")
    if source is None and key is None:
        return table, []
    if source is None or key is None or table is None or not isinstance(truth, str):
        raise InputError(
            "To join two tables, give both --truth-file FILE and --on ID, and name --truth."
        )
    answers = open_table(source, replace(given.reading, sheet=None))
    joined = join_truth(table, answers, key, truth)
    sides = (
        (joined.without_truth, joined.keys_without_truth, table.name, answers.name),
        (joined.without_prediction, joined.keys_without_prediction, answers.name, table.name),
    )
    return joined.table, [
        Finding(
            "unmatched-keys",
            "warning",
            f"{counted(rows, 'row')} of {own} found no {quoted(key)} in {other}, such as "
            f"{listed([quoted(each) for each in examples])}.",
        )
        for rows, examples, own, other in sides
        if rows
    ]


def _what_is_missing(table: Table | None, truth: Any, command: str) -> InputError:
    wanted = "--truth, the real classes" if truth is None else "--score, --predicted or --model"
    if table is None:
        return InputError(f"Give {wanted}.")
    from fourfold.scan.offers import offer

    return InputError(f"Give {wanted}. {offer(table, truth, command)}")
