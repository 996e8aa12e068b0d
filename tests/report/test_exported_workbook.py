import openpyxl
import pytest
from sklearn.linear_model import LogisticRegression

import fourfold as ff


def sheets_of(result, tmp_path):
    book = openpyxl.load_workbook(result.export(tmp_path / "out.xlsx"))
    kinds = {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row}
    assert "f" not in kinds
    return {sheet.title: list(sheet.values) for sheet in book}


def test_sheets_of_a_comparison(customers, tmp_path):
    cmp = ff.compare(customers, truth="churn", score=["tree", "forest"], by="region", cutoff="best")
    sheets = sheets_of(cmp, tmp_path)
    names = "Summary Leaderboard Metrics Matrices Classes Gains Pairs Segments Alteryx Terms"
    assert list(sheets) == names.split()
    header, *rows = sheets["Metrics"]
    recall = next(dict(zip(header, r, strict=True)) for r in rows if r[:2] == ("forest", "recall"))
    assert recall["value"] == pytest.approx(cmp["forest"]["recall"].value)
    assert recall["expected"] == pytest.approx(cmp["forest"].expected["recall"].value)
    assert (len(sheets["Gains"]), len(sheets["Segments"])) == (21, 7)

    header, tree, _ = sheets["Alteryx"]
    assert header == ("Model", "Accuracy", "Accuracy_no", "Accuracy_yes", "F1", "AUC")
    figures = ["accuracy", "recall[no]", "recall[yes]", "f1", "roc_auc"]
    assert tree[1:] == pytest.approx([cmp["tree"][name].value for name in figures])


def test_a_workbook_can_be_handed_on(customers, tmp_path):
    cmp = ff.compare(customers, truth="churn", score=["forest", "linear"], top=300, by="region")
    sheets = sheets_of(cmp, tmp_path)
    header, *rows = sheets["Leaderboard"]
    churned = customers["churn"] == "yes"
    for row in (dict(zip(header, cells, strict=True)) for cells in rows):
        found = churned.gather(customers[row["model"]].arg_sort(descending=True)[:300]).sum()
        assert (row["flagged"], row["found"], row["missed"]) == (300, found, churned.sum() - found)

    tables = ("Leaderboard", "Metrics", "Classes", "Gains", "Pairs", "Segments")
    names = {name for table in tables for name in sheets[table][0]}
    plain = {"model", "metric", "value", "class", "rows", "a", "b", "where", "column"}
    stems = {name.removesuffix("_low").removesuffix("_high") for name in names}
    assert stems - plain <= dict(sheets["Terms"]).keys()
    assert dict(sheets["Terms"])["mcc"].startswith("Matthews correlation")

    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    summary, answer = book["Summary"], book["Summary"]["B2"].value
    assert answer.count("if picked at random") == 1
    assert summary.row_dimensions[2].height >= 15 * len(answer) / 110
    assert summary.sheet_properties.pageSetUpPr.fitToPage
    assert [cell.alignment.horizontal for cell in book["Matrices"][2]] == ["left", *["right"] * 3]


def test_labels_stay_text_and_in_order(tmp_path):
    names = ["=1+1", "007", "{=A1}", "日本語" + "w" * 200]
    counts = [[3, 1, 0, 0], [1, 1, 0, 0], [0, 0, 2, 0], [0, 1, 0, 0]]
    sheets = sheets_of(ff.from_counts(counts, classes=names), tmp_path)
    _, header, *rows, total = sheets["Matrices"]
    assert list(header[1:-1]) == names
    assert rows == [(name, *row, sum(row)) for name, row in zip(names, counts, strict=True)]
    assert total == ("Total", 4, 3, 2, 0, 9)
    header, *_, never_predicted = sheets["Classes"]
    assert never_predicted[header.index("precision")] is None


def test_a_label_that_no_cell_holds_is_refused(tmp_path):
    ev = ff.from_counts([[3, 1], [1, 2]], classes=["a", "w" * 40_000])
    with pytest.raises(ff.InputError, match="32,767 characters"):
        ev.export(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_sheet_says_which_classes_it_leaves_out(many_classes, tmp_path):
    title, _, *rows = sheets_of(ff.evaluate(**many_classes(51, 600)), tmp_path)["Gains"]
    assert (title[0], len({row[1] for row in rows})) == ("The 50 largest of 51 classes.", 50)


def test_fitted_models_give_each_rows_prediction(customers, tmp_path):
    rows = customers.head(200).to_pandas()
    model = LogisticRegression().fit(rows[["forest"]], rows["churn"])
    ev = ff.evaluate(rows, truth="churn", model={"fit": model})
    header, *found = sheets_of(ev, tmp_path)["Predictions"]
    assert header == ("row", "actual", "fit_predicted", "fit_score")
    assert [row[2] for row in found] == list(model.predict(rows[["forest"]]))


def test_never_over_an_input(customers, tmp_path):
    path = tmp_path / "in.xlsx"
    customers.head(50).write_excel(path)
    before = path.read_bytes()
    with pytest.raises(ff.InputError, match="an input"):
        ff.evaluate(path, truth="churn", score="forest").export(path)
    assert path.read_bytes() == before
