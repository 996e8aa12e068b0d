from fourfold.cli import run


def test_train_puts_rows_in_its_own_report_only_when_asked(tmp_path):
    table, out = tmp_path / "t.csv", tmp_path / "run"
    rows = (f"secret{n},{n % 17},{int(n % 17 + n % 5 > 10)}\n" for n in range(200))
    table.write_text("name,x,y\n" + "".join(rows))
    for flags in ([], ["--with-rows"]):
        line = ["train", str(table), "--truth", "y", "--models", "tree", "--out", str(out)]
        assert run([*line, *flags]) == 0
        assert ("secret" in (out / "report.html").read_text(encoding="utf-8")) == bool(flags)
