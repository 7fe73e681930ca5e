"""Where a world's stream of random numbers stands."""

from gamestate.state.editing.draft import Draft
from gamestate.state.storage.rows import DRAWS, SEED


def dice_of(draft: Draft) -> tuple[int, int]:
    """The seed, and how many numbers have been drawn."""
    return draft.get(SEED), draft.get(DRAWS)


def set_draws(draft: Draft, draws: int) -> None:
    if draft.get(DRAWS) != draws:
        draft.put(DRAWS, draws)


def set_dice(draft: Draft, seed: int, draws: int) -> None:
    draft.put(SEED, seed)
    set_draws(draft, draws)
