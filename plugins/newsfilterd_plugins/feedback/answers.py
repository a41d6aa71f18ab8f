"""Turn one reply to a digest into votes, and into a receipt for the next digest."""

import hashlib
from collections.abc import Sequence

from newsfilterd.api import Vote
from newsfilterd.api.markup import html_to_readable, one_line
from newsfilterd.api.messages import Message
from newsfilterd_plugins.feedback.grammar import Reading, Verb, parse_line, read_reply
from newsfilterd_plugins.feedback.receipts import Counted, Numbered, Receipt
from newsfilterd_plugins.mail.own import SUBJECT_TOKEN, subject_tag

_MOST_PROBLEMS = 5
_MOST_CONFIRMED = 500
_ADVICE = "Put “more” or “less” and the numbers on a line of their own, above any quoted text."


def understand(message: Message, token: str = "") -> Reading:
    """Read the text; failing that the HTML, whose quotes are often marked better."""
    # Below the digest in an answer to an answer stand the quoted commands of the first.
    answered = message.headers.get("in-reply-to", "")
    direct = token and (not answered or token in answered.lower())
    last_line = subject_tag(token) if direct else ""
    reading = read_reply(message.plain, last_line)
    if not reading.commands and message.html:
        other = read_reply(html_to_readable(message.html), last_line)
        reading = other if other.commands or not reading.first_line else reading
    if not reading.commands and not reading.unclear:
        # Some clients take only the subject from a mailto: link.
        subject = SUBJECT_TOKEN.sub("", message.headers.get("subject", ""))
        reading = reading._replace(commands=parse_line(subject))
    return reading


def identify(message: Message, token: str, reading: Reading) -> str:
    """Return what the copies of a reply share, although servers rewrite them on the way."""
    name = "".join(message.headers.get("message-id", "").split()) or message.date
    commands = [tuple(command) for command in reading.commands]
    return hashlib.sha256(ascii((token, name, commands)).encode()).hexdigest()[:12]


def count(
    reply: str, reading: Reading, numbering: Sequence[Numbered]
) -> tuple[list[Vote], Receipt]:
    """The last word on an entry counts, so `less 1-9` and `more 4` work together."""
    verbs: dict[int, Verb] = {}
    problems = []
    for verb, first, last in reversed(dict.fromkeys(reversed(reading.commands))):
        if first >= 1 and last <= len(numbering):
            verbs.update(dict.fromkeys(range(first, last + 1), verb))
        else:
            span = first if first == last else f"{first}-{last}"
            size = f"{len(numbering)} {'entry' if len(numbering) == 1 else 'entries'}"
            problems.append(f"“{verb} {span}”, because that digest had {size}.")
    unclear = reading.unclear or ([] if reading.commands else [reading.first_line])
    if unclear:
        lines = ", ".join(f"“{one_line(line)[:50]}”" for line in unclear[:3] if line)
        what = f"{lines} was not understood." if lines else "a reply had no words of your own."
        problems.insert(0, f"{what} {_ADVICE}")
    chosen = [(verb, numbering[number - 1]) for number, verb in sorted(verbs.items())]
    votes = [
        Vote(kind=verb, item_id=item_id, profile=profile, deliver=verb == "more")
        for verb, entry in chosen
        for item_id, profile in entry.targets
    ]
    counted = [Counted(verb, entry.targets[0][0], entry.title) for verb, entry in chosen]
    return votes, Receipt(reply, counted[:_MOST_CONFIRMED], problems[:_MOST_PROBLEMS])


def turn_away(reply: str, sender: str) -> Receipt:
    advice = "Only the account's address and the digest's recipient can vote."
    return Receipt(reply, problems=[f"a reply from {one_line(sender)[:80] or 'nobody'}. {advice}"])
