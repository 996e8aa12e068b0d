"""Rewrite the generated parts of reference.md from the declarations: python docs/generate.py"""

import re
from pathlib import Path

from fourfold.cli.app import COMMANDS, app
from fourfold.stats.metrics import METRICS

REFERENCE = Path(__file__).with_name("reference.md")


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def commands():
    return table(
        ["Command", "Does"], [[f"`fourfold {name}`", about[1]] for name, about in COMMANDS.items()]
    )


def options():
    used_by = {}
    for command in COMMANDS:
        for argument in app[command].assemble_argument_collection():
            if argument.show and argument.name.startswith("--"):
                usage = f"{argument.name} {argument.parameter.metavar or ''}".strip()
                used_by.setdefault((argument.name, usage, argument.parameter.help), []).append(
                    command
                )
    rows = [
        [f"`{usage}`", text, ", ".join(names)]
        for (_, usage, text), names in sorted(used_by.items())
    ]
    return table(["Option", "Meaning", "In"], rows)


def metrics():
    rows = [
        [
            f"`{metric.name}`{' †' if metric.is_per_class else ''}",
            metric.texts[0],
            "; with more classes, ".join(filter(None, (metric.formula, metric.general_formula))),
            metric.best or "",
            ", ".join(metric.aka),
        ]
        for metric in METRICS.values()
    ]
    return table(["Name", "Meaning", "Formula", "Best", "Also called"], rows)


def regenerated():
    parts = {"commands": commands, "options": options, "metrics": metrics}
    return re.sub(
        r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{parts[found[2]]()}\n{found[3]}",
        REFERENCE.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    REFERENCE.write_text(regenerated(), encoding="utf-8")
