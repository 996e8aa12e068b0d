import numpy as np
import pytest

import fourfold as ff
from fourfold.report.headings import headings


@pytest.mark.parametrize("goal", ["roc_auc", "average_precision"])
def test_scores_that_rank_alike_are_level_and_no_more(customers, goal):
    scores = {"a": customers["forest"], "b": customers["forest"] / 100}
    cmp = ff.compare(truth=customers["churn"], score=scores, goal=goal)
    assert cmp.verdict.endswith(
        f"for that goal, either 'a' or 'b' will do. 'a' has {cmp['b'][goal].value:.3f}, "
        "and so does the other."
    )


def test_a_useless_model_that_ties_on_few_rows_will_not_do():
    truth = np.arange(16) >= 8
    good, poor = np.arange(16.0), np.tile([0.0, 3, 2, 1, 5, 4, 7, 6], 2) + 1.5 * truth
    good[[7, 8]] = good[[8, 7]]
    cmp = ff.compare(truth=truth, score={"good": good, "poor": poor, "poor too": poor})
    assert cmp.verdict.startswith("It is a tie on ROC AUC between 'good', 'poor' and 'poor too'.")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Logistic Score", "Tree Score"], ["Logistic", "Tree"]),
        (["forest_Score_yes", "tree_Score_yes"], ["forest", "tree"]),
        (["p_churn_forest", "p_churn_tree"], ["forest", "tree"]),
        (["a Score", "b Score"], ["a Score", "b Score"]),
        (["Score", "Logistic Score"], ["Score", "Logist…re"]),
        (["Logistic Score"], ["Logist…re"]),
    ],
)
def test_headings_lose_their_shared_words_first(names, expected):
    assert headings(names, 9) == expected
