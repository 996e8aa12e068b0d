import json
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("oracles")

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def data():
    """The folder of public tables that sits beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared is absent: it holds the public tables and R's reference values")
    return SHARED / "data"


@pytest.fixture(scope="session")
def reference(data):
    return json.loads((data / "reference.json").read_text())


@pytest.fixture(scope="session")
def cases(data):
    return {case["id"]: case for case in json.loads((SHARED / "cases.json").read_text())}
