"""What the user wants from the models: the goal, the cutoff and the gates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import Any

from fourfold.errors import InputError
from fourfold.results.figures import find_ask
from fourfold.results.matrix import Layout
from fourfold.scan.dataset import Dataset
from fourfold.stats.asks import Ask, parse_ask
from fourfold.stats.conditions import Condition, parse_condition
from fourfold.stats.cutoffs.rule import Capacity, Rule, parse_cutoff
from fourfold.stats.metrics import METRICS
from fourfold.stats.settings import Settings
from fourfold.wording import listed, quoted, suggestion

DEFAULT_MARGIN = 0.01


@dataclass(frozen=True)
class Wishes:
    """As the user gave them."""

    goal: str | None = None
    cutoff: Any = None
    top: Any = None
    subject_to: Sequence[str] = ()
    require: Sequence[str] = ()
    no_worse_than: str | None = None
    margin: float | None = None
    #: True searches all other columns for weak segments; names search those.
    segments: bool | Sequence[str] = False
    settings: Settings = field(default_factory=Settings)
    layout: Layout = field(default_factory=Layout)

    @property
    def needs_cutoff(self) -> bool:
        return self.cutoff is not None or self.top is not None or bool(self.subject_to)


@dataclass(frozen=True)
class Requirement:
    condition: Condition
    #: None for the model that is recommended.
    model: str | None = None


@dataclass(frozen=True)
class Plan:
    """Wishes, checked against the data."""

    wishes: Wishes
    goal: Ask
    #: A cutoff is either given, or chosen by a rule, or natural to the score.
    cutoff: float | None
    rule: Rule | None
    requirements: tuple[Requirement, ...]

    @classmethod
    def of(cls, wishes: Wishes, data: Dataset) -> "Plan":
        goal, cutoff = _goal(wishes, data), parse_cutoff(wishes.cutoff)
        if cutoff is not None and (wishes.top is not None or wishes.subject_to):
            raise InputError(
                f"--cutoff {wishes.cutoff} fixes the cutoff, while --top and --subject-to choose "
                "one. Give only one of them."
            )
        has_score = any(model.prediction.has_one_score for model in data.models.values())
        if wishes.needs_cutoff and not has_score:
            found, advice = "there are only labels", "Pass --score."
            if any(model.prediction.confidence is not None for model in data.models.values()):
                found, advice = (
                    "a confidence is the predicted one's",
                    "Pass a score for each class.",
                )
            raise InputError(f"A cutoff needs a class's scores, and {found}. {advice}")
        rule = _rule(wishes, data, goal) if cutoff is None and has_score else None
        requirements = tuple(_requirement(text, data) for text in wishes.require)
        _check_rival(wishes, goal, data)
        return cls(wishes, goal, cutoff, rule, requirements)

    @property
    def margin(self) -> float:
        return DEFAULT_MARGIN if self.wishes.margin is None else self.wishes.margin

    @property
    def best_cutoff(self) -> str:
        """The flags that ask for it. A goal such as recall is won by flagging every row."""
        return "--cutoff best" + " --goal f1" * _is_one_sided(self.goal)

    def at(self, cutoff: Any, data: Dataset) -> "Plan":
        wishes = replace(self.wishes, no_worse_than=None, margin=None)
        return Plan.of(replace(wishes, cutoff=cutoff, top=None, subject_to=()), data)


def _goal(wishes: Wishes, data: Dataset) -> Ask:
    name = wishes.goal
    if name is None and data.truth.prices is not None:
        name = "cost"
    elif name is None:
        all_scored = all(model.prediction.scores is not None for model in data.models.values())
        name = "roc_auc" if all_scored else "balanced_accuracy"
    goal = parse_ask(name, data.truth.positive, partial(data.classes.find, option="the brackets"))
    if goal.metric.best is None:
        raise InputError(
            f"{goal.name} cannot be a goal: it describes the rows and has no best value."
        )
    if goal.metric.family == "cost" and data.truth.prices is None:
        raise InputError("--goal cost needs the costs. Pass them as --cost fn=10,fp=1.")
    if goal.lacks_class and (data.truth.classes > 2 or wishes.goal is None):
        return Ask(goal.metric, "macro")
    return find_ask(name, data.classes, data.truth.positive)


def _is_one_sided(goal: Ask) -> bool:
    return goal.metric.among in ("positives", "negatives") and goal.code is not None


def _rule(wishes: Wishes, data: Dataset, goal: Ask) -> Rule | None:
    positive = data.truth.positive
    capacity = None if wishes.top is None else Capacity.parse(wishes.top)
    find = partial(find_ask, classes=data.classes, positive=positive)
    constraints = tuple(parse_condition(text, "--subject-to", find) for text in wishes.subject_to)
    for constraint in constraints:
        metric = constraint.ask.metric
        if not metric.needs_matrix or constraint.end != "value":
            raise InputError(
                f"--subject-to {quoted(constraint.text)} cannot steer a cutoff: it takes the value "
                "of a metric that changes with the cutoff, such as recall. To gate, use --require."
            )
        if metric.family == "cost" and data.truth.prices is None:
            raise InputError(
                "--subject-to on cost needs the costs. Pass them as --cost fn=10,fp=1."
            )

    is_asked = wishes.cutoff is not None or bool(constraints)
    if not is_asked and (capacity or data.truth.prices is None):
        return Rule(None, (), capacity) if capacity else None
    aim = goal if goal.metric.needs_matrix else Ask(METRICS["youden"], code=positive)
    if _is_one_sided(aim):
        wants_flags = (aim.metric.among == "positives") == (aim.code == positive)
        if not constraints and not (capacity and wants_flags):
            raise InputError(
                f"The best {aim.name} comes from flagging {'every' if wants_flags else 'no'} row, "
                'so it cannot pick a cutoff alone. Add a limit, such as --subject-to "'
                f'{"precision>=0.5" if wants_flags else "recall>=0.8"}", '
                "or use --goal f1 or --cost."
            )
    return Rule(aim, constraints, capacity)


def _check_rival(wishes: Wishes, goal: Ask, data: Dataset) -> None:
    rival, margin = wishes.no_worse_than, wishes.margin
    if rival is not None and rival not in data.models:
        raise unknown_model(rival, data)
    if margin is not None and rival is None:
        raise InputError("--margin belongs to a gate: give --no-worse-than NAME too.")
    low, high = goal.metric.bounds
    if margin is not None and not (isinstance(margin, Real) and 0 <= margin < high - low):
        raise InputError(
            f"--margin is {margin!r}. Give a number of 0 or more, in the unit of {goal.name}: "
            "for two points, 0.02."
        )


def _requirement(text: str, data: Dataset) -> Requirement:
    find = partial(find_ask, classes=data.classes, positive=data.truth.positive)
    text = str(text).strip()
    model = max(
        (name for name in data.models if text.startswith(f"{name}:")), key=len, default=None
    )
    if model is None and ":" in text.partition("[")[0]:
        raise unknown_model(text.partition(":")[0], data)
    condition = text.removeprefix(f"{model}:") if model else text
    return Requirement(parse_condition(condition, "--require", find), model)


def unknown_model(name: object, data: Dataset) -> InputError:
    known = list(data.models)
    return InputError(
        f"There is no model {quoted(name)}.{suggestion(str(name), known)} "
        f"The models are {listed([quoted(each) for each in known])}."
    )
