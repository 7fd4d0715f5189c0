"""Shared fixtures, and the two test tiers.

`--tier quick` needs only the `test` extra. `--tier heavy` is its complement: tests that need PyTorch, Spark, a browser,
a downloaded model or the corpora, or that take minutes. Without `--tier`, both run.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from opinor.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS_DIRECTORY = Path(__file__).parent
# A whole module is heavy if its path or a top-level import matches. The quick tier does not import it.
HEAVY_PATHS = (
    "cli/test_train.py",
    "neural/train/**",
    "papers/test_reproduction.py",
    "test_damaged_files.py",
    "test_install.py",
    "test_tutorial.py",
)
HEAVY_IMPORT = re.compile(r"^(?:import|from) (?:torch|pyspark|playwright|helpers\.browser)\b", re.MULTILINE)
# A single test is heavy if it has the marker `heavy`, uses one of these fixtures, or is parametrized by such a model.
HEAVY_FIXTURES = {"data", "chromium"}
HEAVY_MODELS = {"mpqa"}


class CliResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def data():
    """The directory of corpora, whose licences keep them out of this repository."""
    data_directory = os.environ.get("OPINOR_DATA")
    if not data_directory or not Path(data_directory).is_dir():
        pytest.skip("OPINOR_DATA is not set to the directory of corpora")
    return Path(data_directory).resolve()


@pytest.fixture
def run(capsys):
    """A function that runs the CLI in this process."""

    def run_cli(*arguments):
        exit_status = main([str(argument) for argument in arguments])
        return CliResult(exit_status, *capsys.readouterr())

    return run_cli


def is_heavy_module(path):
    relative_path = path.relative_to(TESTS_DIRECTORY)
    return any(map(relative_path.full_match, HEAVY_PATHS)) or bool(HEAVY_IMPORT.search(path.read_text("utf-8")))


def is_heavy_test(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return (
        item.get_closest_marker("heavy") is not None
        or not HEAVY_FIXTURES.isdisjoint(item.fixturenames)
        or any(isinstance(value, str) and value in HEAVY_MODELS for value in parameters)
    )


def pytest_addoption(parser):
    parser.addoption("--tier", choices=["quick", "heavy"], help="run only this test tier (default: both)")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("tier") == "quick" and collection_path.match("test_*.py") and is_heavy_module(collection_path):
        return True
    return None  # False would override pytest's own --ignore


def pytest_collection_modifyitems(config, items):
    if tier := config.getoption("tier"):
        heavy_modules = set(filter(is_heavy_module, {item.path for item in items}))
        items_by_tier = {"quick": [], "heavy": []}
        for item in items:
            items_by_tier["heavy" if item.path in heavy_modules or is_heavy_test(item) else "quick"].append(item)
        items[:] = items_by_tier.pop(tier)
        config.hook.pytest_deselected(items=items_by_tier.popitem()[1])


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))
