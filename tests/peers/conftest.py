import pytest


def pytest_addoption(parser):
    parser.addoption("--all-peers", action="store_true", help="test against the heavy packages too")


@pytest.fixture
def heavy(request):
    """A function that skips the test unless the slow ones were asked for."""

    def skip(what):
        if not request.config.getoption("--all-peers"):
            pytest.skip(f"{what} is heavy; `make test-peers` runs it")

    return skip
