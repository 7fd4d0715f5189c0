import json

import pytest

from opinor.formats.annotations import read_annotations


@pytest.fixture
def read_json(tmp_path):
    """A function that returns the documents in a JSON value, and the reasons of the conversion issues."""

    def write_and_read(content, **options):
        (tmp_path / "in.json").write_text(content if isinstance(content, str) else json.dumps(content))
        issues = []
        return read_annotations(tmp_path / "in.json", report=issues.extend, **options), [
            issue.reason for issue in issues
        ]

    return write_and_read
