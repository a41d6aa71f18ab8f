"""Mail sources through the real command line."""

import random
import shutil
import subprocess
import time
from email import message_from_bytes

import pytest

from tests.mail.helpers import mail, source_toml, subjects
from tests.support.data import corpus
from tests.support.imap_servers import HOST
from tests.support.maildir import MaildirUser

SINK = '[sinks.out]\ntype = "folder"\nmaildir = "out"\n'
RULES = '[profiles.p]\nsources = ["letters"]\nclassifier = "all"\nnever = ["dull"]\nexplore = 0\n'
TRIAGE = 'move_rejected_to = "Later"\n'


def feedback(home):
    return {row["title"]: row["feedback"] for row in home.decisions() if row["feedback"]}


def delivered(home):
    return list(home.path.glob("out/.News.p/new/*"))


def test_without_triage_the_folder_stays_as_it_was(user, home):
    folder = "Gelöscht & alt"
    user.add(folder, mail("first"), mail("dull one"))
    user.add(folder, mail("starred"), flags=["\\Flagged", "\\Seen"])
    user.add(folder, mail("deleted"), flags=["\\Deleted"])
    home.configure(source_toml(user, folder) + RULES + SINK)
    home.cycle()
    user.add(folder, mail("second"), mail("dull two"))
    before = user.snapshot(folder)
    home.cycle()
    assert user.snapshot(folder) == before
    assert len(delivered(home)) == 3

    user.add(folder, mail("third"))
    user.renumber(folder)
    home.cycle()
    assert len(delivered(home)) == 4


def test_triage_moves_rejects_and_learns_from_the_user_s_moves(user, home):
    user.add("Lists", mail("dull but old"))
    user.add("Sent", mail("question", from_=user.address))
    home.configure(source_toml(user) + TRIAGE + RULES + SINK)
    home.cycle()
    answer = mail("dull answer", in_reply_to="<question@example.com>")
    user.add("Lists", mail("dull one"), mail("dull two"), mail("kept"), answer)
    home.cycle()
    assert subjects(user, "Later") == ["dull one", "dull two"]
    assert feedback(home) == {}

    user.move("Later", "dull one", "Lists")
    user.move("Lists", "kept", "Later")
    home.cycle()
    assert feedback(home) == {"dull one": "more", "kept": "less"}
    user.renumber("Lists")
    home.cycle()
    assert subjects(user, "Later") == ["dull two", "kept"]


def test_triage_leaves_old_mail_that_the_user_files_in_the_folder(user, home):
    long_ago = time.time() - 90 * 86400
    user.create("Lists")
    user.add("Archive", mail("dull keepsake"), date=long_ago)
    home.configure(source_toml(user) + TRIAGE + RULES + SINK)
    home.cycle()
    user.move("Archive", "keepsake", "Lists")
    user.add("Lists", mail("dull with a wrong date", date=long_ago))
    home.cycle()
    assert subjects(user, "Lists") == ["dull keepsake"]
    assert subjects(user, "Later") == ["dull with a wrong date"]


@pytest.mark.parametrize(
    ("target", "status"), [("News/Less", 2), ("INBOX.news.P", 2), ("News/Later", 0), ("Less", 0)]
)
def test_triage_may_not_move_mail_to_where_it_would_vote(maildir, home, target, status):
    sink = f'[sinks.out]\ntype = "folder"\nmaildir = "{maildir.root}"\n'
    home.configure(source_toml(maildir) + f'move_rejected_to = "{target}"\n' + RULES + sink)
    said = home.run("check", status=status).stderr
    assert ("sources.letters.move_rejected_to" in said) == bool(status)


def test_the_copies_of_a_thread_nest_as_the_originals_do(dovecot, home):
    def reply(subject, *ancestors):
        ids = [f"<{name}@example.com>" for name in ancestors]
        return mail(subject, references=" ".join(ids), in_reply_to=ids[-1])

    dovecot.add("Lists", mail("root"), reply("first", "root"))
    sink = '[sinks.out]\ntype = "folder"\naccount = "home"\n'
    home.configure(source_toml(dovecot) + RULES + sink)
    home.cycle()
    dovecot.add("Lists", reply("dull", "root", "first"), reply("deep", "root", "first", "dull"))
    dovecot.add("Lists", reply("second", "root"))
    home.cycle()

    copies = {uid: message_from_bytes(raw) for uid, raw in dovecot.messages("News/p").items()}
    uid = {copy["Subject"]: uid for uid, copy in copies.items()}
    [(root, *branches)] = dovecot.client.thread()
    assert root == uid["root"]
    assert set(branches) == {(uid["first"], uid["deep"]), (uid["second"],)}
    assert copies[uid["deep"]].get_all("In-Reply-To")[0].split() == [
        "<dull@example.com>",
        copies[uid["first"]]["Message-ID"],
    ]


def test_clearing_other_mail_away_teaches_nothing(maildir, home):
    maildir.add("Lists", mail("digest", x_newsfilterd_delivery="abcdefghij234567"))
    home.configure(source_toml(maildir) + TRIAGE + RULES + SINK)
    home.cycle()
    maildir.move("Lists", "digest", "Later")
    home.cycle()
    assert home.decisions() == []


def test_moves_teach_the_classifier_what_to_set_aside(imap, home):
    words = {
        "kernel": "scheduler filesystem patch driver memory locking regression syscall",
        "sale": "discount coupon shoes bargain shipping voucher clearance fashion",
    }
    chance = random.Random(1)

    def arrive(numbers):
        for topic in words:
            for n in numbers:
                body = " ".join(chance.choices(words[topic].split(), k=30))
                imap.add("Lists", mail(f"{topic} {n}", body, from_=f"{topic}@example.com"))

    profile = '[profiles.p]\nsources = ["letters"]\n'
    home.configure(source_toml(imap) + TRIAGE + profile + SINK)
    imap.create("Lists")
    home.cycle()
    arrive(range(12))
    home.cycle()
    assert subjects(imap, "Later") == []  # too little to go on
    home.run("more", *(row["id"] for row in home.decisions() if "kernel" in row["title"]))
    home.run("less", *(row["id"] for row in home.decisions() if "sale" in row["title"]))
    arrive([20, 21])
    home.cycle()
    assert subjects(imap, "Later") == ["sale 20", "sale 21"]


def test_one_message_in_two_folders_is_one_item_with_one_judgement(imap, home):
    second = '[sources.all]\ntype = "imap"\naccount = "home"\nfolder = "All"\n'
    rules = RULES.replace('"letters"', '"letters", "all"')
    home.configure(source_toml(imap) + TRIAGE + second + rules + SINK)
    imap.create("Lists"), imap.create("All")
    home.cycle()
    imap.add("Lists", mail("labelled"))
    imap.copy("Lists", "labelled", "All")
    home.cycle()
    imap.move("Lists", "labelled", "Later")
    home.cycle()
    assert [(row["title"], row["feedback"]) for row in home.decisions()] == [("labelled", "less")]
    assert len(delivered(home)) == 1


def test_a_source_that_reads_the_sink_s_folder_makes_no_loop(imap, home):
    imap.add("Lists", mail("one"))
    imap.create("News/p")
    loop = '[sources.loop]\ntype = "imap"\naccount = "home"\nfolder = "News/p"\n'
    sink = '[sinks.out]\ntype = "folder"\naccount = "home"\n'
    home.configure(
        source_toml(imap) + loop + RULES.replace('"letters"', '"letters", "loop"') + sink
    )
    home.cycle(), home.cycle()
    assert (len(imap.messages("News/p")), len(home.decisions())) == (1, 1)


@pytest.mark.parametrize("user", ["maildir", "prefix"], indirect=True)
def test_mail_that_comes_into_a_profile_s_folder_as_a_source_is_no_example(user, home):
    user.add("News/p", mail("dull one"), mail("dull two"))
    where = 'maildir = "Maildir"' if isinstance(user, MaildirUser) else 'account = "home"'
    home.configure(source_toml(user, "News/p") + RULES + SINK.replace('maildir = "out"', where))
    home.cycle()
    assert feedback(home) == {}
    user.move("News/p", "dull two", "News/More")
    home.cycle()
    assert feedback(home) == {"dull two": "more"}


def test_two_sources_that_share_a_folder_for_later_give_no_false_vote(imap, home):
    second = '[sources.inbox]\ntype = "imap"\naccount = "home"\n'
    rules = RULES.replace('"letters"', '"letters", "inbox"')
    home.configure(source_toml(imap) + TRIAGE + second + TRIAGE + rules + SINK)
    imap.create("Lists")
    home.cycle()
    imap.add("Lists", mail("dull"))
    home.cycle()
    imap.add("INBOX", mail("dull"))
    home.cycle(), home.cycle()
    imap.delete("INBOX", "dull")
    home.cycle()
    assert (subjects(imap, "Later"), feedback(home)) == (["dull"], {})


def test_mail_that_the_user_files_from_one_triaged_source_into_another_stays(maildir, home):
    second = source_toml(maildir, "INBOX", "inbox") + 'move_rejected_to = "Dull"\n'
    rules = RULES.replace('"letters"', '"letters", "inbox"')
    home.configure(source_toml(maildir) + TRIAGE + second + rules + SINK)
    maildir.create("Lists")
    maildir.add("INBOX", mail("dull before"))
    home.cycle()
    maildir.add("INBOX", mail("dull since"))
    home.cycle()
    maildir.move("INBOX", "dull before", "Lists")
    maildir.move("Dull", "dull since", "Lists")
    maildir.add("Lists", mail("dull and new"))
    home.cycle()
    assert subjects(maildir, "Later") == ["dull and new"]


def test_without_any_sent_mail_to_go_by_personal_replies_stay(maildir, home):
    maildir.create("Lists")
    home.configure(source_toml(maildir) + TRIAGE + RULES + SINK)
    home.cycle()
    maildir.add("Lists", mail("dull answer", in_reply_to="<question@example.com>"))
    maildir.add("Lists", mail("dull post", in_reply_to="<other@x>", list_id="<a.example.com>"))
    home.cycle()
    assert (subjects(maildir, "Later"), delivered(home)) == (["dull post"], [])


def test_a_missing_sent_folder_names_its_key(maildir, home):
    maildir.add("Lists", mail("one"))
    home.configure(source_toml(maildir) + 'sent_folder = "Outbox"\n' + RULES + SINK)
    assert "letters: sent_folder: " in home.run("check", "--online", status=1).stdout
    assert "letters: sent_folder: " in home.cycle(status=1).stderr


def test_check_online_says_what_to_mend_and_changes_nothing(imap, home):
    imap.create("Lists")
    folders = imap.folders()
    home.configure(source_toml(imap) + TRIAGE + RULES + SINK)
    assert "Later will be created" in home.run("check", "--online").stdout
    assert imap.folders() == folders

    home.configure(source_toml(imap, "Lits") + RULES + SINK)
    result = home.run("check", "--online", status=1)
    assert "has no folder Lits; it has: INBOX, Lists" in result.stdout + result.stderr


def test_a_refused_login_is_tried_once_by_all_who_share_the_account(dovecot, relay, home):
    traffic = relay(dovecot)
    dovecot.password = "a-wrong-password"
    sink = '[sinks.out]\ntype = "folder"\naccount = "home"\n'
    home.configure(source_toml(dovecot) + TRIAGE + RULES + sink)
    errors = home.cycle(status=1).stderr
    assert "token_command" in errors
    assert dovecot.password not in errors
    assert traffic.connections == 1


@pytest.mark.parametrize("user", ["maildir", "flat", "no-move"], indirect=True)
def test_killing_triage_at_random_loses_no_mail(user, home):
    user.create("Lists")
    home.configure(source_toml(user) + TRIAGE + RULES + SINK)
    home.cycle()
    titles = []

    def arrive():
        new = [f"{kind} {len(titles)} {n}" for n in range(5) for kind in ("dull", "fine")]
        titles.extend(new)
        user.add("Lists", *map(mail, new))

    arrive()
    started = time.monotonic()
    home.cycle()
    duration = time.monotonic() - started
    chance = random.Random(7)
    for _ in range(5):
        arrive()
        with subprocess.Popen(home.command("run", "--once"), stderr=subprocess.DEVNULL) as process:
            time.sleep(duration * chance.uniform(0.6, 1.0))
            process.kill()
    home.cycle()
    kept, later = subjects(user, "Lists"), subjects(user, "Later")
    assert set(kept + later) == set(titles)
    assert later == sorted(title for title in titles if "dull" in title)
    assert feedback(home) == {}


@pytest.mark.parametrize(
    ("layout", "folder", "path"),
    [
        ("Inbox {0}\nSubFolders Maildir++", "Lists", ".Lists"),
        ("Inbox {0}\nSubFolders Maildir++", "INBOX", ""),
        ("Inbox {0}/INBOX\nSubFolders Maildir++", "INBOX", "INBOX"),
        ("Inbox {0}/INBOX\nPath {0}/\nSubFolders Verbatim", "INBOX", "INBOX"),
        ("Inbox {0}/Inbox\nPath {0}/\nSubFolders Verbatim", "Lists/lkml", "Lists/lkml"),
    ],
)
def test_triage_of_a_maildir_reaches_the_server_through_mbsync(dovecot, home, layout, folder, path):
    root = home.path / "Mail"
    root.mkdir()
    if not shutil.which("mbsync"):
        pytest.skip("needs mbsync")
    settings = home.path / "mbsyncrc"
    settings.write_text(
        f"IMAPStore far\nHost {HOST}\nPort {dovecot.server.port}\nSSLType None\n"
        f"AuthMechs PLAIN\nUser {dovecot.name}\nPass {dovecot.password}\n\n"
        f"MaildirStore near\n{layout.format(root)}\n\n"
        "Channel all\nFar :far:\nNear :near:\nPatterns *\nCreate Both\nExpunge Both\nSyncState *\n"
    )

    def sync_and_cycle():
        subprocess.run(["mbsync", "-q", "-c", settings, "all"], check=True, capture_output=True)
        home.cycle()

    dovecot.create(folder)
    dovecot.add("Sent", mail("question", from_=dovecot.address))
    source = f'[sources.letters]\ntype = "maildir"\npath = "{root / path}"\n'
    home.configure(source + TRIAGE + RULES + SINK)
    sync_and_cycle()
    answer = mail("dull answer", in_reply_to="<question@example.com>", list_id="<a.example.com>")
    dovecot.add(folder, mail("dull"), mail("kept"), answer)
    sync_and_cycle(), sync_and_cycle()
    assert "Later" in dovecot.folders()
    assert (subjects(dovecot, "Later"), feedback(home)) == (["dull"], {})
    dovecot.move("Later", "dull", folder)
    sync_and_cycle(), sync_and_cycle()
    assert subjects(dovecot, folder) == ["dull", "dull answer", "kept"]
    assert feedback(home) == {"dull": "more"}


def test_all_real_mail_becomes_items(maildir, home):
    files = [*corpus("mail/mime").iterdir(), *corpus("spamassassin").glob("*/*.txt")]
    maildir.add("Lists", *(file.read_bytes() for file in files))
    home.configure(source_toml(maildir) + RULES + SINK, backlog="all")
    assert "passed over" not in home.cycle().stderr
    rows = home.decisions()
    assert len(files) - 20 < len(rows) <= len(files)  # a few of the samples are one mail twice
    assert all(row["title"] for row in rows)
