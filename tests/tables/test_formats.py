import gzip
import io
import subprocess
import sys

import polars as pl
import pytest
import xlsxwriter

from fourfold.tables import open_table, sources

FRAME = pl.DataFrame({"y": ["a", "b", "a"], "p": [0.75, 0.25, None]})
ROWS = FRAME.rows()
WRITERS = ["write_parquet", "write_ipc", "write_ipc_stream", "write_ndjson", "write_json"]


def as_bytes(frame, writer):
    buffer = io.BytesIO()
    getattr(frame, writer)(buffer)
    return buffer.getvalue()


def workbook(path, corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
    return path


@pytest.mark.parametrize("writer", [*WRITERS, "write_csv", "write_excel"])
def test_content_tells_the_format(writer, write, pairs, monkeypatch):
    content = as_bytes(FRAME, writer)
    assert pairs(write(content, "run[1]*.dat")) == ROWS
    assert pairs(write(gzip.compress(content), "packed.gz")) == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert pairs("-") == ROWS


@pytest.mark.parametrize("writer", [*WRITERS, "write_excel"])
def test_a_truncated_file_is_named(writer, write, refusal):
    assert "cut.dat" in refusal(write(as_bytes(FRAME, writer)[:-30], "cut.dat"))


@pytest.mark.parametrize(("writer", "suffix"), [("write_parquet", "parquet"), ("write_csv", "csv")])
def test_folders_globs_and_lists(writer, suffix, write, pairs):
    first = write(as_bytes(FRAME[:2], writer), f"out[1]/part-0.{suffix}")
    second = write(as_bytes(FRAME[2:, ::-1], writer), f"out[1]/part-1.{suffix}")
    write("", "out[1]/_SUCCESS")
    write("x", f"out[1]/_temporary/part-2.{suffix}")
    for named in (first.parent, first.parents[1] / "out*" / "*", [first, second]):
        table = open_table(named)
        assert (pairs(table), table.paths, table.estimated_rows()) == (ROWS, (first, second), 3)
        assert pl.concat(table.verbatim_batches(1))["y"].to_list() == ["a", "b", "a"]


def test_partition_folders_become_a_column(write, tmp_path):
    for fold in (1, 2):
        write(as_bytes(FRAME, "write_parquet"), f"out/fold={fold}/part.parquet")
    labels, _ = open_table(tmp_path / "out").read(["fold"])
    assert labels["fold"].to_list() == [1, 1, 1, 2, 2, 2]


def test_among_several_files_the_wrong_one_is_named(write, refusal):
    good = write("y,p\na,1\n", "good.csv")
    assert "In bad.csv: Column 'p'" in refusal([good, write("y,p\na,x\n", "bad.csv")])
    assert "only one of them has 'q'" in refusal([good, write("y,p,q\na,1,2\n", "wide.csv")])


def test_places_that_hold_no_table(write, refusal, tmp_path):
    assert "holds no Parquet" in refusal(tmp_path)
    write("y,p\n", "scores.csv")
    assert "Did you mean 'scores.csv'?" in refusal(tmp_path / "score.csv")
    assert "No file matches" in refusal(tmp_path / "*.parquet")
    assert "no network" in refusal("unknown-scheme://scores.csv")
    assert "--sheet is for Excel" in refusal(tmp_path / "scores.csv", sheet="x")


def test_unpacking_stops_at_the_limit(write, refusal, monkeypatch):
    monkeypatch.setattr(sources, "ALWAYS_UNPACKED", 1_000_000)
    assert "unpacks to over 1 MB" in refusal(write(gzip.compress(b"y,p\n" + b"a,1\n" * 500_000)))


def test_json_lines_as_python_writes_them(write, pairs, refusal):
    late_float = '{"y": "a", "p": 1}\n' * 200 + '{"y": "b", "p": 0.5}\n'
    assert pairs(write(late_float))[-1] == ("b", 0.5)
    assert pairs(write('{"y": "a", "p": NaN}\n{"y": 1, "p": 0.5}\n'))[1] == ("1", 0.5)
    assert "Line 2 " in refusal(write('{"y": "a", "p": 1}\n{"y": \n'))


def test_a_sheet_as_people_keep_it(tmp_path, pairs):
    rows = [["March"], [], ["y", "p"], [1, 0.123456789012345], [], [0, "NA"], [1, "78%"]]
    path = workbook(tmp_path / "book.xlsx", corner=(2, 1), Empty=[], Scores=rows)
    assert pairs(path) == [(1, 0.123456789012345), (0, None), (1, 0.78)]
    assert open_table(path).verbatim()["y"].dtype == pl.Int64


def test_a_sheet_with_a_total_or_no_rows(tmp_path, pairs):
    rows = [["y", "p"], ["a", 0.5], ["b", 0.25], ["Total", 0.75]]
    assert pairs(workbook(tmp_path / "book.xlsx", Scores=rows)) == [("a", 0.5), ("b", 0.25)]
    assert pairs(workbook(tmp_path / "book.xlsx", Scores=rows[:1])) == []


def test_several_sheets_need_a_choice(tmp_path, pairs, refusal):
    path = workbook(
        tmp_path / "book.xlsx", Train=[["y", "p"], ["a", 1]], Test=[["y", "p"], ["b", 0]]
    )
    assert "'Train' and 'Test'. Choose one with --sheet" in refusal(path)
    assert pairs(path, sheet="test") == pairs(path, sheet="2") == [("b", 0)]
    assert "Did you mean 'Test'?" in refusal(path, sheet="Tests")


def test_a_stray_far_cell_is_refused(tmp_path, refusal):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "y")
        sheet.write("XFD1048576", "x")
    assert "reaches to cell XFD1048576" in refusal(tmp_path / "far.xlsx")


def test_alteryx_files(data):
    table = open_table(data / "yxdb" / "e1_all_field_types.yxdb")
    labels, numbers = table.read(["BoolField"], ["FixedDecimalField", "FloatField"])
    assert (labels["BoolField"][0], numbers["FixedDecimalField"][0]) == (True, 123.45)
    assert numbers["FloatField"].dtype == pl.Float32
    labels, _ = open_table(data / "yxdb" / "e2_store_clusters.yxdb").read(["Cluster"])
    assert set(labels["Cluster"]) == {"1", "2", "3"}


def test_alteryx_failures_say_what_to_do(tmp_path, write, pairs, refusal, monkeypatch):
    sigilyx = pytest.importorskip("sigilyx")
    path = tmp_path / "rows.yxdb"
    sigilyx.write_yxdb(path, FRAME)
    assert pairs(path) == ROWS
    assert "Output Data tool" in refusal(write(path.read_bytes()[:600], "cut.yxdb"))
    sigilyx.write_yxdb(path, FRAME.with_columns(y=pl.lit("fid\ufffdle")))
    assert "cannot be decoded" in refusal(path)
    monkeypatch.setitem(sys.modules, "sigilyx", None)
    assert 'pip install ".[alteryx]"' in refusal(path)


def test_nothing_heavy_is_imported_before_it_is_needed(write):
    script = """
import sys
from fourfold.tables import open_table
heavy = {"polars", "numpy", "narwhals", "charset_normalizer", "fastexcel", "xlsxwriter"}
assert not heavy & set(sys.modules)
open_table(sys.argv[1]).read(["y"], ["p"])
assert heavy & set(sys.modules) == {"polars"}
"""
    subprocess.run([sys.executable, "-c", script, write("y,p\nloyal,0.5\n")], check=True)
