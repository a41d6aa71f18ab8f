import math
import time

import pytest

from newsfilterd.testing.context import make_context
from newsfilterd_plugins.mail.imap import ImapMailbox
from newsfilterd_plugins.mail.maildir import MaildirMailbox
from tests.mail.driver import Driver
from tests.support.maildir import MaildirUser


@pytest.fixture
def maildir(tmp_path):
    return MaildirUser(tmp_path / "Maildir")


@pytest.fixture(params=["maildir", "flat", "prefix", "no-move"])
def user(request, imap_user):
    """The owner of a mailbox of each kind."""
    if request.param == "maildir":
        return request.getfixturevalue("maildir")
    return imap_user(request.param)


@pytest.fixture
def connect(request):
    def connect(user, now=time.time, **changes):
        if isinstance(user, MaildirUser):
            return MaildirMailbox(user.root)
        account = user.account(**changes)
        mailbox = ImapMailbox(account, account.imap, now)
        request.addfinalizer(mailbox.close)
        return mailbox

    return connect


@pytest.fixture
def mailbox(user, connect):
    return connect(user)


@pytest.fixture
def drive(connect, tmp_path):
    def drive(user, backlog=math.inf, **options):
        return Driver(user, make_context(tmp_path, backlog=backlog), connect(user), **options)

    return drive
