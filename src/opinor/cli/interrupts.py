"""Reliable Ctrl-C handling.

A `KeyboardInterrupt` raised during an import may be swallowed, or converted to an `ImportError` by a native module,
and one raised in a finalizer is always discarded. In these cases the signal is delivered again shortly afterwards.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_REDELIVERY_DELAY_SECONDS = 0.05


@contextmanager
def handle_interrupts() -> Iterator[None]:
    """Ensure that a SIGINT received in the block raises `KeyboardInterrupt` in the block, outside any import."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # the signal is ignored, as in a background job, or the caller handles it
        return
    initial_import_depth = _count_import_frames(sys._getframe())
    previous_hook = sys.unraisablehook
    redelivery_timer: threading.Timer | None = None

    def schedule_redelivery() -> None:
        nonlocal redelivery_timer
        redelivery_timer = threading.Timer(_REDELIVERY_DELAY_SECONDS, _send_sigint)
        redelivery_timer.start()

    def handle_sigint(signal_number: int, frame: FrameType | None) -> None:
        nonlocal redelivery_timer
        if redelivery_timer:
            redelivery_timer.cancel()
            redelivery_timer = None
        if _count_import_frames(frame) <= initial_import_depth:
            raise KeyboardInterrupt
        schedule_redelivery()

    def handle_unraisable(unraisable: sys.UnraisableHookArgs) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            schedule_redelivery()
        else:
            previous_hook(unraisable)

    signal.signal(signal.SIGINT, handle_sigint)
    sys.unraisablehook = handle_unraisable
    try:
        yield
    finally:
        sys.unraisablehook = previous_hook
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if redelivery_timer:
            redelivery_timer.cancel()
            raise KeyboardInterrupt


def _count_import_frames(frame: FrameType | None) -> int:
    frame_count = 0
    while frame:
        frame_count += frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        frame = frame.f_back
    return frame_count


def _send_sigint() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:  # addressed to the main thread, so that it also interrupts a blocking system call there
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
