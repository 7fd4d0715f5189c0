"""Write documents in an annotation format, selected by name or by the output's suffix."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from opinor.document import Document
from opinor.errors import InputError
from opinor.formats.annotations.brat_writer import write_brat
from opinor.formats.annotations.conversion_issues import ConversionIssue, IssueCallback, warn_about_issues
from opinor.formats.annotations.label_studio import LABELING_CONFIG, write_label_studio
from opinor.formats.annotations.semeval import write_semeval
from opinor.formats.atomic_write import check_output, write_atomically
from opinor.formats.tabular.jsonl import serialize_record
from opinor.formats.writers import is_record_format, open_output

WRITABLE_FORMATS = ("records", "brat", "label-studio", "semeval")
_FORMAT_BY_SUFFIX = {".json": "label-studio", "": "brat"}


def write_annotations(
    documents: Iterable[Document],
    path: str | Path,
    *,
    format: str | None = None,
    overwrite: bool = False,
    report: IssueCallback = warn_about_issues,
) -> None:
    """Atomically write records (.jsonl), Label Studio tasks (.json) or a brat directory (no suffix).

    `format` is one of `WRITABLE_FORMATS`, and overrides the suffix; "semeval" can be selected only so. Label Studio's
    labeling configuration is written beside the tasks.
    """
    path = Path(path)
    format = detect_output_format(path, format)
    issues: list[ConversionIssue] = []
    if format == "brat":
        _write_brat_directory(_filter_for_annotation_tool(documents, issues), path, issues)
    else:
        check_output(path, (), overwrite=overwrite)
        if format == "label-studio":
            _write_configuration(get_configuration_path(path))
        with open_output(path, path.parent) as file:
            if format == "records":
                file.writelines(map(serialize_record, documents))
            elif format == "semeval":
                write_semeval(documents, file, issues)
            else:
                write_label_studio(_filter_for_annotation_tool(documents, issues), file)
    if issues:
        report(issues)


def detect_output_format(path: Path, format: str | None) -> str:
    format = format or ("records" if is_record_format(path) else _FORMAT_BY_SUFFIX.get(path.suffix.lower()))
    if format not in WRITABLE_FORMATS:
        raise InputError(
            f"{format or path.name!r} is not a writable annotation format. Use the suffix .jsonl for records, "
            ".json for Label Studio (or for SemEval, with --to semeval), or no suffix for a brat directory."
        )
    return format


def get_configuration_path(tasks_path: Path) -> Path:
    return tasks_path.with_name(f"{tasks_path.stem}.config.xml")


def _write_configuration(path: Path) -> None:
    if not path.exists():  # the user may have edited an existing file
        with write_atomically(path) as file:
            file.write(LABELING_CONFIG.encode())


def _write_brat_directory(documents: Iterable[Document], output_directory: Path, issues: list[ConversionIssue]) -> None:
    if output_directory.is_file() or (output_directory.exists() and any(output_directory.iterdir())):
        raise InputError(
            f"{output_directory} is not empty, and may contain corrections. Pass a new or empty directory for brat."
        )
    output_directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial", dir=output_directory) as temp_directory:
        write_brat(documents, Path(temp_directory), issues)
        for path in list(Path(temp_directory).iterdir()):
            path.rename(output_directory / path.name)


def _filter_for_annotation_tool(documents: Iterable[Document], issues: list[ConversionIssue]) -> Iterator[Document]:
    """Skip failed documents, and report the fields that brat and Label Studio cannot store."""
    for document in documents:
        location = f"document {document.id!r:.80}"
        if document.error:
            issues.append(ConversionIssue("failed documents", location, document.error[:100], is_failure=True))
            continue
        if any(opinion.via or opinion.agents for opinion in document.opinions):
            issues.append(ConversionIssue("documents' via and agents, which the tool cannot store", location))
        yield document
