"""What PyTorch's tensors hold beside their elements, of which DLPack says nothing."""

import sys
from typing import Any


def _is_pytorchs(tensor: object) -> bool:
    return hasattr(tensor, "untyped_storage")


def _missing_data(tensor: Any) -> str | None:
    """PyTorch exports its address plus an offset, whatever is left of the storage."""
    count = tensor.numel()
    if count == 0:
        return None
    storage = tensor.untyped_storage()
    if storage.device.type == "meta":
        return "has no data: it is a fake or meta tensor"
    if not tensor.is_contiguous():
        steps = zip(tensor.shape, tensor.stride(), strict=True)
        count = 1 + sum((length - 1) * stride for length, stride in steps)
    needed = (tensor.storage_offset() + count) * tensor.element_size()
    if storage.nbytes() < needed:
        return f"has no data for its shape: its storage has {storage.nbytes()} of {needed} bytes"
    if storage.data_ptr() == 0:
        return "has no data: its storage has no memory"
    return None


def why_unusable(tensor: Any) -> str | None:
    """The end of a sentence that starts with the argument's name."""
    if getattr(tensor, "requires_grad", False) is True:
        return "requires grad, but no gradient is computed; pass its detach()"
    # The memory of such a view has the signs wrong.
    if hasattr(tensor, "is_neg") and tensor.is_neg():
        return "is a lazily negated view; pass its resolve_neg()"
    if hasattr(tensor, "is_conj") and tensor.is_conj():
        return "is a lazily conjugated view; pass its resolve_conj()"
    try:
        return _missing_data(tensor) if _is_pytorchs(tensor) else None
    except RuntimeError as error:  # It is sparse, say, or a subclass that wraps other tensors.
        return f"has no data that can be read in place: {error}"


def note_write(tensor: Any) -> None:
    """Autograd then refuses a backward pass that saved the old elements."""
    if _is_pytorchs(tensor):
        sys.modules["torch"].autograd.graph.increment_version(tensor)
