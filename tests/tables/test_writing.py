from datetime import date
from decimal import Decimal

import openpyxl
import polars as pl
import pytest

from fourfold.errors import InputError
from fourfold.tables import check_target, open_table, sheets, whole_file, write_table

FRAME = pl.DataFrame({"id": ["007", "=1+1", "a,\tb"], "p": [0.5, None, -0.25]})
SUFFIXES = ["csv", "tsv", "parquet", "arrow", "jsonl", "xlsx"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("rows", [1, 3])
def test_what_is_written_reads_back(suffix, rows, tmp_path):
    path = tmp_path / "new[1]" / f"out.{suffix}"
    assert write_table(FRAME.iter_slices(rows), path) == 3
    assert open_table(path).typed().equals(FRAME)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interrupted_run_leaves_the_earlier_file(suffix, write):
    def batches():
        yield from [FRAME] * 3
        raise KeyboardInterrupt

    path = write("earlier", f"out.{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write_table(batches(), path)
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_new_file_has_ordinary_permissions(write, tmp_path):
    with whole_file(tmp_path / "report.html") as draft:
        draft.write_text("done")
    assert (tmp_path / "report.html").stat().st_mode == write("").stat().st_mode


def test_targets_that_are_refused(write, tmp_path):
    source = write("y\n")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("rows.csv", "soft.csv", "hard.csv", "none/../rows.csv"):
        with pytest.raises(InputError, match="is an input"):
            check_target(tmp_path / name, [source])
    with pytest.raises(InputError, match="is a folder"):
        check_target(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        check_target(source / "out.csv")
    with pytest.raises(InputError, match=r"has to end in \.csv"):
        write_table(FRAME, tmp_path / "out.doc")


def test_formulas_are_defused_on_request(capsys):
    frame = pl.DataFrame({"=a": ["=1+1", "-0,5", "@x", "-2+3", None], "n": [-1] * 5})
    write_table(frame.iter_slices(2), "-", for_spreadsheet=True)
    assert capsys.readouterr().out == "'=a,n\n'=1+1,-1\n\"-0,5\",-1\n'@x,-1\n'-2+3,-1\n,-1\n"


def test_excel_cells_keep_their_kind(tmp_path):
    row = {"f": "=1+1", "u": "mailto:x", "id": 2**60, "inf": float("inf"), "list": [1, 2]}
    write_table(pl.DataFrame([row | {"day": date(2024, 1, 2), "ok": True}]), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in cells[:5]] == [str(value) for value in row.values()]
    assert [cell.data_type for cell in cells] == [*"sssss", "d", "b"]
    assert not any(cell.hyperlink for cell in cells)


def test_excel_changes_no_digit_of_a_decimal(tmp_path):
    sums = ["12345678901234567890.00", "12345678901234.56", "1234567890123.45", "1.50"]
    write_table(pl.DataFrame({"sum": map(Decimal, sums)}), tmp_path / "out.xlsx")
    _, *cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == [*sums[:2], 1234567890123.45, 1.5]


def test_excel_limits_are_errors(tmp_path, monkeypatch):
    long = "x" * 40_000
    for table in ({"a": [long]}, {long: [1]}, {"a": pl.Series([long], dtype=pl.Enum([long]))}):
        with pytest.raises(InputError, match="32,767 characters"):
            write_table(pl.DataFrame(table), tmp_path / "out.xlsx")
    monkeypatch.setattr(sheets, "MOST_ROWS", 5)
    with pytest.raises(InputError, match="too large for an Excel sheet"):
        write_table([FRAME, FRAME], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
