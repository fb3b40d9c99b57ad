"""The same rows and contest on a GPU, in batches. Inputs and results are tensors there."""
