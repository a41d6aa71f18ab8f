"""Turn a delivery into the HTTP request that its service expects."""

import hmac
import re
from base64 import b64decode, b64encode
from urllib.parse import urlsplit

import msgspec

from newsfilterd.api import ConfigError, Delivery, Request, Secret
from newsfilterd.api.markup import web_url
from newsfilterd_plugins.sinks.webhook import WebhookOptions, payloads

TIMEOUT = 15.0
_PAYLOADS = {
    "json": payloads.standard,
    "slack": payloads.slack,
    "discord": payloads.discord,
    "ntfy": payloads.ntfy,
}


class Endpoint:
    """Holds the revealed secrets for one round of deliveries. No message quotes them."""

    def __init__(self, options: WebhookOptions) -> None:
        self._format = options.format
        self._headers = {"Content-Type": "application/json"}
        self._fields: dict[str, str] = {}
        self._signing_key = b""

        address = web_url(options.url.reveal())
        if not address:
            raise ConfigError("url must be a whole http:// or https:// address")
        url = urlsplit(address)
        self.host = url.netloc.rpartition("@")[2]
        self.origin = f"{url.scheme}://{self.host}/"

        if self._format == "ntfy":
            path, _, topic = url.path.rstrip("/").rpartition("/")
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", topic):
                raise ConfigError("url must end in the topic: https://ntfy.sh/TOPIC")
            url = url._replace(path=path + "/")
            self._fields["topic"] = topic
            if options.secret:
                self._headers["Authorization"] = f"Bearer {options.secret.reveal().strip()}"
        elif self._format == "discord":
            # Without this, Discord reports success for a message that it then fails to store.
            url = url._replace(query=f"{url.query}&wait=true".lstrip("&"))
        elif options.secret:
            self._signing_key = _signing_key(options.secret)
        self._url = url.geturl()

    def request(self, delivery: Delivery, now: float) -> Request:
        body = msgspec.json.encode(self._fields | _PAYLOADS[self._format](delivery))
        identity, stamp = f"msg_{delivery.token}", str(int(now))
        headers = self._headers | {"webhook-id": identity, "webhook-timestamp": stamp}
        if self._signing_key:
            mac = hmac.digest(self._signing_key, f"{identity}.{stamp}.".encode() + body, "sha256")
            headers["webhook-signature"] = f"v1,{b64encode(mac).decode()}"
        return Request(url=self._url, body=body, private_headers=headers, timeout=TIMEOUT)


def _signing_key(secret: Secret) -> bytes:
    """Read the key as the Standard Webhooks libraries do: base64, with or without a prefix."""
    text = secret.reveal().strip()
    encoded = text.removeprefix("whsec_").rstrip("=")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b"" if text.startswith("whsec_") else text.encode()
    if not key:
        raise ConfigError(
            "secret must be base64 after whsec_; make one with "
            "`echo whsec_$(openssl rand -base64 32)`"
        )
    return key
