"""conftest.py's tier selection and its ban on skips in CI, run on a small generated test suite."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TEST_MODULES = {
    "test_mixed.py": """
import pytest
def test_plain(): pass
@pytest.mark.heavy
def test_marked(): pass
@pytest.mark.parametrize("model", ["default", "mpqa"])
def test_model(model): pass
def test_corpus(data): pass
""",
    "test_imports_torch.py": "import torch\ndef test_torch(): pass\n",
    "test_tutorial.py": "def test_listed_path(): pass\n",
    "torch.py": "print('torch was imported')\n",
}


@pytest.fixture
def run_pytest(tmp_path):
    shutil.copy(Path(__file__).with_name("conftest.py"), tmp_path)
    for name, source in TEST_MODULES.items():
        (tmp_path / name).write_text(source)

    def run_suite(*arguments, ci=""):
        environment = os.environ | {"CI": ci, "OPINOR_DATA": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", "pytest", "-s", "-rA", *arguments]
        output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
        return set(re.findall(r"^PASSED \S+::(\S+)", output, re.MULTILINE)), output

    return run_suite


def test_quick_tier_neither_runs_nor_imports_heavy_tests(run_pytest):
    passed, output = run_pytest("--tier", "quick")
    assert passed == {"test_plain", "test_model[default]"}
    assert "torch was imported" not in output
    assert "SKIPPED" not in output


def test_heavy_tier_is_the_complement_and_a_skip_fails_in_ci(run_pytest):
    passed, output = run_pytest("--tier", "heavy", ci="true")
    assert passed == {"test_marked", "test_model[mpqa]", "test_torch", "test_listed_path"}
    assert "No test may be skipped in CI" in output
    assert "ERROR test_mixed.py::test_corpus" in output
