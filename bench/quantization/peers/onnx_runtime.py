"""ONNX Runtime: a prepared session with bound buffers."""

from functools import partial

from bench.peers import Offers
from bench.peers.onnx_runtime import new_session
from bench.quantization.peers import onnx_model
from bench.quantization.rows import QuantizeRow
from bench.rows import Array
from bench.timing import Call, Form


def _bound(row: QuantizeRow, threads: int, with_zero_point: bool) -> Form:
    session = new_session(onnx_model.model(row, with_zero_point), threads)
    binding, y = session.io_binding(), onnx_model.new_output(row)
    binding.bind_output("y", "cpu", 0, onnx_model.code(row.target), row.shape, y.ctypes.data)
    held: dict[str, Array] = {}  # The binding keeps only an address.

    def load(x: Array) -> Call:
        data = held["x"] = onnx_model.packed(x)
        binding.bind_input("x", "cpu", 0, onnx_model.code(row.source), row.shape, data.ctypes.data)
        return partial(session.run_with_iobinding, binding)

    return Form(load, lambda _: onnx_model.unpacked(row, y))


def forms(row: QuantizeRow, threads: int) -> Offers:
    return {
        f"bound{name}": partial(_bound, row, threads, choice)
        for name, choice in onnx_model.zero_point_choices(row).items()
    }
