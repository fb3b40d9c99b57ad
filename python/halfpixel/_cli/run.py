"""halfpixel run"""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from halfpixel import _files as files
from halfpixel._cli.options import Like, Threads, convention_of, examples
from halfpixel._cli.signals import ending_at_once
from halfpixel._files.protobuf import read_model

EXAMPLES = examples(
    "run model.onnx x.npy -o y.npy",
    "run model.onnx input_0.pb -o output_0.pb",
    "run model.onnx x.npy -o y.npy --like hw.json",
    "run model.onnx x.npy -o y.npy --like onnxruntime:cpu=vnni --dump tensors",
    "run pyramid.onnx x.npy -o half.npy -o quarter.npy",
)


def run(
    model: Annotated[Path, typer.Argument(metavar="MODEL.onnx", help="The model.")],
    outputs: Annotated[
        list[Path],
        typer.Option("--output", "-o", metavar="OUT", help="Once for each output, in order."),
    ],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT", help="A file for each input, in the model's order."),
    ] = None,
    dump: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder, for each quantized tensor as a .npy file."),
    ] = None,
    like: Like = None,
    threads: Threads = None,
) -> None:
    """Run a quantized network, or an ONNX model of Resize and quantization nodes."""
    # onnx is slow to import.
    from halfpixel._files.dump_folder import dump_folder
    from halfpixel._model.reading import data_files
    from halfpixel._onnx.graph import Graph

    inputs = inputs or []
    weights = data_files(read_model(model, external_data=False), model)
    files.check_destinations(outputs, [model, *weights, *inputs])
    graph = Graph(read_model(model))
    if len(outputs) != len(graph.output_names):
        raise ValueError(f"the model has the outputs {graph.output_names}; give -o once for each")
    names = graph.input_names if len(inputs) == len(graph.input_names) else graph.required_names
    if len(inputs) != len(names):
        raise ValueError(f"the model takes the inputs {names}, but got {len(inputs)}")
    arrays = [
        files.read_array(path, name, graph.declared(name)[1])
        for name, path in zip(names, inputs, strict=True)
    ]
    convention = convention_of(like)
    with dump_folder(dump) if dump else nullcontext() as write:
        # A signal must let a half-written folder be removed.
        with nullcontext() if dump else ending_at_once():
            results = graph.run(arrays, threads, convention, write)
        files.write(dict(zip(outputs, results, strict=True)))
