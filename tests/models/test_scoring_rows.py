import csv
import io
import json
import shlex

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import fourfold as ff
from fourfold.cli import run
from fourfold.models import scoring


def fourfold(line):
    return run(shlex.split(line))


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def folder(trained, new_rows, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained.models["logistic"].save("m.skops")
    odd = ["007", "1.50", "=1+1", 'say "hi", twice', " padded ", "1e3", "NA", "two\nlines"]
    new_rows.with_columns(remark=pl.Series(odd * 25)).write_csv("new.csv")
    return tmp_path


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(scoring, "_BATCH_ROWS", 23)


def test_every_cell_comes_out_as_it_went_in(folder, trained, new_rows, small_batches, capsys):
    assert fourfold("score new.csv --model m.skops --out scored.csv") == 0
    header, *rows = rows_of(folder / "scored.csv")
    assert [row[:-3] for row in [header, *rows]] == rows_of(folder / "new.csv")
    assert header[-3:] == ["Score_no", "Score_yes", "Predicted"]
    model = trained.models["logistic"]
    chances = model.predict_proba(new_rows)[:, 1]
    assert [float(row[-2]) for row in rows] == pytest.approx(chances, abs=1e-12)
    assert [row[-1] == "yes" for row in rows] == (chances > model.cutoff).tolist()
    assert f"{(chances > model.cutoff).sum()} flagged as 'yes'" in capsys.readouterr().err


def test_a_hyphen_is_standard_input_and_output(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"p\n0.9\n")))
    assert fourfold("score - --score p --out -") == 0
    assert capsys.readouterr().out == "p,Predicted\n0.9,1\n"


def test_filters_keep_the_order(trained, new_rows, small_batches):
    model = trained.models["logistic"]
    every, own = ff.score(new_rows, model=model), pl.col("Score_yes")
    for options, kept in [
        ({"only_flagged": True}, own > model.cutoff),
        ({"only_flagged": True, "cutoff": "70%"}, own > 0.7),
        ({"top": 15}, own.rank(descending=True) <= 15),
        ({"top": "10%"}, own.rank(descending=True) <= 20),
        ({"top": 9999}, own >= 0),
    ]:
        right = every.filter(kept).with_columns(Predicted=pl.lit("yes"))
        assert ff.score(new_rows, model=model, **options).equals(right)
    safest = ff.score(new_rows, model=model, top=1, positive="no")
    assert safest["Score_no"].to_list() == [every["Score_no"].max()]


def test_rank_makes_a_call_list(trained, new_rows, small_batches):
    model = trained.models["logistic"]
    best = sorted(zip(-model.predict_proba(new_rows)[:, 1], new_rows["customer_id"], strict=True))
    calls = ff.score(new_rows, model=model, top=30, rank=True)
    assert calls[:, :2].rows() == [(n, key) for n, (_, key) in enumerate(best[:30], 1)]
    assert calls.columns[0] == "Rank"


def test_ties_share_a_rank_and_rows_without_a_score_come_last():
    rows = {"Rank": list("abcde"), "p": [0.2, None, 0.9, 0.2, 0.1]}
    with pytest.warns(UserWarning, match="'Rank_2'|without a value"):
        ranked = ff.score(rows, score="p", rank=True)
    assert ranked["Rank_2", "Rank"].rows() == [(1, "c"), (2, "a"), (2, "d"), (4, "e"), (None, "b")]


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("id,bill,p\n007,12.50,0.9\n010,,0.2\n", [("007", 12.5, 0.9, 1), ("010", None, 0.2, 0)]),
        ("bill;p\n1.234;0,9\n2.500;0,2\n", [("1.234", 0.9, 1), ("2.500", 0.2, 0)]),
    ],
)
def test_a_csv_scored_into_a_workbook_has_numbers_and_keeps_codes(folder, text, right):
    (folder / "t.csv").write_text(text)
    assert fourfold("score t.csv --score p --out command.xlsx") == 0
    ff.score("t.csv", score="p", out="python.xlsx")
    for file in ("command.xlsx", "python.xlsx"):
        assert list(openpyxl.load_workbook(file).active.values)[1:] == right


@pytest.mark.parametrize(
    ("keyword", "message"),
    [("only_flaged", "mean 'only_flagged'"), ("cutof", "mean 'cutoff'"), ("goal", "for evaluate")],
)
def test_a_wrong_keyword_is_bad_input(keyword, message):
    with pytest.raises(ff.InputError, match=message):
        ff.score({"p": [0.9]}, score="p", **{keyword: 1})


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ("old/m.skops new/m.skops n.skops", ["old", "new", "n"]),
        ("a/run/m.skops b/run/m.skops", ["a/run", "b/run"]),
        ("m.skops m.zip", ["m.skops", "m.zip"]),
        ("fold=1/m.skops fold=2/m.skops", ["fold=1", "fold=2"]),
    ],
)
def test_model_files_of_one_name_go_by_what_tells_them_apart(folder, trained, capsys, files, names):
    for file in files.split():
        trained.models["logistic"].save(file)
    trained.predictions.write_csv("t.csv")
    flags = "".join(f" --model {file}" for file in files.split())
    assert fourfold(f"compare t.csv --truth churned --json{flags}") == 0
    assert [model["name"] for model in json.loads(capsys.readouterr().out)["models"]] == names
    assert list(ff.compare("t.csv", truth="churned", model=files.split())) == names


def test_a_column_of_scores_is_flagged_as_evaluate_flags_it(cases, tmp_path):
    (tmp_path / "rows.csv").write_text(cases["gt-vs-ge"]["input"]["csv"])
    scored = ff.score(tmp_path / "rows.csv", score="score", cutoff=0.5)
    assert scored.columns == ["actual", "score", "Predicted"]
    assert scored["Predicted"].to_list() == [0, 0, 1, 0, 0, 0]
    narrow = {"p": np.array([0.3, 0.31], "float32")}
    assert ff.score(narrow, score="p", cutoff=0.3, positive="Yes")["Predicted"].to_list() == [
        "No",
        "Yes",
    ]


def test_top_takes_whole_ties_and_no_row_without_a_score():
    rows = {"p": [5, 9, None, 5, 7, 1]}
    with pytest.warns(UserWarning, match="flags 2 rows|without a value"):
        assert ff.score(rows, score="p", top=3)["p"].to_list() == [9, 7]
    with pytest.warns(UserWarning, match="1 row without a value"):
        assert ff.score(rows, score="p", cutoff=5)["Predicted"].to_list() == [0, 1, None, 0, 1, 0]


def test_a_table_scored_twice_keeps_its_first_scores(trained, new_rows):
    once = ff.score(new_rows, model=trained.models["tree"])
    with pytest.warns(UserWarning, match="'Predicted_2'"):
        twice = ff.score(once, model=trained.models["logistic"])
    assert twice.select(once.columns).equals(once)


def test_a_table_without_rows_gets_the_columns(trained, new_rows):
    for options in ({}, {"top": 3}, {"only_flagged": True}, {"rank": True}):
        scored = ff.score(new_rows.clear(), model=trained.best, **options)
        assert (scored.height, scored.columns[-2:]) == (0, ["Score_yes", "Predicted"])


def test_a_row_alone_is_read_as_in_training():
    days = [f"{day:02}/{month:02}/2024" for month in range(1, 13) for day in range(1, 29, 3)]
    codes = ["007", "7", "12"] * 40
    table = {"when": days, "code": codes, "y": [n < 60 for n in range(120)]}
    model = ff.train(table, truth="y", models="logistic", folds=2).best
    every = model.predict_proba(table)
    for when in ("10/01/2024", "2024-01-10"):
        assert model.predict_proba({"when": [when], "code": ["007"]})[0] == pytest.approx(every[3])
    assert model.predict_proba({"when": days[1:2], "code": [7.0]})[0] == pytest.approx(every[1])


def test_a_foreign_model_sees_one_type_in_every_batch(small_batches):
    class Strict:
        feature_names_in_, classes_ = ["code", "size"], [0, 1]

        def predict(self, rows):
            assert rows["size"].dtype.kind in "if"
            return (rows["code"] == "1").astype(int)

    table = {"code": ["1"] * 30 + ["A"], "size": [""] * 30 + ["2"]}
    assert ff.score(table, model=Strict(), top=None)["Predicted"].to_list() == [1] * 30 + [0]


def test_many_classes_need_a_positive_only_to_filter(frame):
    model = LogisticRegression().fit(frame[["a", "c"]], frame["grade"])
    assert ff.score(frame, model=model)["Predicted"].to_list() == list(
        model.predict(frame[["a", "c"]])
    )
    with pytest.raises(ff.InputError, match="pass one to --positive"):
        ff.score(frame, model=model, only_flagged=True)
    assert set(ff.score(frame, model=model, top=5, positive="top")["Predicted"]) == {"top"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--model m.skops --out new.csv", "is an input"),
        ("--model m.skops", "Give --out"),
        ("--out x.csv", "either --model"),
        ("--model m.skops --out x.csv --cutoff best", "needs the truth"),
        ("--model m.skops --out x.csv --cutoff 0.2 --top 3", "only one"),
        ("--model m.skops --out x.csv --positive maybe", "no class 'maybe'"),
        ("--score age --out x.csv", "no natural cutoff"),
    ],
)
def test_bad_usage_writes_nothing(folder, capsys, words, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert fourfold(f"score new.csv {words}") == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("column", ["age", "joined", "autopay"])
def test_a_bad_cell_in_a_late_batch_is_named_and_the_old_file_stays(
    folder, new_rows, small_batches, capsys, column
):
    spoilt = new_rows[column].cast(pl.String).scatter(150, "soon")
    new_rows.with_columns(spoilt).write_csv("new.csv")
    (folder / "scored.csv").write_text("earlier")
    assert fourfold("score new.csv --model m.skops --out scored.csv") == 2
    assert f"'{column}' holds 'soon' in data row 151" in capsys.readouterr().err
    assert (folder / "scored.csv").read_text() == "earlier"


@pytest.mark.parametrize("prefix", ["Score_", "forest_Score_"])
def test_the_other_classs_column_is_refused_in_scoring_too(prefix):
    rows = {"y": ["yes", "no"], f"{prefix}no": [0.2, 0.9], f"{prefix}yes": [0.8, 0.1]}
    with pytest.raises(ff.InputError, match="adds up to 1"):
        ff.score(rows, score=f"{prefix}no", positive="yes")
    with pytest.raises(ff.InputError, match=f"{prefix}no"):
        ff.evaluate(rows, truth="y", score=f"{prefix}no")
    assert ff.score(rows, score=f"{prefix}yes", positive="yes")["Predicted"].to_list() == [
        "yes",
        "no",
    ]


def test_a_tie_at_the_top_says_how_to_take_it():
    with pytest.warns(UserWarning, match="the next 3 share one score.*--top 4"):
        assert len(ff.score({"p": [0.9, 0.5, 0.5, 0.5, 0.1]}, score="p", top=2)) == 1


def test_a_subtotal_among_probabilities_is_pointed_out():
    scores = [*np.linspace(0, 1, 200), 41.2]
    with pytest.warns(UserWarning, match="holds probabilities, except in 1 row"):
        ff.score({"p": scores}, score="p", top=10)
