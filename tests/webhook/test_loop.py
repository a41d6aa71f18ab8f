import json
import os

from standardwebhooks import Webhook

SECRET = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"
FEED = """<rss version="2.0"><channel><title>Feed</title>
<item><guid>1</guid><title>First</title></item></channel></rss>"""


def test_a_wrong_url_loses_no_item_blocks_no_sink_and_leaks_nowhere(home, web):
    (home.path / "feed.xml").write_text(FEED)
    home.configure("""
        feeds = ["feed.xml"]
        [profiles.news]
        classifier = "all"
        [sinks.mail]
        type = "folder"
        maildir = "Maildir"
        [sinks.hook]
        type = "webhook"
        url_env = "HOOK"
        secret_env = "KEY"
    """)

    def cycle(url, status):
        env = os.environ | {"HOOK": url, "KEY": SECRET}
        result = home.run("run", "--once", status=status, env=env)
        return result.stdout + result.stderr

    output = cycle(web.serve("/T0P-SECRET", "Cannot POST /T0P-SECRET", 404), 1)
    assert "404" in output
    assert len(list(home.path.glob("Maildir/.News.news/new/*"))) == 1
    output += json.dumps(json.loads(home.run("status", "--json", status=None).stdout))
    for _ in range(2):
        output += cycle(web.serve("/T0P-mended"), 0)

    failed, posted = web.requests
    assert failed.headers["webhook-id"] == posted.headers["webhook-id"]
    assert Webhook(SECRET).verify(posted.body, dict(posted.headers))["data"]["title"] == "First"
    stored = b"".join(file.read_bytes() for file in home.data.iterdir() if file.is_file())
    for secret in ("T0P-SECRET", "T0P-mended", SECRET[6:]):
        assert secret not in output
        assert secret.encode() not in stored


def test_waiting_mail_reaches_a_webhook_only_while_its_profile_names_it(home, web):
    for folder in ("new", "cur", "tmp"):
        (home.path / "m" / folder).mkdir(parents=True)
    (home.path / "m/new/1").write_text("From: a@b.example\nSubject: Private\n\nText\n")
    start = '[sources.m]\ntype = "maildir"\npath = "m"\n[profiles.a]\nsources = ["m"]\n'
    start += 'classifier = "all"\n'
    home.configure(f'{start}[sinks.out]\ntype = "folder"\nmaildir = "config.toml/unwritable"')
    home.cycle(status=1)
    hook = f'[sinks.out]\ntype = "webhook"\nurl = "{web.serve("/hook")}"'
    home.configure(start + hook)
    home.cycle()
    assert web.requests == []
    home.configure(f'{start}sinks = ["out"]\n{hook}')
    home.cycle()
    assert len(web.requests) == 1
