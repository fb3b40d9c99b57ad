def pytest_addoption(parser):
    parser.addoption(
        "--all-peers", action="store_true", help="test the profiles against the heavy packages too"
    )
