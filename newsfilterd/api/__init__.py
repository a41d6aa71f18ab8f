"""The plugin API: all that a plugin may import from newsfilterd.

Two helper modules are imported by name, as they load parsers: `newsfilterd.api.markup` for HTML
and `newsfilterd.api.messages` for mail.
"""

from newsfilterd.api.classifiers import (
    TERM_SPACE,
    UNWANTED,
    WANTED,
    Background,
    Classifier,
    Document,
    Example,
    Model,
    Reasons,
    Shown,
    Training,
    Verdict,
)
from newsfilterd.api.context import Context, History, Memory, ProfileInfo, Trouble
from newsfilterd.api.errors import ConfigError, Gone, NewsfilterdError, Postponed, Unavailable
from newsfilterd.api.feedback import Feedback, Vote, Votes
from newsfilterd.api.http import Http, Request, Response
from newsfilterd.api.options import Account, Duration, Options, Server
from newsfilterd.api.plugins import Checked, Plugin, hookimpl
from newsfilterd.api.secrets import Secret, redact
from newsfilterd.api.sinks import (
    Delivery,
    Outcome,
    Refused,
    Retry,
    ScheduledSink,
    Sent,
    Sink,
    Triage,
)
from newsfilterd.api.sources import (
    Batch,
    Cursor,
    Enclosure,
    Enricher,
    Finder,
    Found,
    Item,
    Mail,
    Source,
)

__all__ = [
    "TERM_SPACE",
    "UNWANTED",
    "WANTED",
    "Account",
    "Background",
    "Batch",
    "Checked",
    "Classifier",
    "ConfigError",
    "Context",
    "Cursor",
    "Delivery",
    "Document",
    "Duration",
    "Enclosure",
    "Enricher",
    "Example",
    "Feedback",
    "Finder",
    "Found",
    "Gone",
    "History",
    "Http",
    "Item",
    "Mail",
    "Memory",
    "Model",
    "NewsfilterdError",
    "Options",
    "Outcome",
    "Plugin",
    "Postponed",
    "ProfileInfo",
    "Reasons",
    "Refused",
    "Request",
    "Response",
    "Retry",
    "ScheduledSink",
    "Secret",
    "Sent",
    "Server",
    "Shown",
    "Sink",
    "Source",
    "Training",
    "Triage",
    "Trouble",
    "Unavailable",
    "Verdict",
    "Vote",
    "Votes",
    "hookimpl",
    "redact",
]
