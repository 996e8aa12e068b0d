"""Put the page together and write it."""

import json
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourfold.report.charts.drawing import Drawing
from fourfold.report.charts.style import CONFIG, SERIES, THEMED
from fourfold.report.page.bundle import chart_library
from fourfold.report.page.templating import rendered
from fourfold.tables.targets import whole_file

_STYLES = ("theme", "layout", "opening", "controls", "matrix", "tables", "print")
_IMPORT = re.compile(r'^import [^;]* from "\./(\w+)\.js";\n', re.MULTILINE)


def write_page(
    path: str | Path,
    text: Mapping[str, Any],
    data: Mapping[str, Any],
    charts: Mapping[str, Drawing],
    inputs: Sequence[Path],
) -> Path:
    """`text` is what can be read without scripts, and `data` what the scripts draw."""
    specs = {kind: drawing.spec for kind, drawing in charts.items()}
    html = rendered(
        "page.html",
        **text,
        charts=charts,
        has_rows=data["rows"] is not None,
        data=compact_json(
            {**data, "charts": specs, "chartConfig": CONFIG, "mostSeries": len(SERIES)}
        ),
        styles="".join(_source("styles", f"{name}.css") for name in _STYLES),
        themed=THEMED,
        library=chart_library().replace("</script", r"<\/script"),
        script=_script("main", set()),
        version=version("fourfold"),
    )
    with whole_file(path, inputs) as draft:
        draft.write_bytes(html.encode(errors="replace"))
    return Path(path)


def compact_json(value: object) -> str:
    """Without a '<', so that no text in it can end its element."""
    text = json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    return text.replace("<", r"\u003c")


def _source(folder: str, name: str) -> str:
    return (files("fourfold.report.page") / folder / name).read_text(encoding="utf-8")


def _script(name: str, seen: set[str]) -> str:
    """A module after those that it imports, as one script: a lone file has nothing to import."""
    if name in seen:
        return ""
    seen.add(name)
    source = _source("scripts", f"{name}.js")
    needed = "".join(_script(other, seen) for other in _IMPORT.findall(source))
    return needed + re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)
