"""The script for a finding of --command, which needs only that program and Python."""

import base64
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

import ml_dtypes
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from halfpixel._check.output_files import EXTENSIONS
from halfpixel._gold.flat import OUTPUTS, scalars_of
from halfpixel._gold.formats import hex_lines, raw_bytes
from halfpixel._observed import Array, is_text
from halfpixel._onnx.tensors import element_type
from halfpixel.runtimes._script import as_comment

_PACKED_DIMS = b"\x0a"  # How a writer that was built from onnx.proto3 starts a tensor.

_SCRIPT = '''\
{comment}
import ast, base64, contextlib, io, math, pathlib, re, shlex, shutil, struct, subprocess, sys
import tempfile, zipfile

COMMAND = {command!a}
# For each output: where it may lie, its shape, how a .pb file of it may start, the relative error
# of a decimal that still stands for the same value, and its elements' format for struct.
OUTPUTS = {outputs!a}
# A zip file with a case's folder for each run, and the last one's answer in several forms.
ARCHIVE = """
{archive}"""


def holds(data, answer, shape, starts, slack):
    if data.startswith(b"\\x93NUMPY"):
        header, _, data = data[10:].partition(b"\\n")
        given = ast.literal_eval(header[header.index(b"{{") :].decode())["shape"]
        if len(given) == len(shape) and given != shape:
            return False
    if any(path.read_bytes() == data for path in answer.glob("*.bin")):
        return True
    fields = answer.glob("*.field")
    if data.startswith(starts) and any(path.read_bytes() in data for path in fields):
        return True
    words = data.decode(errors="replace").lower().replace(",", " ").split()
    if any(words == path.read_text().split() for path in answer.glob("*.hex")):
        return True
    try:
        pairs = zip(words, (answer / "y.txt").read_text().split(), strict=True)
        return all(a == b or math.isclose(float(a), float(b), rel_tol=slack) for a, b in pairs)
    except (OSError, ValueError):
        return False


def show(data, answer, code):
    if not (answer / "y.bin").exists():
        return
    right, text = (answer / "y.bin").read_bytes(), data.decode(errors="replace")
    if all(letter.isascii() and (letter.isprintable() or letter.isspace()) for letter in text):
        got, right = text.lower().replace(",", " ").split(), (answer / "y.hex").read_text().split()
        if not all(re.fullmatch("[0-9a-f]+", word) and len(word) == len(right[0]) for word in got):
            right = [f"{{float(word):.9g}}" for word in (answer / "y.txt").read_text().split()]
    else:  # The elements are the end of a .npy or a .pb file.
        has_header = data.startswith(b"\\x93NUMPY") or len(data) % struct.calcsize(code)
        data = data[-len(right) :] if has_header else data
        got, right = ([it for (it,) in struct.iter_unpack(code, each)] for each in (data, right))
    if len(got) != len(right):
        print(f"got {{len(got)}} elements, expected {{len(right)}}")
    for index, a, b in [(i, a, b) for i, (a, b) in enumerate(zip(got, right)) if a != b][:10]:
        print(f"  element {{index}}: got {{a}}, expected {{b}}")


root = pathlib.Path(tempfile.mkdtemp(prefix="halfpixel-"))
zipfile.ZipFile(io.BytesIO(base64.b64decode(ARCHIVE))).extractall(root)
for run in sorted(root.glob("[0-9]")):
    places = {{"case": run / {name!a}, "output": run / "output"}}
    if "{{output}}/" in COMMAND:
        places["output"].mkdir()
    line = re.sub(r"{{(case|output)}}", lambda word: shlex.quote(str(places[word[1]])), COMMAND)
    print(line, flush=True)
    if status := subprocess.run(line, shell=True).returncode:
        sys.exit(f"it exited with status {{status}}")

for index, (patterns, *facts, code) in enumerate(OUTPUTS):
    answer = root / "answer" / str(index)
    written = [path for pattern in patterns for path in run.glob(pattern) if path.is_file()]
    written = [path for path in written if path.suffix in {extensions}]
    if not written and index == 0:
        sys.exit("it wrote no output")
    for path in written:
        if not holds(path.read_bytes(), answer, *facts):
            with contextlib.suppress(IndexError, struct.error):
                show(path.read_bytes(), answer, code)
            sys.exit(f"{{path}} is not the answer, which is in {{answer}}")
shutil.rmtree(root)
print("the output is the answer")
'''


def _forms_of(answer: Array) -> dict[str, bytes]:
    """A .field is the part of a TensorProto that has the elements, with its tag and its length.

    The script can import no protobuf, and a shrunk answer's bare byte or two are in any file.
    """
    tensor = numpy_helper.from_array(answer)
    if is_text(answer.dtype):
        return {"text.field": TensorProto(string_data=tensor.string_data).SerializeToString()}
    code, fields = tensor.data_type, {}
    if code in (TensorProto.FLOAT, TensorProto.DOUBLE):
        listed = TensorProto()
        getattr(listed, helper.tensor_dtype_to_field(code)).extend(answer.ravel().tolist())
        fields["listed.field"] = listed.SerializeToString()
    numerals = "".join(f"{value}\n" for value in scalars_of(answer).astype(np.float64).tolist())
    return {
        "y.bin": raw_bytes(answer),
        "packed.bin": tensor.raw_data,
        "raw.field": TensorProto(raw_data=tensor.raw_data).SerializeToString(),
        **fields,
        "y.hex": hex_lines(answer),
        "y.txt": numerals.encode(),
    }


def _printing_error(answer: Array) -> float:
    """The relative error of a decimal that still stands for the same float."""
    if "float" not in answer.dtype.name and answer.dtype.kind != "c":
        return 0
    return float(ml_dtypes.finfo(answer.dtype).eps) / 2  # type: ignore[no-untyped-call]


def _description(index: int, answer: Array) -> tuple[object, ...]:
    stems = [f"output_{index}", *OUTPUTS[index : index + 1]]
    patterns = ["output", "output.*"] * (index == 0) + [f"output/**/{stem}.*" for stem in stems]
    code = element_type(answer)
    starts = [
        TensorProto(dims=dims, data_type=code).SerializeToString()
        for dims in (answer.shape, [answer.size])
    ]
    scalar = np.dtype("u1") if is_text(answer.dtype) else scalars_of(answer).dtype
    # The bits stand for a type that struct lacks.
    letters = {"i": "bhiq", "f": "-efd"}.get(scalar.kind if scalar.isbuiltin == 1 else "", "BHIQ")
    element = "<" + letters[scalar.itemsize.bit_length() - 1]
    return patterns, answer.shape, (*starts, _PACKED_DIMS), _printing_error(answer), element


def script_of(command: str, folder: Path, name: str, answers: Sequence[Array], comment: str) -> str:
    """`folder` holds 0/`name`, 1/`name` and so on, for the runs."""
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    for index, answer in enumerate(answers):
        contents |= {f"answer/{index}/{key}": data for key, data in _forms_of(answer).items()}
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for key, data in contents.items():
            # A ZipInfo has a fixed date, so the script is the same in every run.
            packed.writestr(zipfile.ZipInfo(key), data, zipfile.ZIP_DEFLATED)
    return _SCRIPT.format(
        # Python reads an encoding from a comment in the first two lines, so those are ours.
        comment=as_comment(f"Exits 1 unless the program's output is the answer.\n\n{comment}"),
        command=command,
        name=name,
        extensions=("", *EXTENSIONS),
        outputs=[_description(*each) for each in enumerate(answers)],
        archive=base64.encodebytes(archive.getvalue()).decode(),
    )
