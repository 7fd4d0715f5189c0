"""Write input files, and read them as `opinor extract` does before it runs the model."""

import io
import json
import zipfile

from opinor.formats.collection import Collection, read_file
from opinor.formats.input_file import InputFile
from opinor.formats.tabular.column_detection import ColumnSelection


def write_files(directory, contents_by_name):
    for name, content in contents_by_name.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def build_zip(contents_by_name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents_by_name.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_with_warnings(*paths, metadata_table=None, **columns):
    collection = Collection(paths, ColumnSelection(**columns), metadata_table=metadata_table)
    documents = [read_file(item) if isinstance(item, InputFile) else item for item in collection]
    return documents, list(collection.warnings)


def read_documents(*paths, **options):
    return read_with_warnings(*paths, **options)[0]


def convert_content(path, content, **options):
    """Write `content` to `path`, and return its documents."""
    write_files(path.parent, {path.name: content})
    return read_documents(path, **options)


def convert_document(path, content):
    (document,) = convert_content(path, content)
    return document


def build_pdf(*page_streams):
    """Return a PDF of 600 x 800 point pages, each drawn by one content stream."""
    resources = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    page_references = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(page_streams)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{page_references}] /Count {len(page_streams)} >>",
    ]
    for stream in page_streams:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {resources} {contents} >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


def draw_lines(*lines, x=50, y=700, pitch=14):
    """Return the PDF operators that draw `lines` in 11-point type, downwards from (x, y)."""
    return "".join(f"BT /F 11 Tf {x} {y - pitch * index} Td ({line}) Tj ET\n" for index, line in enumerate(lines))
