import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts" / "check_install.py"


def test_wheel_works_offline_with_only_the_base_dependencies():
    process = subprocess.run([sys.executable, SCRIPT, "wheel"], capture_output=True, text=True)
    assert "wheel: works" in process.stdout, process.stdout + process.stderr
