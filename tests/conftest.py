import os

import pytest

from tests.support.inprocess import running_service
from tests.support.servers import Postgres

# A developer's own service must never be what the tests write to.
for _name in [name for name in os.environ if name.startswith("LABELPLAN_")]:
    del os.environ[_name]
# Compiling UMAP takes over a minute; on the tests' few texts it is quicker interpreted.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")

# Beside these, a test is slow if it is marked so or runs on Postgres.
SLOW = (
    "tests/acceptance/",
    "tests/client/test_commands.py",
    "tests/deployments/",
    "tests/faults/",
    "tests/features/calc/test_calc_fuzz.py",
    "tests/features/selections/test_combinations.py",
    "tests/isolation/test_secrecy.py",
    "tests/packaging/",
    "tests/server/console/",
    "tests/worker/ml/representations/test_encoder.py",
    "tests/worker/ml/selectors/test_devices.py",
)


def pytest_ignore_collect(collection_path, config):
    """Merely importing the slow files would load torch and Playwright into every test process."""
    slow_paths = [config.rootpath / path for path in SLOW]
    return True if config.option.markexpr == "not slow" and collection_path in slow_paths else None


def pytest_make_parametrize_id(val, argname):
    """Gzip and ZIP bytes hold the time, so the test processes would disagree about names made from them."""
    return argname if isinstance(val, bytes) else None


def pytest_itemcollected(item):
    if item.nodeid.startswith(SLOW) or "postgres" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slow files go first, so that no process is left alone with one at the end."""
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))


def fail_a_skip_in_ci(report):
    """CI has every program and extra, so there a skip would hide a fault."""
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def new_database(request):
    """Call it for a `database_url` setting."""
    return request.getfixturevalue("postgres").new_database if request.param == "postgres" else lambda: None


@pytest.fixture(scope="session")
def service(new_database, tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("data"), database_url=new_database()) as running:
        yield running


@pytest.fixture
def api(service):
    """A new tenant's client. The test runs once on each database."""
    with service.client() as client:
        yield client


@pytest.fixture(scope="session")
def sqlite_service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def sqlite_api(sqlite_service):
    """For slow tests in which the database plays no part."""
    with sqlite_service.client() as client:
        yield client


@pytest.fixture
def idle(new_database, tmp_path):
    """A service with no worker, so that the test plays that part."""
    with (
        running_service(tmp_path, work=False, database_url=new_database()) as service,
        service.client() as api,
    ):
        service.api, service.corpus = api, api.corpus()
        yield service
