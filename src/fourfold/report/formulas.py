"""A metric's declared formula as an expression that JavaScript and Vega both read."""

import re

_SIGNS = {"×": "*", "−": "-", "√": "sqrt"}
_CELL = re.compile(r"\b(TP|FP|FN|TN)\b")


def expression(formula: str, beta: float) -> str:
    """Over `datum.tp`, `.fp`, `.fn` and `.tn`, with the functions `sqrt` and `max`."""
    text = formula.replace("β²", "(β × β)").replace("β", repr(float(beta)))
    text = re.sub(r"\bN\b", "(TP + FP + FN + TN)", text).translate(str.maketrans(_SIGNS))
    return _CELL.sub(lambda cell: f"datum.{cell[0].lower()}", text)
