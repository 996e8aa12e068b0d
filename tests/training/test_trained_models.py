"""What a run finds in awkward tables, and how its model behaves when it is judged later."""

import numpy as np
import pandas as pd
from oracles import codes
from sklearn.neighbors import KNeighborsClassifier

import fourfold as ff


def table(rows=600):
    rng = np.random.default_rng(0)
    x = rng.normal(size=rows)
    return pd.DataFrame({"x": x, "z": rng.normal(size=rows), "y": x + rng.normal(size=rows) > 0})


def test_a_saved_cutoff_that_is_set_aside_and_an_empty_feature_are_warnings():
    model = ff.train(table(), truth="y", models="logistic", top="5%", progress=False).best
    assert "saved-cutoff-not-used" in codes(
        ff.evaluate(table(), truth="y", model=model, cost="fn=9,fp=1")
    )
    assert not {"saved-cutoff-not-used", "empty-columns"} & codes(
        ff.evaluate(table(), truth="y", model=model)
    )
    assert "empty-columns" in codes(ff.evaluate(table().assign(x=np.nan), truth="y", model=model))


def test_looking_for_the_other_class_keeps_a_models_decisions_on_the_cutoff():
    models = {"near": KNeighborsClassifier(2)}
    model = ff.train(table(), truth="y", models=models, progress=False).best
    first, second = (
        ff.evaluate(table(), truth="y", model=model, positive=p).matrix for p in (True, False)
    )
    assert np.array_equal(first, second)


def test_rows_of_one_customer_stay_on_one_side():
    customers = table(200).assign(
        customer_id=range(200), y=np.random.default_rng(1).random(200) < 0.5
    )
    orders = customers.loc[customers.index.repeat(5)].assign(noise=table(1000)["z"].to_numpy())
    trained = ff.train(orders, truth="y", models="forest", progress=False)
    assert set(trained.predictions["customer_id"].value_counts()["count"]) == {5}
    assert trained.comparison.verdict.startswith("Nothing was learned")


def test_stray_labels_do_not_hide_what_was_learned_and_one_class_given_away_is_named():
    frame = table(900)
    frame["y"] = pd.cut(
        frame["x"] + frame["z"] / 2, [-9, -0.5, 0.5, 9], labels=["lo", "mid", "hi"]
    ).astype(str)
    frame = frame.drop(columns="z")
    frame.loc[:2, "y"] = ["odd", "stray", "stray"]
    assert (
        "Nothing"
        not in ff.train(frame, truth="y", models="tree", progress=False).comparison.verdict
    )
    leaky = ff.train(
        frame.assign(refund=frame["y"] == "hi"), truth="y", models="tree", progress=False
    )
    assert leaky.comparison.verdict.startswith("Check first: 'refund' gives")
