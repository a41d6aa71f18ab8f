"""How likely an item must be to be delivered.

With a hit worth twice what a miss costs, a delivery pays from a chance of 1/3. But the filter
learns only from what it delivers, so it also bets on less likely items, out of a purse that the
hits among those bets refill. The bar is lowered in log odds.
"""

from dataclasses import dataclass

import numpy as np

from newsfilterd_plugins.classifiers.logistic.features import Array
from newsfilterd_plugins.classifiers.logistic.habits import Record, log_odds

_BREAK_EVEN = 1 / 3
_DEEP_DEBT, _FIRST_PURSE, _AMPLE_PURSE, _FULL_PURSE = -2.5, 4.25, 5, 10
_SHARE_OF_HITS = 0.25
"""What a like adds to the purse when its item was no bet."""
_UNJUDGED_COST, _IGNORED_COST = 0.5, 1.5
"""What an unjudged bet costs, times its likely loss: if the user has dislikes, and if not."""

# An ample purse lowers the bar, and further while there are few dislikes. That halves at
# `_SETTLED` likes, when a bet has less to teach. Debt raises the bar.
_ALWAYS, _AMPLE, _UNTESTED, _IN_DEBT = 0.15, 0.5, 0.85, 0.5
_SETTLED = 40

# The very best of the stream is worth a bet at a far lower chance, until about `_FOUND` hits
# or a deep debt.
_BEST_ALLOWANCE, _FOUND = 3.1, 7
_GOOD_SHARE, _BEST_SHARE = 0.007, 0.001


@dataclass(frozen=True)
class Bar:
    odds: float
    allowance: float
    """How much lower it is for the best of the stream."""
    best: Array
    """The highest ranks among `sampled` random items, in rising order."""
    sampled: int

    @classmethod
    def of(cls, stream: Array, likes: int, dislikes: float, finds: int, record: Record) -> "Bar":
        """`stream` holds the ranks of random items. `finds` are new likes of what was not
        delivered: they refill the purse, so that a profile whose bets all missed gets another try.
        """
        purse = _purse(record)
        purse = max(purse, min(purse + finds, _FIRST_PURSE))
        ample, debt = np.clip([purse / _AMPLE_PURSE, purse / _DEEP_DEBT], 0, 1)
        credit = np.interp(purse, [_DEEP_DEBT, _AMPLE_PURSE], [0, 1])
        daring = ample * (_AMPLE + _UNTESTED * (1 + dislikes) ** -0.5) / (1 + likes / _SETTLED)
        return cls(
            odds=float(log_odds(np.array(_BREAK_EVEN)) - _ALWAYS - daring + _IN_DEBT * debt),
            allowance=float(credit * _BEST_ALLOWANCE / (1 + (record.hits / _FOUND) ** 2)),
            best=np.sort(stream)[-int(_GOOD_SHARE * len(stream)) - 2 :],
            sampled=len(stream),
        )

    def cleared(self, chances: Array, ranks: Array) -> Array:
        # A short stream cannot tell what is exceptional: no share of it is small enough.
        ahead = (len(self.best) - np.searchsorted(self.best, ranks) + 0.5) / (self.sampled + 1)
        merit = np.interp(np.log(ahead), np.log([_BEST_SHARE, _GOOD_SHARE]), [1, 0])
        accepted: Array = log_odds(chances) > self.odds - self.allowance * merit
        return accepted


def _purse(record: Record) -> float:
    purse = _FIRST_PURSE
    cost = _UNJUDGED_COST if record.dislikes else _IGNORED_COST
    columns = record.scores.tolist(), record.judged.tolist(), record.outcomes.tolist()
    for score, judged, outcome in zip(*columns, strict=True):
        gain = 3 * outcome - 1
        if judged and outcome:
            purse = max(purse, 0) + (gain if score < _BREAK_EVEN else _SHARE_OF_HITS)
        elif score < _BREAK_EVEN:
            purse += gain if judged else min(gain, 0) * cost
        purse = min(purse, _FULL_PURSE)
    return purse
