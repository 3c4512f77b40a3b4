import pytest

from surrobench.tables.reader import read_table


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "runs.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path)

    return read
