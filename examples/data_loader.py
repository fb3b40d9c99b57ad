"""Preprocesses photographs in a PyTorch DataLoader's forked workers, to the parent's own bits."""

import numpy as np
import torch
from numpy.typing import NDArray

import halfpixel as hp


class Photographs:
    """Stands for a folder of pictures, each of its own size."""

    def __len__(self) -> int:
        return 16

    def __getitem__(self, index: int) -> NDArray[np.float32]:
        random = np.random.default_rng(index)
        photo = random.integers(0, 256, (*random.integers(400, 1200, 2), 3), np.uint8)
        # One pass from bytes to floats in [0, 1] and to channels first, with one rounding.
        return hp.resize(
            photo.transpose(2, 0, 1),
            sizes=[3, 224, 224],
            mode="linear",
            antialias=True,
            dtype=np.float32,
            x_scale=1 / 255,
        )


def main() -> None:
    photographs = Photographs()
    # The parent's threads are running by the time it forks. Each worker starts its own.
    in_parent = np.stack([photographs[index] for index in range(len(photographs))])
    loader = torch.utils.data.DataLoader(
        photographs, batch_size=4, num_workers=2, multiprocessing_context="fork", timeout=120
    )
    in_workers = torch.cat(list(loader)).numpy()
    if not np.array_equal(in_workers, in_parent):
        raise SystemExit("the workers gave other bits")
    print(f"{len(in_workers)} pictures from {loader.num_workers} workers: the same bits")


if __name__ == "__main__":
    main()
