import pytest

from tests.folder.world import World
from tests.support.maildir import MaildirUser


@pytest.fixture
def make_world(request, tmp_path, imap_user):
    def make(kind):
        if isinstance(kind, str):
            kind = MaildirUser(tmp_path / "Maildir") if kind == "maildir" else imap_user(kind)
        world = World(kind, tmp_path)
        request.addfinalizer(world.close)
        return world

    return make


@pytest.fixture
def local(make_world):
    return make_world("maildir")


@pytest.fixture(params=["maildir", "flat"])
def world(request, make_world):
    return make_world(request.param)


@pytest.fixture(params=["maildir", "flat", "prefix", "no-move", "pymap"])
def any_world(request, make_world):
    return make_world(request.param)
