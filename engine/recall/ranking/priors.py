"""Query-independent score adjustments: importance, reinforcement, recency and trust.

The weights are not fitted, since no data set labels these. A good match scores about 5 above a
poor one, so these reorder close matches and hide nothing.
"""

import math
from datetime import datetime, timedelta

from engine.records import Memory
from engine.records.memory import DEFAULT_IMPORTANCE

IMPORTANCE = 1.0
REINFORCEMENT, MAX_REINFORCEMENT = 0.15, 0.5
RECENCY, HALF_LIFE = 0.3, timedelta(days=90)
LOW_CONFIDENCE, DERIVED, CONFLICT = 1.0, 0.1, 0.3


def prior_signals(memory: Memory, now: datetime) -> dict[str, float]:
    last_stated = max(memory.occurred_at, memory.reinforced_at or memory.occurred_at)
    repeated = REINFORCEMENT * math.log2(1 + memory.reinforcements)
    penalty = LOW_CONFIDENCE * (1 - memory.confidence) + CONFLICT * bool(memory.conflict_ids)
    return {
        "importance": IMPORTANCE * (memory.importance - DEFAULT_IMPORTANCE),
        "reinforcement": min(repeated, MAX_REINFORCEMENT),
        "recency": RECENCY * 0.5 ** (abs(now - last_stated) / HALF_LIFE),
        "trust": -penalty - DERIVED * (not memory.independent),
    }
