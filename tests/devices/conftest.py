import pytest

from tests.support.devices import Device


def serve(folders, is_arm):
    device = Device(folders.mktemp("device"), is_arm)
    yield device
    device.close()


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    yield from serve(tmp_path_factory, is_arm=True)


@pytest.fixture
def device(tmp_path_factory):
    """A fresh one, with this machine's CPU."""
    yield from serve(tmp_path_factory, is_arm=False)
