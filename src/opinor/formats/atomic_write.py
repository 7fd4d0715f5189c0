"""Write a file atomically, and check that the output path may be replaced."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from opinor.errors import InputError


def check_output(path: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Raise `InputError` if `path` is a directory, one of `inputs`, or an existing file while `overwrite` is false."""
    if path.is_dir():
        raise InputError(f"The output {path} is a directory. Pass a file name.")
    if not path.is_file():
        return
    if any(input_path.exists() and path.samefile(input_path) for input_path in inputs):
        raise InputError(f"The output {path} is also an input, and an input is never replaced. Pass another path.")
    if not overwrite:
        raise InputError(f"There is already a file {path}. Add --overwrite to replace it.")


@contextmanager
def write_atomically(path: Path, *, temp_directory: Path | None = None) -> Iterator[IO[bytes]]:
    """Yield a binary file that replaces `path` if the block exits without an exception.

    The temporary file is created in `temp_directory`, which must be on the same file system, or else next to `path`.
    """
    path = path.resolve()  # replace a symlink's target, not the symlink
    if path.exists() and not path.is_file():  # a device such as /dev/null must not be replaced
        with path.open("wb") as file:
            yield file
        return
    temp_path = (temp_directory or path.parent) / f".{secrets.token_hex(6)}.partial"
    try:
        temp_path.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        if path.exists():
            shutil.copymode(path, temp_path)
        with temp_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temp_path.replace(path)
    finally:
        temp_path.unlink(missing_ok=True)
