import pytest

from tests.support import dumps


@pytest.fixture
def write(tmp_path):
    """Writes blocks as a dump, and gives its path."""
    return lambda *blocks, name="trace": dumps.write(tmp_path / f"{name}.etdp", list(blocks))
