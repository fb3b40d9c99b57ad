"""The seed, from which every choice in a case is drawn."""

DEFAULT_SEED = 0


def checked_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise ValueError(f"the seed is {seed}; it must be from 0 to 2^64 - 1")
    return seed
