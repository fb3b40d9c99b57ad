"""Resize in a living process: the plan cache, limits, threads, forks and the environment."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import halfpixel as hp
import oracle
from halfpixel import _native

IMAGE = np.random.default_rng(0).random((300, 400), np.float32)


def test_a_repeated_call_reuses_its_plan():
    calls = [{"sizes": (11, 13)}, {"sizes": (13, 11)}]
    for options in calls:
        hp.resize(IMAGE, **options)
    before = _native.plan_cache_info()
    for options in calls * 2:
        hp.resize(IMAGE.copy(), **options)
    assert _native.plan_cache_info() == before | {"hits": before["hits"] + 4}


CUBIC = {"x": IMAGE[:9, :9], "sizes": (4, 6), "mode": "cubic"}
CROP = CUBIC | {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": (0, 0, 2, 1)}


@pytest.mark.parametrize(
    ("first", "change"),
    [
        (CUBIC, {"x": IMAGE[:9, :18:2]}),
        (CUBIC, {"x": IMAGE[:9, :8]}),
        (CUBIC, {"x": IMAGE.view(np.int32)[:9, :9], "dtype": np.float32}),
        (CUBIC, {"sizes": (4, 7)}),
        (CUBIC, {"sizes": None, "scales": (4, 6)}),
        (CUBIC | {"sizes": None, "scales": (1, 2)}, {"scales": (1, 2.1)}),
        (CUBIC, {"axes": (1, 0)}),
        (CUBIC, {"mode": "linear"}),
        (CUBIC | {"mode": "nearest"}, {"nearest_mode": "ceil"}),
        (CUBIC, {"coordinate_transformation_mode": "asymmetric"}),
        (CUBIC, {"cubic_coeff_a": -0.5}),
        (CUBIC, {"exclude_outside": True}),
        (CUBIC, {"antialias": True}),
        (CUBIC, {"keep_aspect_ratio_policy": "not_larger"}),
        (CUBIC, {"dtype": np.float64}),
        (CUBIC | {"out": np.empty((4, 6), "f4")}, {"out": np.empty((4, 6), "f4", order="F")}),
        (CROP, {"roi": (0, 0, 1, 2)}),
        (CROP, {"extrapolation_value": 3}),
    ],
)
def test_a_plan_is_not_reused_for_another_call(first, change):
    hp.resize(**first)
    second = first | change
    expected = oracle.resize(**{name: value for name, value in second.items() if name != "out"})
    np.testing.assert_array_equal(hp.resize(**second), expected, strict=True)


def test_cache_is_bounded_in_count_and_drops_the_oldest():
    most = _native.plan_cache_info()["max_plans"]
    x = IMAGE[0, :5]
    for size in range(1, most + 20):
        hp.resize(x, sizes=[size])
        hp.resize(x, sizes=[1])
    info = _native.plan_cache_info()
    assert info["plans"] == most
    hp.resize(x, sizes=[1])
    assert _native.plan_cache_info()["misses"] == info["misses"]
    hp.resize(x, sizes=[2])
    assert _native.plan_cache_info()["misses"] == info["misses"] + 1


def test_cache_is_bounded_in_bytes():
    x = np.zeros(1009, np.float32)
    most = _native.plan_cache_info()["max_bytes"]
    history = []
    for size in range(500_001, 500_101):
        hp.resize(x, sizes=[size], mode="linear")
        history.append(_native.plan_cache_info()["bytes"])
        if len(history) > 2 and history[-1] - history[-2] < (history[1] - history[0]) / 2:
            break  # It has begun to drop large plans.
    assert most / 2 < max(history) <= most


def test_a_lowered_byte_limit_applies_to_cached_plans(set_max_bytes):
    x = IMAGE[:2, :2]
    hp.resize(x, sizes=(500, 500))
    set_max_bytes(999_999)
    assert hp.max_bytes() == 999_999
    with pytest.raises(ValueError, match="999999"):
        hp.resize(x, sizes=(500, 500))
    set_max_bytes(1_000_000)
    assert hp.resize(x, sizes=(500, 500)).nbytes == 1_000_000


def test_an_input_above_the_limit_is_not_copied():
    x = np.broadcast_to(np.zeros(1, IMAGE.dtype.newbyteorder()), (2**24, 2**24))
    with pytest.raises(ValueError, match="above the limit"):
        hp.resize(x, sizes=(1, 1))


@pytest.mark.parametrize(
    ("limit", "error"), [(-1, ValueError), (2**70, ValueError), (1.5, TypeError)]
)
def test_bad_byte_limit(set_max_bytes, limit, error):
    with pytest.raises(error, match=str(limit)):
        set_max_bytes(limit)


def test_an_impossible_allocation_is_a_memory_error(set_max_bytes):
    set_max_bytes(2**62)
    with pytest.raises(MemoryError):
        hp.resize(np.zeros((1,) * 5, np.uint8), sizes=[2**12] * 5)


def test_gil_is_released_while_running():
    """With switches all but disabled, the other thread runs only if resize lets it."""
    options = {
        "sizes": (900, 900),
        "mode": "cubic",
        "threads": 1,
        "out": np.empty((900, 900), "f4"),
    }
    hp.resize(IMAGE, **options)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(2000):
            if ran.is_set():
                break
            hp.resize(IMAGE, **options)
        ran_meanwhile = ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert ran_meanwhile


def test_many_callers_and_thread_counts_agree():
    def job(index, threads):
        return hp.resize(IMAGE, sizes=(100 + index % 300, 90), mode="linear", threads=threads)

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda index: job(index, 1 + index % 4), range(400)))
    for index, result in enumerate(results):
        np.testing.assert_array_equal(result, job(index, 1))


def test_statistics_belong_to_the_thread():
    # Halfway between two neighbouring float64 values, by weights that no float holds.
    x = np.array([1, 1 + 3 * 2.0**-52, 2.0**-600] * 8)
    hp.resize(x, scales=[1.5], mode="linear")
    assert sum(_native.last_statistics().values()) > 0
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(_native.last_statistics).result() == {"recomputed": 0, "settled": 0}


JOB = """
import hashlib
x = np.random.default_rng(0).integers(0, 256, (700, 900, 3), np.uint8)
def job():
    y = hp.resize(x, sizes=(1001, 333), axes=(0, 1), mode="cubic", antialias=True, threads=3)
    return hashlib.sha256(y).hexdigest()
"""


def test_a_forked_child_can_use_threads(run_python):
    script = """
import multiprocessing
expected = job()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(job).get(200) == expected == job())
"""
    assert run_python(JOB + script) == "True"


def test_exit_while_a_daemon_thread_resizes(run_python):
    script = """
import threading
started = threading.Event()
def loop():
    while True:
        hp.resize(x[:64, :64], scales=(2, 2, 1), mode="linear")
        started.set()
threading.Thread(target=loop, daemon=True).start()
print(started.wait())
"""
    assert run_python(JOB + script) == "True"


def test_each_target_can_be_forced_and_gives_the_same_bits(run_python):
    digests = set()
    for target in _native.available_targets():
        script = JOB + "print(hp._native.active_target(), job())"
        active, digest = run_python(script, HALFPIXEL_TARGET=target).split()
        assert active == target
        digests.add(digest)
    assert len(digests) == 1


@pytest.mark.parametrize("name", ["HALFPIXEL_TARGET", "HALFPIXEL_THREADS", "HALFPIXEL_MAX_BYTES"])
def test_a_bad_variable_is_named(run_python, name):
    script = """
try:
    hp.resize(np.zeros((99, 99)), scales=(9, 9), mode="linear")
except ValueError as error:
    print(error)
"""
    message = run_python(script, **{name: "abacus"})
    assert name in message
    assert "abacus" in message


def test_variables_set_the_defaults(run_python):
    script = "print(hp._native.default_threads(), hp.max_bytes())"
    assert run_python(script, HALFPIXEL_THREADS="5", HALFPIXEL_MAX_BYTES="1234") == "5 1234"


def test_import_is_light_and_the_backend_loads_on_demand(run_python):
    script = """
import sys
print([name for name in ("onnx", "PIL", "typer", "rich", "ml_dtypes") if name in sys.modules])
print(hp.backend.__name__, hasattr(hp, "nothing"))
"""
    assert run_python(script).splitlines() == ["[]", "halfpixel.backend False"]
