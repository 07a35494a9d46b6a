import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import tempre
from support import QUICK
from tempre_cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEMPRE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli():
    """Runs `tempre ARGUMENTS`. It must succeed, or with `fails=True` fail without a traceback."""

    def run(*arguments, fails=False, stdin=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


def _path_in(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def corpora():
    return _path_in("TEMPRE_DATA")


@pytest.fixture(scope="session")
def score_files():
    return _path_in("TEMPRE_SCORE_FILES")


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory, own_cache):
    """The folder of a small bert-bilstm run on the sample corpus. Tests must not change it."""
    folder = tmp_path_factory.mktemp("runs") / "sample"
    tempre.train(constraints="sym,trans,causal", settings=QUICK, out=folder)
    return folder


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as failed.")
    parser.addoption("--list-skips", type=Path, help="Write the skipped tests to this file.")


def pytest_terminal_summary(terminalreporter, config):
    if path := config.getoption("--list-skips"):
        skipped = terminalreporter.stats.get("skipped", [])
        path.write_text("".join(f"{report.nodeid}\n" for report in skipped), encoding="utf-8")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report
