import signal
import subprocess
import sys
import time

import pytest

from opinor.cli.interrupts import handle_interrupts

# Sends SIGINT while a given module is imported, and swallows any exception as some native modules do.
IMPORT_INTERRUPT_PROGRAM = """
import signal, sys

class InterruptingFinder:
    def find_spec(self, name, path, target=None):
        if name == sys.argv[1]:
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException:
                pass

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, InterruptingFinder())
from opinor.cli import main
sys.exit(main(["extract", "--text", "The mayor praised the toll."]))
"""


@pytest.fixture
def set_sigint_handler():
    previous_handler = signal.getsignal(signal.SIGINT)
    yield lambda handler: signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("module_name", ["argparse", "opinor.document", "numpy", "onnxruntime"])
def test_sigint_during_a_startup_import_exits_without_a_traceback(module_name):
    command = [sys.executable, "-c", IMPORT_INTERRUPT_PROGRAM, module_name]
    completed = subprocess.run(command, capture_output=True, text=True)
    assert completed.returncode == 2 and completed.stderr.endswith("opinor: interrupted\n")
    assert "Traceback" not in completed.stderr


def test_sigint_in_a_finalizer_is_redelivered_and_interrupts_a_blocking_call(set_sigint_handler):
    class InterruptedFinalizer:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    set_sigint_handler(signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), handle_interrupts():
        InterruptedFinalizer()
        time.sleep(60)
        pytest.fail("the interrupt was lost")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_ignored_sigint_stays_ignored(set_sigint_handler):
    set_sigint_handler(signal.SIG_IGN)
    with handle_interrupts():
        assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN
