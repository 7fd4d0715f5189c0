import pytest

from opinor.formats.atomic_write import write_atomically


def test_failed_write_leaves_only_the_original_file(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [child.read_bytes() for child in tmp_path.iterdir()] == [b"old"]


def test_file_mode_and_symlink_are_preserved(tmp_path):
    path, symlink = tmp_path / "out", tmp_path / "link"
    path.touch(0o600)
    symlink.symlink_to(path)
    with write_atomically(symlink) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777, symlink.is_symlink()) == (b"new", 0o600, True)


def test_error_for_missing_directory_names_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing/out"), write_atomically(tmp_path / "missing" / "out"):
        pass
