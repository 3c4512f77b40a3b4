import errno
import fcntl
import os
import stat

import pytest

from surrobench.errors import InputError
from surrobench.store.files import replace_file
from surrobench.store.folder import Folder, locked_folder


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_and_a_mode_are_kept(tmp_path, mode):
    (tmp_path / "models").mkdir()
    target, link = tmp_path / "models" / "v1", tmp_path / "latest"
    link.symlink_to("models/v1")
    replace_file(link, b"old")
    target.chmod(mode)
    for path in (link, target):
        replace_file(path, path.name.encode())
        assert link.is_symlink()
        assert target.read_text() == path.name
        assert stat.S_IMODE(target.stat().st_mode) == mode
    assert {path.name for path in tmp_path.rglob("*")} == {"models", "v1", "latest"}


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path)])
def test_what_is_no_file_is_not_replaced(tmp_path, make):
    make(tmp_path / "odd")
    with pytest.raises(InputError, match="not a regular file"):
        replace_file(tmp_path / "odd", b"new")
    assert not (tmp_path / "odd").is_file()


def test_a_folder_writes_through_a_link_only_onto_its_own_content(tmp_path):
    (tmp_path / "out").mkdir()
    folder, link, elsewhere = Folder(tmp_path / "out"), tmp_path / "out" / "a", tmp_path / "b"
    folder.write({"a": b"first"})
    link.symlink_to(link.rename(elsewhere))
    folder.write({"a": b"second"})
    assert elsewhere.read_bytes() == b"second"
    elsewhere.write_bytes(b"theirs")
    folder.update(files={"a": None})  # as an interrupted run leaves it
    folder.write({"a": b"third"})
    assert (link.read_bytes(), elsewhere.read_bytes()) == (b"third", b"theirs")


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(InputError, match="file system with locks"), locked_folder(tmp_path):
        pass
