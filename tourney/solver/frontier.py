"""The states after one number: only those are kept that no other is as good as."""

from tourney.jit import Record, compiled
from tourney.solver.lanes import GUARDS
from tourney.solver.records import MAX_STATES, RECENT

# Where each field of a state begins. scan.py says what they mean.
SHORT, ROOM, USED, UNUSED, MISSING, HAS_RUN = 16, 32, 48, 51, 54, 61
_FIELD_GUARDS = (
    GUARDS | (GUARDS << SHORT) | (GUARDS << ROOM) | (4 << USED) | (4 << UNUSED) | (64 << MISSING)
)


@compiled
def dominates(state: int, other: int) -> bool:
    return (((other | _FIELD_GUARDS) - state) & _FIELD_GUARDS) == _FIELD_GUARDS


@compiled
def lead(held: Record, gain: int, early: int, late: int) -> int:
    """Positive if what is held is worth more, and 0 if it is worth the same."""
    return int((held.gain - gain) or (held.early - early) or (held.late - late))


@compiled
def put(held: Record, key: int, gain: int, early: int, late: int) -> None:
    held.key = key
    held.gain = gain
    held.early = early
    held.late = late


@compiled
def keep(states: Record, count: int, state: int, gain: int, early: int, late: int) -> int:
    """Adds a state unless another is as good, and drops those that it beats. Returns the count."""
    place = count - 1
    while place >= 0:
        held = states[place]
        if dominates(held.key, state) and lead(held, gain, early, late) >= 0:
            return count
        if dominates(state, held.key) and lead(held, gain, early, late) <= 0:
            count -= 1
            last = states[count]
            put(held, last.key, last.gain, last.early, last.late)
        place -= 1
    if count == MAX_STATES:
        raise MemoryError("the move search has too many states")
    put(states[count], state, gain, early, late)
    return count + 1


@compiled
def note(
    search: Record, states: Record, count: int, state: int, gain: int, early: int, late: int
) -> int:
    """`keep` for a large frontier, where a hash table catches the many repeated states first."""
    slot = ((state * 0x2545F4914F6CDD1D) >> 40) & (RECENT - 1)
    held = search.recent[slot]
    if held.key == 0:
        search.recent_slots[search.recent_count] = slot
        search.recent_count += 1
    elif held.key != state:
        count = keep(states, count, held.key, held.gain, held.early, held.late)
    elif lead(held, gain, early, late) >= 0:
        return count
    put(held, state, gain, early, late)
    return count


@compiled
def keep_noted(search: Record, states: Record, count: int) -> int:
    """Empties the hash table into the frontier."""
    while search.recent_count:
        search.recent_count -= 1
        held = search.recent[search.recent_slots[search.recent_count]]
        state = held.key
        held.key = 0
        count = keep(states, count, state, held.gain, held.early, held.late)
    return count
