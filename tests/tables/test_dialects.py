import csv
import gzip
import io
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourfold.errors import InputError
from fourfold.tables import blocks, delimited, open_table

CLEAN = "y,p\nfidèle,0.78\nparti,0.25\nfidèle,0.5\n"
ROWS = [("fidèle", 0.78), ("parti", 0.25), ("fidèle", 0.5)]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME_TABLE = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": GERMAN,
    "declared delimiter": "sep=;\n" + GERMAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "title": "Churn model\n\n" + CLEAN,
    "title padded by a spreadsheet": "Churn model,\n,\n" + CLEAN,
    "title with a comma": "Churn, March\n" + GERMAN,
    "key and value above": "Model:,forest\n\n" + CLEAN,
    "comments": "# made by a, b, c\n# today\n" + CLEAN,
    "blank rows": "\n\ny,p\n\nfidèle,0.78\n,\n  \nparti,0.25\n , \nfidèle,0.5\n\n\n",
    "names in another case": CLEAN.replace("y,p", " Y , P "),
    "percentages": "y,p\nfidèle,78%\nparti, 25 %\nfidèle,50.0%\n",
    "quoted decimal commas": 'y,p\nfidèle,"0,78"\nparti,"0,25"\nfidèle,"0,5"\n',
    "padded quotes": 'p, y\n0.78, "fidèle" \n0.25, "parti"\n0.5, "fidèle"\n',
    "R write.csv": '"","y","p"\n"1","fidèle",0.78\n"2","parti",0.25\n"3","fidèle",0.5\n',
    "R write.table": '"y","p"\n"1","fidèle",0.78\n"2","parti",0.25\n"3","fidèle",0.5\n',
    "pandas index": ",y,p\n0,fidèle,0.78\n1,parti,0.25\n2,fidèle,0.5\n",
    "closing delimiter": "y,p\nfidèle,0.78,\nparti,0.25,\nfidèle,0.5,\n",
    "one closing delimiter": "y,p\nfidèle,0.78\nparti,0.25,\nfidèle,0.5\n",
    "short rows": "y,p,note\nfidèle,0.78\nparti,0.25,x\nfidèle,0.5\n",
    "inch marks": 'y,p,note\nfidèle,0.78,5" disk\nparti,0.25,x\nfidèle,0.5,8" disk\n',
    "cell of several lines": 'y,p,note\nfidèle,0.78,x\nparti,0.25,x\nfidèle,0.5,"a,\n\nTotal"\n',
    "repeated other name": "y,p,x,x\nfidèle,0.78,1,2\nparti,0.25,1,2\nfidèle,0.5,1,2\n",
    "total row": CLEAN + "Total,1.53\n",
    "note below": CLEAN + "\n(3 rows affected)\n",
}


@pytest.mark.parametrize("form", SAME_TABLE)
@pytest.mark.parametrize("large", [False, True])
def test_every_form_gives_the_clean_result(form, large, write, pairs, request):
    if large:
        request.getfixturevalue("as_if_large")
    assert pairs(write(SAME_TABLE[form])) == ROWS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.replace(",", " "), {"delimiter": "space"}),
        (CLEAN.replace(",", "\t"), {"delimiter": "\\t"}),
        (CLEAN.encode("utf-16-le"), {"encoding": "utf-16-le"}),
        (CLEAN.encode("mac-roman"), {"encoding": "mac-roman"}),
    ],
)
def test_options_say_what_the_file_does_not(content, options, write, pairs):
    assert pairs(write(content), **options) == ROWS


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "it is empty"),
        ("\n \n,,\n", "it is empty"),
        (bytes(range(256)) * 9, "neither text nor"),
        ("y,p\n" + "a,1\n" * 30 + "a\0,1\n", "Line 32 .* control character"),
        ("<!DOCTYPE html><html>", "web page"),
        ("y,p\na,0.5\nb,c,0.5\na,0.1\n", "Data row 2 .* 3 cells"),
        ("y,p\n1,0,75\n2,0,25\n", "Data row 1 .* 3 cells"),
        ('y,p\na,0.5\n"b,0.5\na,0.1\n', "Data row 2 .* quote"),
        ('y,"p\na,0.5\n', "header .* quote"),
        ("y,p,q\na,0.5,1\nb,0.5,1\na,0.", "cut short"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
        ("y,p,p\na,1,2\n", "2 columns named 'p'"),
        ("y p\na 1\n", "--delimiter"),
        ("a,0.5\nb,0.2\n", "add a first line"),
        ('y,p\na,"1,234"\n', "'1,234' in data row 1.*--decimal"),
        ("y;p\na;0,5\nb;0.5\nc;0,7\n", "'0.5' in data row 2.*decimal mark is ','"),
        ("y,p\na,0.5\n\nb,high\n", "'p' holds 'high' in data row 2.*--missing"),
        ("y,p\n" + "a" * 1_100_000 + ",1\n", "1,000,000 characters"),
        ("y,p" + ",x" * 20_000 + "\n", "limit is 20,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_refusal_names_the_cause(content, said, write, refusal):
    assert re.search(said, refusal(write(content)))


def test_short_rows_under_a_wide_header_do_not_fill_the_memory(write, monkeypatch, as_if_large):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1 << 24)
    monkeypatch.setattr(blocks, "MOST_ABSENT_CELLS", 1000)
    table = open_table(write("y,p" + ",x" * 100 + "\n" + "a,1\n" * 500))
    with pytest.raises(InputError, match="far fewer cells"):
        table.verbatim()


def test_wrong_encoding_options_are_named(write, refusal):
    assert "is unknown" in refusal(write(CLEAN), encoding="klingon")
    assert "not all of it is utf-8" in refusal(write(CLEAN.encode("cp1252")), encoding="utf-8")


def test_a_row_of_words_is_not_taken_for_the_header(write):
    assert open_table(write("id,y,p\n1,a,a\n\nx,a,b\n4,a,a\n")).columns == ["id", "y", "p"]


def test_one_column_with_decimal_commas(write):
    assert open_table(write("p\n0,5\n1\n0,75\n")).typed()["p"].to_list() == [0.5, 1, 0.75]


def test_labels_are_not_interpreted(write, pairs):
    rows = pairs(write('y,p\n007,NA\nNA,1\n"",inf\n,-999\n'), missing=("-999",))
    assert rows == [("007", None), ("NA", 1), (None, float("inf")), (None, None)]


def test_a_row_that_is_blank_only_in_the_columns_read_stays(write, pairs, as_if_large):
    assert pairs(write("id,y,p\n1,,\n,,\n2,a,1\n")) == [(None, None), ("a", 1)]


@pytest.mark.parametrize("last", ["Total", "Average", "Total loss"])
def test_a_class_is_not_taken_for_a_total(last, write, pairs):
    assert pairs(write(f"y,p\nTotal,0.9\nPartial,0.2\n{last},0.8\n"))[-1] == (last, 0.8)


def test_a_row_that_is_set_aside_is_noted(write):
    (note,) = open_table(write(SAME_TABLE["total row"])).notes
    assert "1 line of totals" in note
    assert "1.53" not in note


def test_other_columns_settle_a_doubtful_mark(write, pairs):
    assert pairs(write("y;p;q\na;1.234;0,5\n")) == [("a", 1234)]
    assert pairs(write("y;p;q\na;1,234;0,5\n")) == [("a", 1.234)]
    assert pairs(write("y;p\na;1,234\n"), decimal=".") == [("a", 1234)]


def test_late_rows_are_checked_and_counted(write, refusal, as_if_large):
    start = "y,p,note\n" + "a,0.5,x\n\n" * 150
    assert "data row 151" in refusal(write(start + "a,oops,x\n" + "a,0.5,x\n"))
    assert "Data row 151" in refusal(write(start + "a,0,5,x\n" + "a,0.5,x\n"))


def test_an_accent_far_down_settles_the_encoding(write, pairs, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 30_000)
    rows = pairs(write(("y,p\n" + "parti,0.5\n" * 9000 + "fidèle,1\n").encode("cp1252")))
    assert rows == [("parti", 0.5)] * 9000 + [("fidèle", 1)]


def test_a_clean_file_is_parsed_once(write, pairs, monkeypatch):
    calls, read = [], blocks._read
    monkeypatch.setattr(blocks, "_read", lambda *given: calls.append(given[3]) or read(*given))
    assert len(pairs(write("id,y,p\n" + "1,yes,0.5\n" * 120_000))) == 120_000
    assert calls == [[1, 2]]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from(["fidèle", "007", "NA", "a, b", "a;b", 'say "no"', "two\nlines"]),
            st.none() | st.floats(0, 1, exclude_max=True),
        ),
        min_size=1,
        max_size=25,
    ),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Scores of March"]], [["Scores", "", ""], []]]),
    blank_after=st.sets(st.integers(0, 24), max_size=3),
    gap=st.sampled_from(["", "NA", "null"]),
    block=st.sampled_from([40, 1 << 24]),
    packed=st.booleans(),
)
def test_random_dialects_read_back_the_same(
    write, pairs, monkeypatch,
    rows, delimiter, decimal, encoding, line_end, quoting, above, blank_after, gap, block, packed,
):  # fmt: skip
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block)
    monkeypatch.setattr(blocks, "SMALL_BLOCK", block // 100)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows([*above, ["id", "y", "p"]])
    for number, (label, score) in enumerate(rows):
        spelt = gap if score is None else repr(score).replace(".", decimal)
        writer.writerows([[number, label, spelt], *[[]] * (number in blank_after)])
    content = text.getvalue().encode(encoding)
    path = write(gzip.compress(content) if packed else content)
    assert pairs(path) == rows
    batches = open_table(path).batches(["y"], ["p"], rows=4)
    assert [row for y, p in batches for row in zip(y["y"], p["p"], strict=True)] == rows


@pytest.mark.parametrize(
    "label",
    ["é", "£", "ß", "—", "€5", "℃ µm ㎡ №", "👩‍🔬✅", "姐", "뉴줘", "Ω≥½", "a\u00a0b", "İı", "¿ñ?"],
)
def test_utf8_is_read_as_utf8_however_little_text_there_is(write, label):
    for rows in (1, 300):
        labels, _ = open_table(write("y,p\n" + f"{label},0.5\n" * rows)).read(["y"])
        assert set(labels["y"]) == {label}
