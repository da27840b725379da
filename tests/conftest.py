import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import motifgraph
from motifgraph.data import EXAMPLES

# No deadline, since the first example compiles the kernels.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


# A shell ignores Ctrl-C for a background job, and the commands that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def reference():
    """The folder of published results, which the project does not hold."""
    if not os.environ.get("MOTIFGRAPH_REFERENCE_DATA"):
        pytest.skip("MOTIFGRAPH_REFERENCE_DATA is not set")
    return Path(os.environ["MOTIFGRAPH_REFERENCE_DATA"])


@pytest.fixture(scope="session")
def example_loops():
    return motifgraph.find_loops(EXAMPLES)


@pytest.fixture(scope="session")
def example_library(example_loops):
    return motifgraph.cluster_loops(example_loops)
