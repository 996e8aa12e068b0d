"""A result in a notebook: its summary and a few charts, without scripts or network."""

from base64 import b64encode
from collections.abc import Sequence

from fourfold.report.blocks import Block
from fourfold.report.charts.picture import Chart
from fourfold.report.page.templating import rendered


def as_html(blocks: Sequence[Block], charts: Sequence[Chart]) -> str:
    # As images, because notebooks strip inline SVG from output that they do not trust.
    images = [(chart.drawing.title, b64encode(chart.svg().encode()).decode()) for chart in charts]
    kinds = [(type(block).__name__, block) for block in blocks]
    return rendered("notebook.html", blocks=kinds, images=images)
