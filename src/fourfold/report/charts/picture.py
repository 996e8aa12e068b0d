"""A chart with its data, as a file or in a notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap

from fourfold.report.charts.drawing import Drawing
from fourfold.report.charts.style import CONFIG, PAPER, Spec
from fourfold.tables.targets import check_named, whole_file
from fourfold.wording import harmless


@dataclass(frozen=True, repr=False)
class Chart:
    drawing: Drawing
    #: Whose figures these are: the model, the class and the cutoff.
    subject: str
    inputs: Sequence[Path] = ()
    width: int = 440

    @property
    def spec(self) -> Spec:
        """The Vega-Lite specification, with its data."""
        own = {"width": self.width} | self.drawing.spec
        letters = max(own["width"], 300) // 6 + 6
        lines = [*wrap(harmless(self.subject), letters), *wrap(self.drawing.note, letters)]
        return own | {
            "title": {"text": self.drawing.title, "subtitle": lines},
            "config": CONFIG | {"background": PAPER, "padding": 16},
        }

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.spec, allowed_base_urls=[])

    def save(self, path: str | Path) -> Path:
        """As PNG, SVG or PDF, by the name's ending; .json gives the specification."""
        import vl_convert

        check_named(path, "a chart", (".png", ".svg", ".pdf", ".json"), self.inputs)
        match Path(path).suffix.lower():
            case ".png":
                content = vl_convert.svg_to_png(self.svg(), scale=2)
            case ".pdf":
                content = vl_convert.svg_to_pdf(self.svg())
            case ".svg":
                content = self.svg().encode()
            case _:
                content = json.dumps(self.spec, allow_nan=False).encode()
        with whole_file(path, self.inputs) as draft:
            draft.write_bytes(content)
        return Path(path)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Chart: {self.drawing.title}. {harmless(self.subject)}>"
