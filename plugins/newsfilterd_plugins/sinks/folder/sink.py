"""The folder sink. Its modules for writing and reading mail load when they are first needed."""

from collections.abc import Sequence
from functools import cached_property

from newsfilterd.api import (
    ConfigError,
    Context,
    Cursor,
    Delivery,
    NewsfilterdError,
    Outcome,
    Retry,
    Sent,
    Unavailable,
    Votes,
)
from newsfilterd_plugins.mail.connect import open_imap, open_maildir, territory, triage_targets
from newsfilterd_plugins.mail.mailbox import Folder, Outgoing, Ref, clean_name
from newsfilterd_plugins.mail.marks import TOKEN_HEADERS, token_of
from newsfilterd_plugins.mail.notes import each_header
from newsfilterd_plugins.mail.tree import Home, Tree
from newsfilterd_plugins.sinks.folder import FolderOptions


class FolderSink:
    def __init__(self, name: str, options: FolderOptions, context: Context) -> None:
        self._name = name
        self._folder = options.folder
        self._context = context
        if options.account:
            self._mailbox = open_imap(options.account, context)
        else:
            assert options.maildir
            self._mailbox = open_maildir(options.maildir, context)
        self.territory = territory(self._mailbox, options.folder)
        self.key = "/".join(self.territory)
        self._refuse_triage_targets()
        self._tokens: dict[Folder, dict[Ref, str | None]] = {}
        """What the search for earlier attempts has read, kept while more retries may follow."""

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._mailbox, self._folder, self._name, self._context.profiles)

    def check(self) -> Sequence[str]:
        missing = ", ".join("/".join(folder) for folder in self._tree.missing())
        return [f"the next run will create {missing}"] if missing else []

    def read(self, cursor: Cursor) -> Votes:
        from newsfilterd_plugins.feedback import folders

        return folders.read(self._tree, self._context, cursor)

    def deliver(self, deliveries: Sequence[Delivery]) -> Sequence[Outcome]:
        existing = self._tree.grow()
        if any(delivery.retry for delivery in deliveries):
            arrived = self._search(existing)
        else:
            arrived, self._tokens = set(), {}
        outcomes: dict[str, Outcome] = dict.fromkeys(arrived, Sent())
        batches: dict[Home, list[Delivery]] = {}
        for delivery in deliveries:
            if delivery.token not in arrived:
                batches.setdefault(Home(delivery.profile, delivery.topic), []).append(delivery)

        outage = None
        for home, batch in batches.items():
            tokens = [delivery.token for delivery in batch]
            if outage:
                outcomes |= dict.fromkeys(tokens, outage)
                continue
            try:
                folder = self._tree.folder(home)
                if folder not in existing:  # decided before its profile or topic was removed
                    self._mailbox.create(folder)
                outcomes |= self._append(folder, batch)
            except Unavailable as error:
                outage = Retry(str(error), error.retry_at)
                outcomes |= dict.fromkeys(tokens, outage)
            except NewsfilterdError as error:
                outcomes |= dict.fromkeys(tokens, Retry(str(error)))
        return [outcomes[delivery.token] for delivery in deliveries]

    def _refuse_triage_targets(self) -> None:
        """Each mail that triage moved to such a folder would count as the user's vote."""
        names = ("More", "Less", *self._context.profiles)
        voting = {(*self.territory, clean_name(name).lower()) for name in names}
        for target, source in triage_targets(self._context).items():
            if target[: len(self.territory) + 1] in voting:
                raise ConfigError(
                    f"mail in {'/'.join(target[1:])} counts as your vote, so set "
                    f'sources.{source}.move_rejected_to to another folder, such as "Later"'
                )

    def _append(self, folder: Folder, batch: Sequence[Delivery]) -> dict[str, Outcome]:
        from newsfilterd_plugins.feedback import folders
        from newsfilterd_plugins.mail.items import date_of, to_mail
        from newsfilterd_plugins.sinks.folder.copies import earlier_copies

        root, timezone = "/".join(self._tree.root), self._context.timezone
        copies = earlier_copies(self._context.memory, batch)
        outcomes: dict[str, Outcome] = {}
        mails = {}
        for delivery in batch:
            try:
                raw = to_mail(delivery, root, timezone, copies.get(delivery.token))
                mails[delivery.token] = Outgoing(raw, date_of(delivery.item))
            except Exception as error:  # one item must not hold up the others
                problem = f"item {delivery.item.id} cannot be written as a mail: {error!r}"
                outcomes[delivery.token] = Retry(problem)
        results = self._mailbox.append(folder, list(mails.values()))
        stored = {}
        for token, result in zip(mails, results, strict=True):
            outcomes[token] = Sent() if isinstance(result, Ref) else result
            if isinstance(result, Ref) and result:
                stored[result] = token
        if stored and folder in self._tree.places:
            folders.expect(self._tree, self._context, folder, stored)
        return outcomes

    def _search(self, folders: Sequence[Folder]) -> set[str]:
        """Return the token of every mail in the tree."""
        # Mail moves out of the profiles' folders, so one that moves meanwhile is met further on.
        for folder in sorted(folders, key=lambda f: not isinstance(self._tree.places.get(f), Home)):
            listing = self._mailbox.scan(folder)
            tokens = self._tokens.setdefault(folder, {})
            unread = [ref for ref in (listing.starred if listing else ()) if ref not in tokens]
            for ref, headers in each_header(self._mailbox, folder, unread, TOKEN_HEADERS):
                tokens[ref] = token_of(headers)
        return {token for tokens in self._tokens.values() for token in tokens.values() if token}
