"""The same rows and contest on a GPU, in batches. None of it has run on one yet."""
