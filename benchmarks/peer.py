"""The `rummikub-solver` package on GLPK, its fastest back end, as the yardstick."""

from collections import Counter
from itertools import chain

from rummikub_solver import GameState, MILPSolver, ProposedSolution, RuleSet

from benchmarks import positions
from benchmarks.timing import timed
from tourney import Turn
from tourney.solver.search import arrange
from tourney.tabletop.tiles import JOKER, TILES, rack_code

RULES = RuleSet(solver_backend=MILPSolver.GLPK_MI)


def state_of(turn: Turn) -> GameState:
    """An opened position. The peer knows only free jokers, so a fixed one becomes its face."""
    rack = [tile.code for tile in turn.rack]
    table = [tile for meld in turn.melds for tile in meld]
    copies = Counter(rack + [tile.code for tile in table])
    codes = []
    for tile in table:
        as_face = tile.is_joker and turn.rules.laid_joker == "fixed" and copies[tile.face.code] < 2
        copies[tile.face.code] += as_face
        codes.append(tile.face.code if as_face else rack_code(tile.code))
    state = RULES.new_game()
    state.initial = False
    # The peer numbers its tiles as we do, but from 1.
    state.add_rack(*(code + 1 for code in rack))
    state.add_table(*(code + 1 for code in codes))
    return state


def seconds_a_call(preset: str) -> float:
    """The mean over the recorded positions."""
    states = list(map(state_of, positions.recorded(preset)))
    return timed(lambda: list(map(RULES.solve, states))) / len(states)


def same_question(turn: Turn, state: GameState) -> bool:
    """Whether no fixed joker had to become a free one, which would let the peer lay more."""
    return turn.rules.laid_joker == "free" or not state.table[RULES.tiles[JOKER]]


def is_legal(state: GameState, answer: ProposedSolution | None) -> bool:
    if answer is None:
        return True
    melds = all(arrange([tile - 1 for tile in meld], TILES) for meld in answer.sets)
    after = Counter(chain(*answer.sets)) + Counter({RULES.tiles[JOKER]: answer.free_jokers})
    return (
        melds
        and not Counter(answer.tiles) - state.rack
        and after == state.table + Counter(answer.tiles)
    )
