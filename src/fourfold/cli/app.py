"""The commands, each loaded only when it is used."""

from cyclopts import App, Parameter

#: Each command's module, what it does, and examples.
COMMANDS = {
    "evaluate": (
        "judging",
        "Judge one model from its predictions.",
        "scored.csv --truth churned --score p",
        "scored.csv --truth churned --score p --cost fn=200,fp=15",
        "scored.xlsx --truth grade --score 'Score_{class}'",
    ),
    "compare": (
        "judging",
        "Find out which of several models to use.",
        "scored.csv --truth churned --score tree --score forest",
        "scored.csv --truth y --score a --score b --goal recall --top 300",
        "scored.csv --truth y --score new --score old --no-worse-than old",
    ),
    "counts": (
        "counts",
        "Judge a confusion matrix that is already counted.",
        "--tp 149 --fp 0 --fn 3 --tn 156 --positive sick",
        "--matrix '10,5;4,1' --classes yes,no --explain",
    ),
    "train": (
        "train",
        "Train four models on a raw table, and compare them.",
        "customers.csv --truth churned --out run",
        "customers.csv --truth churned --cost fn=200,fp=15 --out run",
    ),
    "score": (
        "score",
        "Score new rows with a model, or flag them at a cutoff.",
        "new.csv --model run/best.skops --out scored.csv",
        "scored.csv --score p --top 300 --rank --out to_call.xlsx",
    ),
    "explain": ("explain", "Tell what a metric means.", "sensitivity", "f1_macro"),
    "demo": ("demo", "See it all at work on generated data.", "--out my-demo"),
}


def _version() -> str:
    from importlib.metadata import version

    return version("fourfold")


app = App(
    name="fourfold",
    help="How good is this classifier, which of these should I use, and where do I cut?",
    help_format="plaintext",
    help_epilogue="New here? Try: fourfold demo\nExit status: 0 done, 1 gate failed, 2 bad input.",
    version=_version,
    default_parameter=Parameter(negative=(), show_default=False, json_list=False, json_dict=False),
    result_action="return_int_as_exit_code_else_zero",
    suppress_keyboard_interrupt=False,
)

for place, (name, (module, summary, *examples)) in enumerate(COMMANDS.items()):
    app.command(
        f"fourfold.cli.{module}:{name}",
        name=name,
        help=summary,
        help_epilogue="\n".join(["Examples:", *(f"fourfold {name} {e}" for e in examples)]),
        sort_key=place,
    )
app.register_install_completion_command(add_to_startup=False)
