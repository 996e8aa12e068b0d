"""The entrances: `evaluate`, `compare` and `from_counts`."""

from typing import Any, Unpack

from fourfold.errors import InputError
from fourfold.loading import load
from fourfold.options import Given, Options
from fourfold.results.comparison import Comparison
from fourfold.results.cutoff_checks import unmet
from fourfold.results.evaluation import Evaluation
from fourfold.results.plan import Plan
from fourfold.scan.counted_matrix import as_counted_rows
from fourfold.scan.dataset import Dataset
from fourfold.scan.naming import answers_of_one, answers_of_several
from fourfold.wording import listed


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
    Without it they are the values: lists, arrays, series or tensors. `model` is a fitted
    estimator, or its file, to predict the rows with.

    The options are the command's flags, with `--subject-to` as `subject_to=`. The commonest:
    positive, classes, weight, cutoff, cost, top, subject_to, by, segments and require.

    >>> evaluate(truth=[1, 1, 0, 0], score=[0.9, 0.4, 0.6, 0.1])["roc_auc"].value
    0.75
    """
    given = Given(options)
    if given.wishes.no_worse_than is not None:
        raise InputError("--no-worse-than needs a second model: use compare.")
    if model is not None and (predicted is not None or score is not None):
        raise InputError("Give either --model or its --predicted and --score columns, not both.")
    columns = [] if model is not None else answers_of_one(predicted, score)
    return evaluation_of(load(data, truth, columns, model, given, is_one=True), given)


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

    The options are those of `evaluate`; `goal` is the metric that ranks the models, and
    `no_worse_than` and `margin` make a gate.
    """
    given = Given(options)
    dataset = load(data, truth, answers_of_several(predicted, score), model, given, is_one=False)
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
