"""Seeded choices that the cases share."""

import random
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from peers.calls import Array


class Draws(random.Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(self.getrandbits(64))

    def one_in(self, count: int) -> bool:
        return self.randrange(count) == 0

    def weighted(self, weights: dict[Any, int]) -> Any:
        return self.choices(list(weights), list(weights.values()))[0]

    def scales(self, shape: Sequence[int] = ()) -> Array:
        """Powers of two make exact ties; the others make near ones."""
        if self.one_in(4):
            return np.asarray(2.0 ** self.arrays.integers(-7, 3, shape), np.float32)
        if self.one_in(3):
            return np.asarray(self.arrays.integers(1, 30, shape) / 255, np.float32)
        return np.asarray(np.exp(self.arrays.uniform(-7, 2, shape)), np.float32)

    def integers(self, dtype: Any, shape: Sequence[int] = ()) -> Array:
        limits = ml_dtypes.iinfo(dtype)
        values = self.arrays.integers(limits.min, limits.max, shape, endpoint=True)
        return np.asarray(values).astype(dtype)
