"""Documents, training data, and the plugins that decide."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from msgspec import Struct

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy.sparse import csr_array

WANTED = "wanted"
UNWANTED = "unwanted"

TERM_SPACE = 1 << 20
"""Terms are hashed to numbers below this, which bounds every model and statistic."""

Model: TypeAlias = dict[str, Any]
"""Plain data: numbers, strings, bytes, None, numpy arrays, and lists and dicts of these."""


class Document(Struct, frozen=True, eq=False, kw_only=True):
    """An item's analysed text."""

    id: str
    position: int
    """Its place in the stream, from 1; 0 for what never was in it, such as `about`."""
    terms: NDArray[np.uint32]
    """Sorted and distinct."""
    counts: NDArray[np.uint16]
    facets: NDArray[np.uint32]
    """Its source, author, list and categories, hashed like terms. Sorted and distinct."""


class Example(Struct, frozen=True, kw_only=True):
    document: Document
    label: str
    judged_at: int = 0
    """How far the stream had come when it was judged; 0 for what the profile started from."""
    score: float | None = None
    """Its score when this classifier had it delivered; None if it came by another way."""


class Shown(Struct, frozen=True, kw_only=True):
    """A delivery that the user has not judged."""

    document: Document
    score: float | None = None
    """As in `Example`."""


class Background(Protocol):
    """Statistics of the recent stream, the same for every profile."""

    @property
    def version(self) -> int:
        """Changes whenever anything else here does."""

    @property
    def sample(self) -> Sequence[Document]:
        """Recent documents, drawn with a fixed seed and in random order."""

    def shares(self, terms: NDArray[Any]) -> NDArray[np.float32]:
        """Return the share of recent documents that each term occurs in. It is never zero."""

    def vectors(self, documents: Sequence[Document]) -> csr_array:
        """Return ltc vectors of unit length: one row each, `TERM_SPACE` columns."""

    def latent(self, documents: Sequence[Document]) -> NDArray[np.float32]:
        """Return latent topic vectors of unit length, or zero where there is too little text."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """All that a model may follow from, besides its options and the background."""

    labels: tuple[str, ...]
    """`(WANTED, UNWANTED)` to filter, or the names of the topics to sort into."""
    examples: Sequence[Example]
    """The judgements that stand, oldest first."""
    unjudged: Sequence[Shown] = ()
    """The latest deliveries without a judgement, oldest first."""
    position: int = 0
    """How far the stream had come at the latest judgement or delivery."""
    stream: Callable[[int], Sequence[Document]] = lambda after: ()
    """The profile's recent decided documents past a position, oldest first.

    Only for classifiers that set `follows_stream`.
    """

    @property
    def filtering(self) -> bool:
        return self.labels == (WANTED, UNWANTED)


class Verdict(Struct, frozen=True):
    label: str | None
    """One of the training's labels. When sorting, None means that no topic fits."""
    scores: Mapping[str, float]
    """For each label; higher means likelier. When filtering, items are ranked by `WANTED`."""


class Reasons(Struct, frozen=True, kw_only=True):
    """Why a document got its verdict. The core puts it into words."""

    terms: Sequence[tuple[int, float]] = ()
    """The document's terms and facets that counted most, strongest first: for (+), against (-)."""
    examples: Sequence[tuple[str, float]] = ()
    """Ids of the judged documents that counted most, with their similarity, nearest first."""
    note: str = ""
    """Anything else, as a short phrase."""


@runtime_checkable
class Classifier(Protocol):
    """Keeps nothing between calls that could change a result.

    Optional attributes: `version` (an int; raise it when old models no longer fit the code),
    `follows_stream` (True: refit after every batch, not only after news from the user),
    `teaches_itself` (True: `evaluate` gives it no labels but the seeds, unless asked to),
    `learns` (False: votes change nothing, so the user is sent no suggestions) and
    `reads_text` (False: to filter, it needs no terms, examples or background, and may get none).
    """

    def fit(self, training: Training, background: Background, previous: Model | None) -> Model:
        """`previous` is a warm start: it may save time, and must not change the result."""

    def score(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Verdict]:
        """Return one verdict for each document, in order."""

    def explain(
        self, model: Model, documents: Sequence[Document], background: Background
    ) -> Sequence[Reasons]:
        """Return the reasons for each document's verdict, in order."""
