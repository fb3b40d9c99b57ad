"""The registry, and the parts of the adapters that need no runtime. tests/peers has the rest."""

import pickle
import sys
from fractions import Fraction

import numpy as np
import onnx
import pytest

from halfpixel.runtimes import Unsupported, _codes, _script
from halfpixel.runtimes._adapter import refusals
from halfpixel.runtimes._library import Linear, Resize, from_nhwc, to_nhwc
from halfpixel.runtimes._registry import find, names
from models import resize_model
from operations import operation_of

TYPES = [onnx.helper.tensor_dtype_to_np_dtype(code) for code in onnx.helper.get_all_tensor_dtypes()]
FOREIGN = sorted(filter(_codes.is_foreign, TYPES), key=str)
NATIVE = sorted((each for each in TYPES if each not in FOREIGN and each.kind != "O"), key=str)


def every_code(dtype):
    """Of bfloat16, a sample; of all, an odd number, so that the last byte is not full."""
    codes = np.arange(2 ** _codes.bits_of(dtype.name), dtype=f"u{dtype.itemsize}")
    return np.append(codes[:: max(1, len(codes) // 256)], codes[-1:]).view(dtype)


def test_finding_a_runtime_does_not_import_it(run_python):
    script = """
from halfpixel.runtimes._registry import find
import sys
print(find("onnxruntime").name, "onnxruntime" in sys.modules)"""
    assert run_python(script) == "onnxruntime False"


def test_a_missing_runtime_gets_its_pip_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "tvm", None)
    with pytest.raises(ValueError, match=r"tvm is not installed.*pip install apache-tvm$"):
        find("tvm")


def test_a_value_may_hold_commas_colons_and_equals_signs():
    choice = pickle.loads(pickle.dumps(find('onnxruntime:a={"b":1,"c":"d=e"},f=C:\\g')))
    assert dict(choice.settings) == {"a": '{"b":1,"c":"d=e"}', "f": "C:\\g"}


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("ort", "no runtime 'ort'; choose from halfpixel, onnxruntime"),
        ("onnxruntime:CUDA", "'CUDA' is not a setting"),
        ("onnxruntime:optimization=all,optimization=none", "given twice"),
        ("onnxruntime:optimization=3", "choose from none, basic, extended, all"),
        ("onnxruntime:optimisation=all", "no setting 'optimisation'"),
        ("onnxruntime:provider=Abacus", "no provider 'Abacus', only .*CPU"),
        ("onnxruntime:provider=Abacus,library=/no/such.so", "cannot load the provider"),
        ("onnx-reference:fast=1", "'fast'; its settings are: none"),
        ("halfpixel:like=abacus", "abacus"),
    ],
)
def test_bad_choices_are_errors(label, message):
    with pytest.raises(ValueError, match=message):
        find(label).start()


@pytest.mark.parametrize(
    ("error", "running", "is_refusal"),
    [
        (RuntimeError("cubic takes only rank 4"), True, True),
        (KeyError("float6"), False, True),
        (IndexError("index 9 is out of bounds"), True, False),
        (RuntimeError("Exception during initialization: std::bad_alloc"), False, False),
        (RuntimeError("Failed to allocate memory for requested buffer"), True, False),
        (OSError(28, "No space left on device"), False, False),
    ],
)
def test_not_every_error_is_a_refusal(error, running, is_refusal):
    with pytest.raises(Unsupported if is_refusal else type(error)), refusals(running):
        raise error


def test_onnxruntime_records_its_provider_and_level():
    runtime = find("onnxruntime:provider=cpu,optimization=basic").start()
    assert runtime.settings == {"provider": "CPU", "optimization": "basic"}


def test_an_entry_point_adds_a_runtime(tmp_path, monkeypatch):
    (tmp_path / "abacus_adapter.py").write_text(
        "from halfpixel.runtimes import Runtime\n"
        "class Abacus(Runtime):\n"
        "    def __init__(self, beads='10'): self.settings = {'beads': beads}\n"
        "    def load(self, model): return lambda inputs: list(inputs.values())\n"
    )
    (info := tmp_path / "abacus-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: abacus\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[halfpixel.runtimes]\n"
        "abacus = abacus_adapter:Abacus\nlost = abacus_adapter:Lost\nodd = os:getcwd\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert "abacus" in names()
    assert find("abacus:beads=7").start().settings == {"beads": "7"}
    for name, message in (("lost", "cannot load"), ("odd", "is not a halfpixel.runtimes.Runtime")):
        with pytest.raises(ValueError, match=message):
            find(name).start()


@pytest.mark.parametrize("dtype", FOREIGN, ids=str)
def test_codes_are_packed_as_onnx_packs_them(dtype):
    x = every_code(dtype)
    data = _codes.packed(_codes.to_codes(x))
    assert data == onnx.numpy_helper.from_array(x).raw_data
    back = _codes.from_codes(_codes.unpacked(data, dtype.name, x.shape))
    assert (back.dtype, back.tobytes()) == (dtype, x.tobytes())


def echo(x):
    return x


def exit_code(observed, expected, comment=""):
    statement = f"outputs = [echo({_script.literal(observed)})]"
    source = _script.program(comment, echo, [statement], [expected]).encode()
    variables = {}
    with pytest.raises(SystemExit) as stop:
        exec(compile(source, "script", "exec"), variables)
    assert "injected" not in variables
    return int(stop.value.code)


@pytest.mark.parametrize("coded", [False, True])
@pytest.mark.parametrize("dtype", FOREIGN, ids=str)
def test_a_script_tells_foreign_values_apart(dtype, coded):
    x = every_code(dtype)
    x = _codes.to_codes(x) if coded else x
    assert exit_code(x, x) == 0
    assert exit_code(x[:1].reshape(()), x[1:2].reshape(())) == 1


@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (3, 700)], ids=str)
@pytest.mark.parametrize("dtype", NATIVE, ids=str)
def test_a_script_holds_the_very_bits(dtype, shape):
    data = np.random.default_rng(0).bytes(dtype.itemsize * int(np.prod(shape)))
    x = np.frombuffer(data, dtype).reshape(shape)
    x = np.asarray(x.view(np.uint8) > 99) if dtype == np.bool else x
    modules = {name: __import__(name) for name in ("base64", "zlib")}
    back = eval(_script.literal(x), modules | {"np": np, "nan": np.nan, "inf": np.inf})
    assert (back.dtype, back.shape, back.tobytes()) == (x.dtype, x.shape, x.tobytes())


def test_a_script_compares_as_the_verdict_exact_does():
    assert exit_code(np.float32([np.nan, np.inf]), np.float32([-np.nan, np.inf])) == 0
    assert exit_code(np.float32([0.0]), np.float32([-0.0])) == 1
    assert exit_code(np.float32([1]), np.float64([1])) == 1
    assert exit_code(np.float32([1]), np.float32([1, 1])) == 1


@pytest.mark.parametrize("end", ["\n", "\r", "\f", "\0", "\u2028", "\\\n", '"""', "'\n"])
def test_text_stays_text_in_a_script(end):
    text = f"coding: utf-7 +AAo-injected=1{end}injected = 1"
    strings = np.array([text, "é"], object)
    assert exit_code(strings, strings, text) == 0


def test_a_models_names_stay_text_in_a_script():
    model = resize_model(scales=[2])
    model.graph.name = model.doc_string = "a\rraise ValueError\nraise ValueError"
    model.graph.input[0].name = model.graph.node[0].input[0] = name = "'\nraise ValueError"
    script = find("halfpixel").start().script(model, {name: np.float32([3])}, [np.float32([3, 3])])
    with pytest.raises(SystemExit, match="False"):
        exec(script, {})


def resize(shape, dtype=np.float32, **options):
    return Resize(operation_of("resize", np.zeros(shape, dtype), **options))


def test_a_library_gets_the_scale_that_was_meant():
    scales = np.float32([1, 1 / 3, 0.7]).tolist()
    assert resize((1, 3, 640), scales=scales).scales == [1, Fraction(1, 3), Fraction(7, 10)]


@pytest.mark.parametrize(
    ("shape", "sizes", "counts", "spatial"),
    [
        ((1, 3, 4, 5), (1, 3, 8, 5), (1, 2, 3), [2, 3]),
        ((1, 4, 5, 3), (1, 8, 5, 3), (1, 2, 3), [1, 2]),
        ((4, 5, 3), (8, 9, 3), (1, 2, 3), [0, 1]),
        ((3, 4, 5), (3, 4, 9), (2,), [1, 2]),
        ((2, 3, 4, 5), (4, 3, 4, 9), (2,), [0, 3]),
        ((4,), (9,), (2,), [0]),
    ],
)
def test_a_library_resizes_the_axes_that_change(shape, sizes, counts, spatial):
    call = resize(shape, sizes=sizes)
    assert call.spatial_axes(counts) == spatial
    x = np.arange(np.prod(shape)).reshape(shape)
    picture = to_nhwc(x, call.order(spatial))
    assert list(picture.shape[1:3])[-len(spatial) :] == [shape[axis] for axis in spatial]
    assert np.array_equal(from_nhwc(picture, call.order(spatial)), x)


def test_a_transformation_takes_a_plainer_name_only_where_it_is_the_same():
    def name(transformation, **target):
        return resize((5,), coordinate_transformation_mode=transformation, **target).transformation

    assert name("pytorch_half_pixel", sizes=[2]) == "half_pixel"
    assert name("pytorch_half_pixel", sizes=[1]) == "pytorch_half_pixel"
    assert name("half_pixel_symmetric", scales=[2]) == "half_pixel"
    assert name("half_pixel_symmetric", scales=[1.5]) == "half_pixel_symmetric"


def linear(scale, **options):
    return Linear.of(
        operation_of("quantize_linear", np.float32([[1, 2]]), scale, **options), ["uint8"]
    )


@pytest.mark.parametrize(
    "translate",
    [
        lambda: resize((2, 3, 4), sizes=(3, 4, 5)).spatial_axes([2]),
        lambda: resize((4, 6), sizes=(2, 2), keep_aspect_ratio_policy="not_larger"),
        lambda: resize((640,), scales=[float(np.float32(0.7))], declared_shape=[447]),
        lambda: resize((4,), np.uint8, sizes=[8], x_scale=1.0, y_scale=2.0),
        lambda: resize((4,), sizes=[8], mode="cubic").require_filter(-0.5, False),
        lambda: resize((4,), sizes=[2], mode="linear", antialias=1).require_filter(-0.5, True),
        lambda: linear(np.float16(1)),
        lambda: linear(np.float32(1), precision=onnx.TensorProto.FLOAT16),
        lambda: linear(np.float32([[1]]), block_size=2),
    ],
)
def test_what_a_library_cannot_express_is_refused(translate):
    with pytest.raises(Unsupported, match="it has no"):
        translate()
