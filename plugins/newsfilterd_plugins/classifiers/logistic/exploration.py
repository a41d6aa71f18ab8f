"""How likely an item must be to be delivered.

With a hit worth twice what a miss costs, a delivery pays from a chance of 1/3. But the filter
learns only from what it delivers, so it also bets on less likely items, out of a purse that the
hits among those bets refill.
"""

import numpy as np

from newsfilterd.api import Model
from newsfilterd_plugins.classifiers.logistic.features import Array
from newsfilterd_plugins.classifiers.logistic.habits import Record, log_odds, logistic

_BREAK_EVEN = 1 / 3
_FIRST_PURSE, _AMPLE_PURSE, _FULL_PURSE = 3.5, 4.5, 11
_SHARE_OF_HITS = 0.15
"""What a like adds to the purse when its item was no bet."""
_UNJUDGED_COST, _IGNORED_COST = 0.3, 0.8
"""The share of its likely loss that an unjudged bet costs: if the user has dislikes, and if not."""

# By how many log odds the bar is lowered: always, with an ample purse, and then also while there
# are few dislikes. All of this halves at `_SETTLED` likes, when a bet has less to teach.
_ALWAYS, _AMPLE, _UNTESTED = 0.25, 0.45, 0.5
_SETTLED = 150

# The very best of the stream is worth a bet at a far lower chance, until about `_FOUND` hits.
_BEST_SHARE = 0.003
_BEST_SHARE_PER_COIN = 0.0006
_BEST_CHANCE = 0.02
_FOUND = 8
_LEAST_LEAD = 0.1
"""Where nothing is about the subject, the best of the stream is only noise."""

_SILENCE = 3000
"""With an empty purse, one more bet is due after this many items for each coin of debt."""
_PROBE_SHARE = 0.0015


def bar(record: Record, likes: int, dislikes: float, stream: Array, position: int) -> Model:
    """`stream` holds the ranks of random items; `position` is that of the latest news."""
    purse = _purse(record)
    ample = min(max(purse / _AMPLE_PURSE, 0), 1)
    lowered = _ALWAYS + ample * (_AMPLE + _UNTESTED * (1 + dislikes) ** -0.5)
    odds = log_odds(np.array(_BREAK_EVEN)) - lowered / (1 + likes / _SETTLED)
    if purse > 0:
        share, due = _BEST_SHARE + _BEST_SHARE_PER_COIN * max(purse - _FIRST_PURSE, 0), 0.0
    else:
        share, due = _PROBE_SHARE, position + _SILENCE * (1 - purse)
    hits = float(record.outcomes.sum())
    found = hits**2 / (hits**2 + _FOUND**2)
    # A short stream cannot tell what is exceptional.
    count = int(share * len(stream) + 0.5)
    best = max(np.sort(stream)[-count], stream.mean() + _LEAST_LEAD) if count else np.inf
    return {
        "chance": float(logistic(odds)),
        "best": float(best),
        "best_chance": _BEST_CHANCE + (_BREAK_EVEN - _BEST_CHANCE) * found,
        "best_from": due,
    }


def clears(bar: Model, chances: Array, ranks: Array, positions: Array) -> Array:
    best = (ranks >= bar["best"]) & (chances > bar["best_chance"]) & (positions >= bar["best_from"])
    accepted: Array = (chances > bar["chance"]) | best
    return accepted


def _purse(record: Record) -> float:
    purse: float = _FIRST_PURSE
    cost = _UNJUDGED_COST if record.dislikes else _IGNORED_COST
    columns = record.scores.tolist(), record.judged.tolist(), record.outcomes.tolist()
    for score, judged, outcome in zip(*columns, strict=True):
        gain = 3 * outcome - 1
        if judged and outcome:
            purse = max(purse, 0) + (gain if score < _BREAK_EVEN else _SHARE_OF_HITS)
        elif score < _BREAK_EVEN:
            purse += gain if judged else min(gain, 0) * cost - 0.03
        purse = min(purse, _FULL_PURSE)
    return purse
