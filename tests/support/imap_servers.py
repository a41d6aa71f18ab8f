"""Throw-away IMAP servers on loopback, with TLS: Dovecot, and pymap where that is missing."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import trustme

from tests.support import ports

HOST = "127.0.0.1"
PASSWORD = "sesame-sësame"
TOKEN = "an-access-token"
MAX_APPEND = 5 << 20
"""Dovecot refuses a larger message."""

LAYOUTS = {
    "flat": {},
    "prefix": {"prefix": "INBOX.", "delimiter": "."},
    # No MOVE, CONDSTORE, MULTIAPPEND or LITERAL+.
    "no-move": {"capabilities": "IMAP4rev1 NAMESPACE UIDPLUS"},
}

_CONFIG = """
base_dir = {directory}/run
state_dir = {directory}/state
log_path = {directory}/dovecot.log
protocols = imap
listen = {host}
default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
ssl = yes
ssl_cert = <{directory}/cert.pem
ssl_key = <{directory}/key.pem
disable_plaintext_auth = no
auth_mechanisms = plain login xoauth2
auth_failure_delay = 0
passdb {{
  driver = static
  mechanisms = xoauth2
  args = password={token} nodelay=y
}}
passdb {{
  driver = static
  mechanisms = plain login
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={directory}/mail/%u allow_all_users=yes
}}
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 50
mail_plugins = quota
plugin {{
  quota = count
  quota_vsizes = yes
  quota_max_mail_size = {max_append}B
}}
imap_capability = {capabilities}
namespace inbox {{
  inbox = yes
  prefix = {prefix}
  separator = {delimiter}
  mailbox Sent {{
    auto = subscribe
    special_use = \\Sent
  }}
  mailbox Gesendet {{
    special_use = \\Sent
  }}
  mailbox Everything {{
    special_use = \\All
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
    ssl = yes
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


@cache
def dovecot_program():
    """Return the path of Dovecot 2.3, whose config syntax this is, or None."""
    program = shutil.which("dovecot", path=os.environ["PATH"] + ":/usr/sbin:/usr/local/sbin")
    if program and subprocess.check_output([program, "--version"]).startswith(b"2.3"):
        return program
    return None


class Server:
    prefix = ""
    delimiter = "/"

    def __init__(self):
        # Short, for the sockets in it, and searchable by the user that Dovecot becomes.
        self.directory = Path(tempfile.mkdtemp(prefix="imap-", dir="/tmp"))
        self.directory.chmod(0o755)
        self.ca_file = self.directory / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        self.certificate = authority.issue_cert(HOST)
        self.certificate.cert_chain_pems[0].write_to_path(self.directory / "cert.pem")
        self.certificate.private_key_pem.write_to_path(self.directory / "key.pem")

    def __enter__(self):
        self._holders = ports.reserve(HOST), ports.reserve(HOST)
        self.port, self.tls_port = (holder.getsockname()[1] for holder in self._holders)
        if not self.start():
            raise RuntimeError((self.directory / "output").read_text())
        return self

    def __exit__(self, *_):
        self.stop()
        for holder in self._holders:
            holder.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    def start(self):
        with open(self.directory / "output", "w") as output:
            self.process = subprocess.Popen(self.command(), stdout=output, stderr=output)
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                with socket.create_connection((HOST, self.port), timeout=30) as connection:
                    if connection.recv(4) == b"* OK":
                        return True
            except OSError:
                time.sleep(0.02)
        self.stop()
        return False

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Dovecot(Server):
    """Any user name logs in, with PASSWORD or by XOAUTH2 with TOKEN, and has an empty mailbox."""

    def __init__(self, prefix="", delimiter="/", capabilities=""):
        super().__init__()
        self.prefix = prefix
        self.delimiter = delimiter
        self.capabilities = capabilities
        self.config = self.directory / "dovecot.conf"
        self.owner = (os.getuid(), os.getgid()) if os.getuid() else (65534, 65534)
        (self.directory / "mail").mkdir()
        os.chown(self.directory / "mail", *self.owner)

    def command(self):
        login_user, internal_user, internal_group = "dovenull", "dovecot", "dovecot"
        if os.getuid():
            login_user = internal_user = pwd.getpwuid(os.getuid()).pw_name
            internal_group = grp.getgrgid(os.getgid()).gr_name
        text = _CONFIG.format(
            **vars(self),
            host=HOST,
            password=PASSWORD,
            token=TOKEN,
            max_append=MAX_APPEND,
            uid=self.owner[0],
            gid=self.owner[1],
            login_user=login_user,
            internal_user=internal_user,
            internal_group=internal_group,
        )
        self.config.write_text(text, "utf-8")
        return [dovecot_program(), "-F", "-c", self.config]

    def admin(self, *arguments):
        doveadm = Path(dovecot_program()).parent.parent / "bin" / "doveadm"
        return subprocess.run([doveadm, "-c", self.config, *arguments], capture_output=True)

    def log(self):
        return (self.directory / "dovecot.log").read_text()


class Pymap(Server):
    """One user, STARTTLS only, and neither CONDSTORE nor NAMESPACE."""

    def command(self):
        return [
            *(sys.executable, "-c", "from pymap.main import main; main()"),
            *("--host", HOST, "--port", str(self.port)),
            *("--cert", self.directory / "cert.pem", "--key", self.directory / "key.pem"),
            *("--no-service", "managesieve", "--no-service", "admin", "dict"),
        ]
