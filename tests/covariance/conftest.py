import pytest

from motifgraph import covariance
from tests.covariance.families import members


@pytest.fixture(scope="session")
def model():
    return covariance.build(members(40))
