"""explain(), and its forms that need no model."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

import numpy as np

from halfpixel import _native
from halfpixel._conventions import Like, convention
from halfpixel._explanation import Explanation, explanation_of
from halfpixel._observed import (
    CERTAIN,
    Array,
    OtherType,
    Uncertainty,
    as_array,
    carries_type,
    is_numbers,
    is_text,
    read_output,
    with_types,
)
from halfpixel._operation import Operation, of_strings
from halfpixel._strings import as_numbers

if TYPE_CHECKING:
    import onnx

_DYNAMIC_OPSET = 11

_Arguments = ParamSpec("_Arguments")


def _in_default_floats(
    function: Callable[_Arguments, Explanation],
) -> Callable[_Arguments, Explanation]:
    """NumPy's conversions follow the host's rounding mode and flush-to-zero."""

    @wraps(function)
    def guarded(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Explanation:
        explanation: Explanation = _native.call_in_default_floats(function, *arguments, **options)
        return explanation

    return guarded


def _uncertainty_of(y: Any, read: Array) -> Uncertainty:
    """Python's floats are often typed or pasted, so they count as digits in a file do."""
    if not is_numbers(y) or "float" not in read.dtype.name or np.asarray(y).dtype.kind != "f":
        return CERTAIN
    from halfpixel._files.digits import lost_digits  # That package loads the picture codecs.

    lost = lost_digits([repr(each) for each in np.ravel(y).tolist()], read.ravel())
    return lost[1] if lost else CERTAIN


def _judged(
    judge: Callable[..., _native.Diagnosis],
    y: Array,
    lost: Uncertainty,
    arguments: Sequence[Any],
    **options: Any,
) -> Explanation:
    """`y` has the type that the operator gives for these arguments."""
    if not is_text(y.dtype):
        return explanation_of(judge(y, lost.absolute, lost.relative, *arguments, **options))
    x, y = as_numbers(arguments[0], y)
    return of_strings(explanation_of(judge(y, 0, 0, x, **options | {"extrapolation_value": 0})))


def _explain_call(
    operator: Callable[..., Any],
    judge: Callable[..., _native.Diagnosis],
    y: Any,
    arguments: Sequence[Any],
    options: dict[str, Any],
    type_keyword: str | None,
) -> Explanation:
    for name in ("out", "like"):
        if options.get(name) is not None:
            raise TypeError(f"explain: {name}= does not apply; y is judged against the answer")
    if (against := options.pop("against", None)) is not None:
        options["like"] = convention(against)
    dtype = as_array(y).dtype
    if type_keyword and carries_type(y) and not is_text(dtype) and not options.get(type_keyword):
        options[type_keyword] = dtype.newbyteorder("=")
        return _judged(judge, as_array(y), CERTAIN, arguments, **options)
    values, other_type = read_output(y, operator(*arguments, **options))
    found = _judged(judge, values, _uncertainty_of(y, values), arguments, **options)
    return with_types(found, [other_type])


def _has_type(zero_point: Any) -> bool:
    return zero_point is not None and not is_numbers(zero_point)


def _sizes_of(y: Array, x: Array, axes: Any) -> list[int]:
    if y.ndim != x.ndim:
        raise ValueError(
            f"explain_resize: y has shape {y.shape} and x has shape {x.shape}, so y cannot give "
            "the sizes; give both the same axes"
        )
    if y.size == 0 < x.size:
        raise ValueError(
            f"explain_resize: y has the empty shape {y.shape}, so there is nothing to judge; if "
            "that is what was asked for, give sizes or scales"
        )
    if axes is None or len(axes) == 0:
        return list(y.shape)
    # resize itself refuses an axis that is out of range.
    return [y.shape[axis] if -y.ndim <= axis < y.ndim else 1 for axis in axes]


@_in_default_floats
def explain_resize(x: Any, y: Any, **options: Any) -> Explanation:
    """Judges `y` as the output of resize(x, **options), and says why it differs.

    With neither `scales` nor `sizes`, the sizes are those of `y`. Give the scales if the runtime
    was given scales: the answer depends on it. The output's type is that of `y`, unless that is
    a list, float64 or int64, which is converted to the type that resize would give. With
    `against`, a convention's bits take the answer's place.
    """
    given = (options.get(name) for name in ("scales", "sizes"))
    if all(value is None or np.size(value) == 0 for value in given):
        options["sizes"] = _sizes_of(as_array(y), as_array(x, "x"), options.get("axes"))
    keyword = None if _has_type(options.get("y_zero_point")) else "dtype"
    return _explain_call(_native.resize, _native.explain_resize, y, [x], options, keyword)


@_in_default_floats
def explain_quantize(
    x: Any, y: Any, scale: Any, zero_point: Any = None, **options: Any
) -> Explanation:
    """Judges `y` as the output of quantize_linear(x, scale, zero_point, **options)."""
    keyword = None if _has_type(zero_point) else "output_dtype"
    return _explain_call(
        _native.quantize_linear,
        _native.explain_quantize,
        y,
        [x, scale, zero_point],
        options,
        keyword,
    )


@_in_default_floats
def explain_dequantize(
    x: Any, y: Any, scale: Any, zero_point: Any = None, **options: Any
) -> Explanation:
    """Judges `y` as the output of dequantize_linear(x, scale, zero_point, **options)."""
    arguments = [x, scale, zero_point]
    return _explain_call(
        _native.dequantize_linear, _native.explain_dequantize, y, arguments, options, "output_dtype"
    )


@_in_default_floats
def explain_dynamic_quantize(
    x: Any, y: Any, scale: Any = None, zero_point: Any = None, *, threads: int | None = None
) -> Explanation:
    """Judges the outputs of dynamic_quantize_linear(x): `y`, and the other two if given."""
    answers = _native.dynamic_quantize_linear(x, threads=threads)
    read: list[tuple[Array | None, OtherType | None]] = [read_output(y, answers[0])]
    for name, value, answer in ("scale", scale, answers[1]), ("zero_point", zero_point, answers[2]):
        read.append((None, None) if value is None else read_output(value, answer, name))
    operands = {"x": as_array(x, "x")}
    operation = Operation("DynamicQuantizeLinear", _DYNAMIC_OPSET, {}, operands)
    result = operation.explain([output for output, _ in read], threads=threads)
    return with_types(result, [other_type for _, other_type in read])


@_in_default_floats
def explain_fake_quantize(
    x: Any,
    y: Any,
    input_low: Any,
    input_high: Any,
    output_low: Any,
    output_high: Any,
    levels: int,
    *,
    threads: int | None = None,
) -> Explanation:
    """Judges `y` as the output of fake_quantize(x, input_low, ...)."""
    arguments = [x, input_low, input_high, output_low, output_high, levels]
    return _explain_call(
        _native.fake_quantize,
        _native.explain_fake_quantize,
        y,
        arguments,
        {"threads": threads},
        None,
    )


@_in_default_floats
def explain(
    model: "onnx.ModelProto | onnx.NodeProto | str | os.PathLike[str]",
    inputs: Any,
    y: Any,
    *,
    against: Like | None = None,
    opset: int | None = None,
    threads: int | None = None,
) -> Explanation:
    """Says whether `y`, which some runtime gave, is acceptable, and why it differs.

    Parameters
    ----------
    model : ModelProto, NodeProto or path
        Made of the operators that halfpixel.backend runs. The node that gives `y` is judged, and
        DequantizeLinear, Resize and QuantizeLinear in a row are one unit.
    inputs : dict, list or array
        By name, or in the model's order.
    y : array, or the list or dict of outputs that the runtime returned
        It may have any shape. A dict chooses among several outputs.
    against : a convention file, a profile's name or a dict of choices
        Its bits take the answer's place, and any other bit is wrong.
    opset : int
        For a node; by default its operator's newest.
    threads : int
        The most to use.

    Returns
    -------
    An Explanation, with `verdict` and `causes`. It prints as a report.
    """
    from halfpixel._onnx.judging import Run, graph_of  # onnx is slow to import.

    if isinstance(model, str | os.PathLike):
        from halfpixel._files.protobuf import read_model  # That package loads the picture codecs.

        model = read_model(Path(model))
    design = None if against is None else convention(against)
    run = Run(graph_of(model, opset), inputs, threads, design)
    outputs = run.outputs_by_name(y)
    name, first = next(iter(outputs.items()), ("", None))
    lost = CERTAIN
    if is_numbers(first):
        lost = _uncertainty_of(
            first, read_output(first, np.asarray(run.answer(name)), repr(name))[0]
        )
    return run.explain(outputs, lost)
