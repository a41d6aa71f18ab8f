"""Post each item to a URL: as signed JSON, or to Slack, Discord or ntfy."""

from collections.abc import Iterable
from typing import Literal

from newsfilterd.api import Options, Plugin, Secret, hookimpl


class WebhookOptions(Options, frozen=True, kw_only=True):
    url: Secret
    format: Literal["json", "slack", "discord", "ntfy"] = "json"
    secret: Secret | None = None
    """The signing key for `json`, or the access token for `ntfy`."""

    def __post_init__(self) -> None:
        if self.secret and self.format in ("slack", "discord"):
            raise ValueError(f"{self.format} takes no secret, as its url is one; remove the secret")


@hookimpl
def newsfilterd_sinks() -> Iterable[Plugin]:
    summary = "Posts each item as signed JSON, or to Slack, Discord or ntfy"
    return [Plugin("webhook", f"{__name__}.sink:WebhookSink", WebhookOptions, summary)]
