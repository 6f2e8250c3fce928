import os

import pytest

from tests.support.servers import SeaweedFS


@pytest.fixture(scope="session")
def seaweedfs():
    with SeaweedFS() as server:
        yield server


@pytest.fixture
def s3(seaweedfs, monkeypatch):
    """The S3 server, which is the only one that this process then knows of."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in seaweedfs.environment.items():
        monkeypatch.setenv(name, value)
    return seaweedfs
