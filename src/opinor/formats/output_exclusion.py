"""Keep the current run's output, and the outputs of earlier runs, out of a collection."""

import os
from collections.abc import Sequence
from pathlib import Path

from opinor.errors import InputError
from opinor.formats.file_discovery import CollectionItem
from opinor.formats.file_types import TABLE_READERS
from opinor.formats.input_file import InputFile, WarningCallback
from opinor.formats.output_detection import is_opinor_output

_STREAMED_READERS = ("tabular.csv", "tabular.jsonl")


def exclude_outputs(
    argument: Path, items: Sequence[CollectionItem], open_outputs: Sequence[os.stat_result], warn: WarningCallback
) -> list[CollectionItem]:
    """Filter `items`, the expansion of `argument`. `open_outputs` identifies the files that this process writes to.

    An earlier output is kept if it is `argument` itself, or if `argument` contains nothing else.
    """
    inputs: list[CollectionItem] = []
    earlier_outputs: list[InputFile] = []
    for item in items:
        if not isinstance(item, InputFile) or not item.path.is_file():
            inputs.append(item)
            continue
        status = item.path.stat()
        is_explicit = item.full_path == argument
        if any(os.path.samestat(status, output_status) for output_status in open_outputs):
            if is_explicit:
                raise InputError(f"The input {argument} is also this run's output. Redirect the output elsewhere.")
        elif is_explicit:
            inputs.append(item)
        elif status.st_size == 0 and TABLE_READERS.get(item.suffix) in _STREAMED_READERS:
            warn(f"{item.name} has no rows.")  # never opened, since a later pipeline stage such as `tee` may fill it
        elif is_opinor_output(item):
            earlier_outputs.append(item)
        else:
            inputs.append(item)
    if not inputs and not earlier_outputs:
        raise InputError(f"{argument} contains no files to read, other than empty tables and this run's output.")
    if not inputs:
        return [*earlier_outputs]
    for output_file in earlier_outputs:
        warn(f"{output_file.name} was skipped, as it is an output of Opinor. To read it, pass its path.")
    return inputs
