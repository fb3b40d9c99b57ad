"""The Python side of the CUDA back end, on a GPU and in emulation. tests/cuda has the kernels."""

import gc
import sys
import threading
import weakref
from collections import Counter
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp
from gpus import (
    Producer,
    require_gpu,
    stand_in_cupy,
    stand_in_torch,
    stand_in_torch_with_exchange,
    why_no_gpu,
)
from halfpixel import _native, _suite
from halfpixel._native import copy_from_cuda, copy_to_cuda
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._registry import find
from operations import operation_of

LINEAR = {"sizes": [9, 5], "axes": [0, 1], "mode": "linear"}
STAND_INS = {"torch": stand_in_torch, "cupy": stand_in_cupy}
LEGACY_STREAM = 1


@pytest.fixture
def emulator():
    """A function that gives what the device has done since it was last called."""
    if not hasattr(_native, "emulate_cuda"):
        pytest.skip("only a build with HALFPIXEL_TESTS has the emulator")
    _native.emulate_cuda(True)
    before = _native.cuda_emulator_log()

    def since():
        now = _native.cuda_emulator_log()
        done = {key: now[key] - before[key] for key in now} | {"stream": now["stream"]}
        before.update(now)
        return done

    yield since
    _native.emulate_cuda(False)


@pytest.fixture(params=["emulated", "gpu"])
def device(request):
    if request.param == "gpu":
        require_gpu()
    else:
        request.getfixturevalue("emulator")


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(0, 120, shape).astype(dtype)


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float16, ml_dtypes.bfloat16, np.float32])
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_resize_gives_the_cpus_bits_and_memory_order(device, dtype, mode):
    x = noise(6, 11, 3, dtype=dtype)
    options = LINEAR | {"mode": mode, "antialias": True}
    for view in (x, x.transpose(1, 2, 0), x[::-1, ::2]):
        expected = hp.resize(view, **options)
        y = copy_from_cuda(hp.resize(copy_to_cuda(view), **options))
        assert_same_bits(y, expected)
        assert y.strides == expected.strides


def test_quantized_resize(device):
    x = noise(6, 11, dtype=np.uint8)
    options = LINEAR | {"x_scale": 0.1, "x_zero_point": 7, "y_scale": 0.3, "dtype": np.int8}
    assert_same_bits(copy_from_cuda(hp.resize(copy_to_cuda(x), **options)), hp.resize(x, **options))


@pytest.mark.parametrize("shape", [(), (0, 3)], ids=str)
def test_a_tensor_may_have_no_axis_or_no_element(device, shape):
    x = noise(*shape)
    y = hp.quantize_linear(copy_to_cuda(x), 0.5)
    assert_same_bits(copy_from_cuda(y), hp.quantize_linear(x, 0.5))


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, ml_dtypes.float8_e4m3fn])
@pytest.mark.parametrize(
    ("shape", "place", "options"),
    [
        ((), np.asarray, {}),
        ((), copy_to_cuda, {}),
        ((5,), copy_to_cuda, {"axis": 0}),
        ((5, 3), copy_to_cuda, {"block_size": 4}),
    ],
)
def test_quantization_gives_the_cpus_bits(device, dtype, shape, place, options):
    x = noise(5, 11)
    parameters = np.asarray(noise(*shape) / np.float32(70)), noise(*shape, dtype=dtype)
    placed = [place(each) for each in parameters]
    q = hp.quantize_linear(copy_to_cuda(x), *placed, **options)
    expected = hp.quantize_linear(x, *parameters, **options)
    assert_same_bits(copy_from_cuda(q), expected)
    assert_same_bits(
        copy_from_cuda(hp.dequantize_linear(q, *placed, **options)),
        hp.dequantize_linear(expected, *parameters, **options),
    )


def test_calls_that_differ_in_little_do_not_share_a_result(device):
    x = noise(40) * np.float32(9)
    for scale in (0.3, 2.0):
        for options in ({}, {"saturate": False}, {"precision": "bfloat16"}):
            options["output_dtype"] = "float8e4m3fn"
            y = hp.quantize_linear(copy_to_cuda(x), scale, **options)
            assert_same_bits(copy_from_cuda(y), hp.quantize_linear(x, scale, **options))


def test_out_is_written_and_returned(device):
    x = noise(6, 11)
    out = copy_to_cuda(np.zeros((5, 18), np.float16).T[::2])
    assert hp.resize(copy_to_cuda(x), out=out, **LINEAR) is out
    assert_same_bits(copy_from_cuda(out), hp.resize(x, dtype=np.float16, **LINEAR))
    out = copy_to_cuda(np.zeros((11, 6), np.int8).T)
    assert hp.quantize_linear(copy_to_cuda(x), 0.7, -3, out=out) is out
    assert_same_bits(copy_from_cuda(out), hp.quantize_linear(x, 0.7, np.int8(-3)))


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda x: hp.resize(x, dtype=np.float64, **LINEAR), ValueError, "do not cover .*float64"),
        (lambda x: hp.resize(x, like="opencv", **LINEAR), ValueError, "do not cover a convention"),
        (lambda x: hp.resize(x, out=noise(9, 5), **LINEAR), ValueError, "out must be on GPU 0, as"),
        (lambda x: hp.resize(x, out=x, **LINEAR), ValueError, r"out has shape \(6, 11\)"),
        (lambda x: hp.resize(x, out=x, scales=[1, 1]), ValueError, "overlaps the input"),
        (lambda x: hp.resize(x, threads=-1, **LINEAR), ValueError, "threads is -1"),
        (lambda x: hp.resize(x, y_scale=x, **LINEAR), ValueError, "y_scale .* in CPU memory"),
        (lambda x: hp.resize(noise(6, 11), out=x, scales=[1, 1]), ValueError, "in CPU memory"),
        (lambda x: hp.quantize_linear(noise(6, 11), x), ValueError, "scale .* in CPU memory"),
        (lambda x: hp.quantize_linear(x, noise(11)), ValueError, "11 values, so it must be on the"),
        (lambda x: hp.quantize_linear(x, 1, output_dtype="int4"), TypeError, "int4, which DLPack"),
        (lambda x: hp.dynamic_quantize_linear(x), ValueError, "x .* in CPU memory"),
        (lambda x: hp.fake_quantize(x, 0, 1, 0, 1, 256), ValueError, "x .* in CPU memory"),
        (lambda x: hp.explain_resize(x, x), ValueError, "in CPU memory"),
    ],
)
def test_refusals_say_why(device, call, kind, message):
    with pytest.raises(kind, match=message):
        call(copy_to_cuda(noise(6, 11)))


def test_every_tensor_must_be_on_the_same_gpu(emulator):
    with pytest.raises(ValueError, match="scale must be on GPU 1, as x is"):
        hp.quantize_linear(copy_to_cuda(noise(3), 1), copy_to_cuda(noise(1), 0))
    assert hp.quantize_linear(copy_to_cuda(noise(3), 1), 1).__dlpack_device__() == (2, 1)


def test_a_producer_that_misstates_its_device_is_refused(emulator):
    x = Producer(noise(6, 11))
    x.__dlpack__ = lambda **keywords: x.array.__dlpack__()
    with pytest.raises(ValueError, match="exported a tensor of DLPack device type 1"):
        hp.resize(x, **LINEAR)


def test_a_failed_allocation_is_a_memory_error(emulator):
    x = copy_to_cuda(noise(3, 13))
    _native.emulate_cuda(True, largest_allocation=16)
    for call in (lambda: hp.resize(x, **LINEAR), lambda: hp.quantize_linear(x, 1)):
        with pytest.raises(MemoryError, match=r"the device has no room for \d+ bytes"):
            call()


def test_with_no_gpu_to_use_the_error_says_why(cli):
    if why_no_gpu() is None:
        pytest.skip("this machine has a GPU")
    x = SimpleNamespace(__dlpack_device__=lambda: (2, 0))
    for call in (lambda: hp.resize(x, scales=[2]), lambda: hp.dequantize_linear(x, 1)):
        with pytest.raises(RuntimeError, match=r"^CUDA: .*(built without it|driver|device)"):
            call()
    cli.fails("check halfpixel-cuda", "halfpixel-cuda: CUDA: ")


@pytest.mark.parametrize(("current", "stream"), [(0, LEGACY_STREAM), (0x7F00, 0x7F00)])
@pytest.mark.parametrize("library", STAND_INS)
def test_a_known_library_gives_the_stream_and_the_result(
    emulator, monkeypatch, library, current, stream
):
    module, kind = STAND_INS[library](current)
    monkeypatch.setitem(sys.modules, library, module)
    array = noise(3, 6, 11).transpose(1, 2, 0)
    x, scale = kind(array), kind(noise(3))
    y = hp.resize(x, **LINEAR)
    q = hp.quantize_linear(x, scale, axis=2, output_dtype=np.int8)
    done = emulator()
    assert (done["stream"], done["waits"]) == (stream, 0)
    assert {*x.streams, *scale.streams, *y.streams, *q.streams} == {stream}
    assert type(y) is type(q) is kind
    assert_same_bits(copy_from_cuda(y), hp.resize(array, **LINEAR))
    expected = hp.quantize_linear(array, noise(3), axis=2, output_dtype=np.int8)
    assert_same_bits(copy_from_cuda(q), expected)

    emulator()
    hp.resize(x, out=y, **LINEAR)
    emulator()
    hp.resize(x, out=y, **LINEAR)
    assert emulator() == {"copies": 0, "launches": 1, "waits": 0, "stream": stream}
    hp.resize(x, out=copy_to_cuda(y.array), **LINEAR)
    assert emulator()["waits"] == 1, "another library's tensor knows nothing of the stream"


def test_a_library_with_c_functions_is_asked_through_them(emulator, monkeypatch):
    module, kind = stand_in_torch_with_exchange(0x7F00)
    monkeypatch.setitem(sys.modules, "torch", module)
    x = kind(noise(6, 11))
    y = hp.resize(x, **LINEAR)
    assert hp.resize(x, out=y, **LINEAR) is y
    done = emulator()
    assert (done["stream"], done["waits"], x.streams, y.streams) == (0x7F00, 0, [], [])
    assert_same_bits(copy_from_cuda(y), hp.resize(x.array, **LINEAR))

    with pytest.raises(ValueError, match="out must be on GPU 0, as x is"):
        hp.resize(x, out=kind(y.array, 1), **LINEAR)
    x.requires_grad = True
    with pytest.raises(ValueError, match="requires grad"):
        hp.resize(x, **LINEAR)


def test_any_other_library_gets_a_finished_result_of_its_own_kind(emulator):
    x = Producer(noise(6, 11))
    x.__array_namespace__ = lambda: SimpleNamespace(from_dlpack=lambda tensor: ["own", tensor])
    mark, y = hp.resize(x, **LINEAR)
    done = emulator()
    assert (mark, x.streams) == ("own", [LEGACY_STREAM])
    assert (done["stream"], done["waits"]) == (LEGACY_STREAM, 1)
    assert_same_bits(copy_from_cuda(y), hp.resize(x.array, **LINEAR))


def test_no_reference_is_kept(emulator):
    x, out = Producer(noise(6, 11)), Producer(noise(9, 5))
    alive = [weakref.ref(x), weakref.ref(out)]
    hp.resize(x, out=out, **LINEAR)
    del x, out
    assert [each() for each in alive] == [None, None]


def test_the_adapter_gives_the_answer_or_refuses(device):
    runtime = find("halfpixel-cuda").start()
    outcomes = Counter()
    for index in _suite.select()[:300]:
        case = _suite.case_at(index)
        try:
            (y,) = runtime.load(case.model)(case.inputs)
        except Unsupported as refusal:
            reasons = ("do not cover", "DLPack packs", "no CUDA kernel", "the numeric types are")
            assert any(reason in str(refusal) for reason in reasons), case.name
            outcomes["refused"] += 1
        else:
            assert_same_bits(y, case.first_expected)
            outcomes["equal"] += 1
    assert outcomes["equal"] > outcomes["refused"] > 0


def test_pytorch_on_a_stream_of_its_own():
    require_gpu()
    torch = pytest.importorskip("torch")
    array = noise(300, 500, 3)
    with torch.cuda.stream(torch.cuda.Stream()):
        y = hp.resize(torch.from_numpy(array).cuda() * 2, **LINEAR)
        assert y.is_cuda
        assert_same_bits(y.cpu().numpy(), hp.resize(array * 2, **LINEAR))


def test_pytorch_captures_calls_of_new_sizes_in_a_graph():
    require_gpu()
    torch = pytest.importorskip("torch")
    options = {"sizes": [97, 131], "axes": [0, 1], "mode": "cubic", "antialias": True}
    x, scale = torch.zeros(301, 503, 3, device="cuda"), torch.tensor(0.7, device="cuda")
    foreign = [hp.resize(copy_to_cuda(noise(6, 11)), **LINEAR)]

    def drop_every_plan():
        foreign.clear()
        gc.collect()
        for length in range(2, 3 + _native.plan_cache_info()["max_plans"]):
            hp.resize(np.zeros(length, np.uint8), sizes=[1])

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = hp.quantize_linear(hp.resize(x + 1, **options), scale)
        thread = threading.Thread(target=drop_every_plan)
        thread.start()
        thread.join()
    for factor in (1, 0.5):
        array = noise(301, 503, 3) * np.float32(factor)
        x.copy_(torch.from_numpy(array))
        graph.replay()
        expected = hp.quantize_linear(hp.resize(array + 1, **options), np.float32(0.7))
        assert_same_bits(y.cpu().numpy(), expected)


def test_pytorchs_unusable_tensors_are_refused():
    require_gpu()
    torch = pytest.importorskip("torch")
    x = torch.rand(6, 11, device="cuda")
    for bad, message in [
        (x.clone().requires_grad_(), "requires grad"),
        (torch.complex(x, x).conj(), "conjugated"),
        (x.to_sparse(), "no data"),
    ]:
        with pytest.raises(ValueError, match=message):
            hp.resize(bad, sizes=[3, 3])
    with pytest.raises(ValueError, match="out must be on GPU 0"):
        hp.resize(x, out=torch.zeros(9, 5), **LINEAR)


def test_cupy_on_a_stream_of_its_own():
    require_gpu()
    cupy = pytest.importorskip("cupy")
    array = noise(300, 500, 3)
    with cupy.cuda.Stream(non_blocking=True):
        y = hp.resize(cupy.asarray(array) * 2, **LINEAR)
        assert_same_bits(y.get(), hp.resize(array * 2, **LINEAR))


def test_jax(monkeypatch):
    require_gpu()
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    array = noise(300, 500, 3)
    y = hp.resize(jax.device_put(array, jax.devices("gpu")[0]) * 2, **LINEAR)
    assert isinstance(y, jax.Array)
    assert_same_bits(np.asarray(y), hp.resize(array * 2, **LINEAR))


@pytest.mark.parametrize("name", ["halfpixel-cuda", "pytorch-cuda"])
def test_an_adapter_takes_only_an_index_as_its_device(name):
    if name == "pytorch-cuda":
        pytest.importorskip("torch")
    with pytest.raises(ValueError, match="device is 'first'; give a GPU's index"):
        find(f"{name}:device=first").start()
    with pytest.raises(ValueError, match=r"CUDA: |there is no GPU 99"):
        find(f"{name}:device=99").start()


def test_pytorch_cuda_runs_each_operator():
    require_gpu()
    pytest.importorskip("torch")
    runtime = find("pytorch-cuda").start()
    x = np.float32([[[[0, 8], [16, 24]]]])
    for call in (
        operation_of("resize", x, sizes=[1, 1, 4, 4], mode="linear"),
        operation_of("quantize_linear", x, np.float32([2, 4]), np.int8([1, 2]), axis=3),
        operation_of("dequantize_linear", x.astype(np.int8), np.float32(2), np.int8(1)),
    ):
        assert_same_bits(runtime.run(call), *call.run(threads=1))
