"""From the arguments of a call to its dataset: open, join, predict, and scan or count."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fourfold.errors import InputError
from fourfold.finding import Finding
from fourfold.options import Given, is_typable
from fourfold.results.comparison import MOST_MODELS
from fourfold.scan.dataset import Dataset
from fourfold.scan.naming import uniquely_named
from fourfold.scan.request import Answers, Request
from fourfold.scan.scanning import scan
from fourfold.scan.sizing import NeedsRows, engine_of
from fourfold.tables import Joined, Table, join_truth, open_table


def load(
    data: Any, truth: Any, columns: Sequence[Answers], fitted: Any, given: Given, *, is_one: bool
) -> Dataset:
    """`columns` are the models that are given by their answers, `fitted` those that predict."""
    table = None if data is None or _is_model_input(data, fitted) else open_data(data, given)
    if truth is None or not (columns or fitted is not None):
        raise _what_is_missing(table, truth, "evaluate" if is_one else "compare", given)
    models = [replace(model, score_type=given.values.get("score_type")) for model in columns]
    request, findings = given.request(table, truth, models), list[Finding]()
    is_counted = _is_counted(request, data, fitted, given)
    if joined := _joined(table, truth, given):
        request = replace(request, table=joined.table, unpredicted=joined.unpredicted)
        findings += joined.findings
    if fitted is not None:
        from fourfold.models.answers import answers_of_models
        from fourfold.models.naming import named

        fitted, trusts = named(fitted), bool(given.values.get("trust_pickle"))
        answers, notes = answers_of_models(fitted, data, request.table, truth, trust_pickle=trusts)
        request = replace(request, models=[*models, *answers], is_fitted=True)
        findings += notes
    _check_models(request.models, is_one)

    dataset = _counted(request, data, given) if is_counted else scan(request)
    recipe = _recipe(truth, columns, fitted, given)
    return replace(dataset, findings=(*findings, *dataset.findings), recipe=recipe)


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


def _joined(table: Table | None, truth: Any, given: Given) -> Joined | None:
    source, key = given.values.get("truth_file"), given.values.get("on")
    if source is None and key is None:
        return None
    if source is None or key is None or table is None or not isinstance(truth, str):
        raise InputError(
            "To join two tables, give both --truth-file FILE and --on ID, and name --truth."
        )
    return join_truth(table, open_table(source, replace(given.reading, sheet=None)), key, truth)


def _check_models(models: Sequence[Answers], is_one: bool) -> None:
    count = len(uniquely_named([(model.name, model) for model in models]))
    if is_one and count != 1:
        raise InputError(f"evaluate takes one model, and got {count}. Use compare.")
    if not is_one and not 2 <= count <= MOST_MODELS:
        advice = "For one, use evaluate." if count < 2 else "Compare them in groups."
        raise InputError(f"compare takes 2 to {MOST_MODELS} models, and got {count}. {advice}")


def _recipe(truth: Any, columns: Sequence[Answers], fitted: Any, given: Given) -> dict[str, Any]:
    recipe = {
        "truth": truth if isinstance(truth, str) else None,
        "predicted": {m.name: m.predicted for m in columns if isinstance(m.predicted, str)},
        "score": {m.name: m.score for m in columns if isinstance(m.score, str)},
        "model": {name: model for name, model in (fitted or {}).items() if is_typable(model)},
        **given.as_typed,
    }
    return {name: value for name, value in recipe.items() if is_typable(value)}


def _what_is_missing(table: Table | None, truth: Any, command: str, given: Given) -> InputError:
    wanted = "--truth, the real classes" if truth is None else "--score, --predicted or --model"
    if table is None:
        return InputError(f"Give {wanted}.")
    from fourfold.scan.offers import offer

    return InputError(f"Give {wanted}. {offer(table, truth, command, given.reading)}")
