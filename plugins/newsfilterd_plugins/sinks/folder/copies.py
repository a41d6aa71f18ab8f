"""Which mail was delivered under which token, so that the copy of a reply can name its parent's."""

from collections.abc import Sequence

from newsfilterd.api import Delivery, Memory
from newsfilterd_plugins.mail.notes import short_hash

REMEMBERED = 2000


def earlier_copies(memory: Memory, batch: Sequence[Delivery]) -> dict[str, dict[str, str]]:
    """Note a batch's mails. For each one's token, return the tokens of what it answers, by id."""
    mails = [(delivery, mail) for delivery in batch if (mail := delivery.item.mail)]
    if not mails:
        return {}
    tokens: dict[str, str] = dict(memory.get("copies") or ())
    for delivery, mail in mails:
        tokens.setdefault(_key(delivery, mail.message_id), delivery.token)
    memory.put("copies", list(tokens.items())[-REMEMBERED:])
    return {
        delivery.token: {
            name: token
            for name in mail.references
            if (token := tokens.get(_key(delivery, name))) and token != delivery.token
        }
        for delivery, mail in mails
    }


def _key(delivery: Delivery, message_id: str) -> str:
    return short_hash(f"{delivery.profile} {message_id}")
