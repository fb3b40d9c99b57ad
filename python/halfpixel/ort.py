"""Whole models in ONNX Runtime, on halfpixel's kernels."""

import os
from typing import TYPE_CHECKING, Literal, get_args

from halfpixel import _plugin

if TYPE_CHECKING:
    import onnx
    import onnxruntime

__all__ = ["session"]

_Claim = Literal["unfused", "resize", "all"]


def session(
    model: "str | os.PathLike[str] | bytes | onnx.ModelProto",
    *,
    claim: _Claim = "unfused",
    sess_options: "onnxruntime.SessionOptions | None" = None,
) -> "onnxruntime.InferenceSession":
    """An InferenceSession in which halfpixel runs some nodes, and the CPU provider all others.

    Parameters
    ----------
    model : path, bytes or onnx.ModelProto
    claim : {"unfused", "resize", "all"}
        The nodes to take: each Resize but those that ONNX Runtime would fuse with their
        neighbours, each Resize, or the quantization nodes too.
    sess_options : onnxruntime.SessionOptions
        As for InferenceSession. They are left as they are, and may be used again.

    Raises
    ------
    ImportError
        If the plugin or ONNX Runtime is missing. The message says how to get it.
    """
    if claim not in get_args(_Claim):
        raise ValueError(f"session: claim is {claim!r}; choose from {', '.join(get_args(_Claim))}")
    source = model.SerializeToString() if hasattr(model, "SerializeToString") else model
    library = _plugin.required_library()
    try:
        import onnxruntime
    except ModuleNotFoundError as error:
        raise ImportError(
            "onnxruntime is not installed; install it with: pip install onnxruntime"
        ) from error
    _plugin.register(onnxruntime, library)
    # The host warns of each model that uses its CPU provider, unless that is named.
    providers = [(_plugin.PROVIDER, {"claim": claim}), ("CPUExecutionProvider", {})]
    # After an error, its fallback would start again without the plugin.
    return onnxruntime.InferenceSession(source, sess_options, providers, enable_fallback=False)
