"""like= of a package with its own interface is that package's own call."""

import json

import cv2
import numpy as np
import onnx
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import halfpixel as hp
from networks import parsed

RAMP = np.float32([[0, 1, 2, 3]])
PLANE = {"sizes": [7, 5], "axes": [0, 1]}
TRANSFORMATION = "coordinate_transformation_mode"
FILTERS = {
    None: None,
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
}


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def pillow(x, sizes=(7, 5), mode=None):
    return np.asarray(Image.fromarray(x).resize(sizes[::-1], FILTERS[mode]))


def node(x, sizes, attributes=""):
    lengths = ", ".join(map(str, x.shape))
    return parsed(
        f"""g (uint8[{lengths}] X) => (uint8[{", ".join("?" * x.ndim)}] Y) {{
            Y = Resize{attributes}(X, "", "", S)
        }}""",
        S=np.int64(sizes),
    )


@pytest.mark.parametrize("like", ["pytorch", "opencv"])
@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({}, [0, 2]),
        ({"nearest_mode": "floor"}, [0, 2]),
        ({TRANSFORMATION: "asymmetric"}, [0, 2]),
        ({TRANSFORMATION: "half_pixel"}, [1, 3]),
        ({"nearest_mode": "round_prefer_ceil"}, [1, 3]),
    ],
)
def test_nearest_is_the_plain_one_unless_the_centred_one_is_asked_for(like, stated, expected):
    assert hp.resize(RAMP, sizes=[1, 2], mode="nearest", like=like, **stated).tolist() == [expected]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int32, np.float32])
def test_the_default_call_of_pillow(dtype):
    x = noise(13, 9).astype(dtype)
    assert_array_equal(hp.resize(x, **PLANE, like="pillow"), pillow(x), strict=True)


def test_the_default_call_of_opencv():
    x = noise(13, 9, 3)
    assert_array_equal(hp.resize(x, **PLANE, like="opencv"), cv2.resize(x, (5, 7)))
    plain = cv2.resize(x, (5, 7), interpolation=cv2.INTER_NEAREST)
    assert_array_equal(hp.resize(x, **PLANE, mode="nearest", like="opencv"), plain)


def test_the_default_call_of_pytorch():
    torch = pytest.importorskip("torch")
    x = noise(1, 3, 13, 9).astype(np.float32)
    for ours, theirs in (("sizes", "size"), ("scales", "scale_factor")):
        values = [7, 5] if ours == "sizes" else [0.7, 2.3]
        y = torch.nn.functional.interpolate(torch.from_numpy(x), **{theirs: values})
        assert_array_equal(hp.resize(x, **{ours: values}, axes=[2, 3], like="pytorch"), y)


def test_the_default_call_of_tflite_is_what_tensorflow_converts():
    tf = pytest.importorskip("tensorflow")
    interpreter = pytest.importorskip("ai_edge_litert.interpreter")
    x = noise(1, 13, 9, 3).astype(np.float32)
    resize = tf.function(lambda images: tf.image.resize(images, (7, 5)), autograph=False)
    graph = resize.get_concrete_function(tf.TensorSpec(x.shape))
    model = tf.lite.TFLiteConverter.from_concrete_functions([graph], resize).convert()
    machine = interpreter.Interpreter(model_content=model)
    machine.allocate_tensors()
    machine.set_tensor(machine.get_input_details()[0]["index"], x)
    machine.invoke()
    y = machine.get_tensor(machine.get_output_details()[0]["index"])
    np.testing.assert_allclose(hp.resize(x, sizes=y.shape, like="tflite"), y, atol=1e-4)


@pytest.mark.parametrize(
    ("like", "stated", "message"),
    [
        ("pillow", {"antialias": False}, "the package always antialiases"),
        ("pillow", {"mode": "linear", "antialias": 0}, "the package always antialiases"),
        ("pillow", {"exclude_outside": False}, "antialias without exclude_outside"),
        ("pillow", {"cubic_coeff_a": -0.75}, "cubic_coeff_a of -0.75; here the package has -0.5"),
        ("pillow", {"nearest_mode": "round_prefer_ceil"}, "default mode cubic.*give a mode"),
        ("pytorch", {"antialias": True}, "default mode nearest.*give a mode"),
        ("pytorch", {"mode": "cubic", "antialias": 1, "cubic_coeff_a": -0.75}, "has -0.5"),
        ("pytorch", {"mode": "linear", "antialias": 1, "exclude_outside": 0}, "exclude_outside"),
        ("opencv", {TRANSFORMATION: "asymmetric"}, "must be half_pixel"),
        *(
            (like, {"mode": "nearest", "nearest_mode": "round_prefer_floor"}, "round_prefer_floor")
            for like in ("pytorch", "tflite", "opencv", "pillow")
        ),
    ],
)
def test_what_is_stated_is_never_overridden(like, stated, message):
    x = noise(13, 9)
    hp.resize(x, **PLANE, mode=stated.get("mode"), like=like)  # Its plan must not serve the next.
    for function in (hp.resize, hp.resize_deviation, hp.resize_choices, hp.tap_tables):
        with pytest.raises(ValueError, match=message):
            function(x, **PLANE, **stated, like=like)


def test_a_stated_default_of_onnx_is_honoured():
    x = noise(13, 9)
    assert_array_equal(hp.resize(x, **PLANE, like="pillow"), pillow(x))
    y = hp.resize(x, **PLANE, mode="nearest", antialias=False, like="pillow")
    assert_array_equal(y, pillow(x, mode="nearest"))


@pytest.mark.parametrize("like", ["pytorch", "tflite", "opencv", "pillow"])
def test_an_aspect_ratio_policy_gives_the_package_its_sizes(like):
    x, call = noise(13, 9), {"mode": "linear", "like": like}
    y = hp.resize(x, sizes=[8, 8], keep_aspect_ratio_policy="not_larger", **call)
    assert_array_equal(y, hp.resize(x, sizes=[8, 6], **call))


@pytest.mark.parametrize("like", ["pytorch", "tflite", "opencv", "pillow"])
def test_the_choices_of_a_default_call_give_its_bits(like):
    x = noise(13, 9, 4)
    choices = hp.resize_choices(x, **PLANE, like=like)
    assert_array_equal(hp.resize(x, **PLANE, like=choices), hp.resize(x, **PLANE, like=like))


def test_the_studies_are_of_the_packages_call():
    x = noise(13, 9)
    spelled = {"mode": "cubic", "antialias": True, "exclude_outside": True, "cubic_coeff_a": -0.5}
    for study in (hp.resize_deviation, hp.tap_tables):
        assert study(x, **PLANE, like="pillow") == study(x, **PLANE, **spelled, like="pillow")
    assert hp.resize_deviation(x, **PLANE, like="pillow").worst_error == 1
    assert hp.resize_deviation(RAMP, sizes=[1, 2], like="pytorch").differing == 0


def test_a_chosen_mode_cannot_blend_strings():
    with pytest.raises(TypeError, match="strings, which allow mode 'nearest' only"):
        hp.resize(np.array(["a", "b", "c"]), sizes=[5], like={"mode": "linear"})


def test_a_hidden_colour_does_not_bleed():
    x = np.uint8([[[255, 0, 0, 255], [0, 255, 0, 0]]])
    y = hp.resize(x, sizes=[1, 1, 4], mode="linear", like="pillow")
    assert y.tolist() == [[[255, 0, 0, 128]]]


@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize("channels", [2, 3, 4])
@pytest.mark.parametrize("sizes", [(7, 5), (13, 9), (13, 20), (30, 9)])
def test_alpha_is_as_pillow_has_it(mode, channels, sizes):
    x = noise(13, 9, channels)
    x[:4, :, -1], x[-4:, :, -1] = 0, 255
    y = hp.resize(x, sizes=sizes, axes=[0, 1], mode=mode, like="pillow")
    assert_array_equal(y, pillow(x, sizes, mode))


def test_every_colour_at_every_alpha():
    x = np.indices((256, 256), np.uint8).transpose(1, 2, 0).reshape(-1, 1, 2)
    y = hp.resize(x, sizes=[len(x), 2, 2], like="pillow")
    assert_array_equal(y, pillow(x, (len(x), 2)))


def test_alpha_in_a_batch_and_through_strides():
    x = noise(4, 2, 13, 18).transpose(1, 2, 3, 0)[:, ::-1, ::2]
    before, canvas = x.copy(), np.full((2, 7, 10, 5), 9, np.uint8)
    out = canvas[:, :, ::2, :4]
    hp.resize(x, sizes=[7, 5], axes=[1, 2], like="pillow", out=out)
    assert_array_equal(out, [pillow(each) for each in before])
    assert_array_equal(x, before)
    out[...] = 9
    assert (canvas == 9).all()


def test_channels_that_are_not_alpha():
    x = noise(13, 9, 4)
    inks = np.asarray(Image.frombytes("CMYK", (9, 13), x.tobytes()).resize((5, 7)))
    choices = hp.resize_choices(x, **PLANE, like="pillow") | {"premultiplies_alpha": False}
    assert_array_equal(hp.resize(x, **PLANE, like=choices), inks)
    planes = hp.resize(x.transpose(2, 0, 1), sizes=[7, 5], axes=[1, 2], like="pillow")
    assert_array_equal(planes.transpose(1, 2, 0), inks)
    narrow = noise(3, 13, 4)
    y = hp.resize(narrow, sizes=[7, 4], axes=[1, 2], like="pillow")
    assert_array_equal(y, [pillow(each, (7, 4)) for each in narrow])


@pytest.mark.parametrize("like", ["pytorch", "tflite", "opencv", "pillow"])
def test_a_node_has_the_mode_and_the_transformation_of_onnx(like):
    x = noise(13, 8)
    hp.resize(x, sizes=[7, 4], like=like)  # Its plan must not serve the node.
    (y,) = hp.backend.prepare(node(x, [7, 4]), like=like).run([x])
    assert_array_equal(y, hp.resize(x, sizes=[7, 4], nearest_mode="round_prefer_ceil"))


def test_a_node_takes_the_packages_filter_unless_it_states_another():
    x = noise(13, 9, 4)
    (y,) = hp.backend.prepare(node(x, [7, 5, 4], '<mode = "linear">'), like="pillow").run([x])
    assert_array_equal(y, np.dstack([pillow(x[..., c], mode="linear") for c in range(4)]))
    plain = node(x, [7, 5, 4], '<mode = "linear", antialias = 0>')
    with pytest.raises(ValueError, match="the package always antialiases"):
        hp.backend.prepare(plain, like="pillow").run([x])


def test_explain_finds_a_package_whatever_defaults_are_spelled_out():
    x = noise(40, 30)
    spelled = {"mode": "cubic", "antialias": 0, "exclude_outside": 0, "cubic_coeff_a": -0.75}
    assert "pillow" in hp.explain_resize(x, pillow(x, (17, 13)), **spelled).profiles


def test_the_command_line(cli):
    x = noise(13, 9, 4)
    np.save("x.npy", x)
    Image.fromarray(x).save("x.png")
    cli.succeeds("resize x.npy y.npy --sizes 7 5 4 --like pillow")
    assert_array_equal(np.load("y.npy"), pillow(x))
    cli.succeeds("resize x.png y.png --sizes 7 5 --like pillow --antialias")
    assert_array_equal(Image.open("y.png"), pillow(x))
    cli.succeeds("resize x.png y.png --sizes 7 5 --like pillow --mode nearest")
    assert_array_equal(Image.open("y.png"), pillow(x, mode="nearest"))
    cli.fails("resize x.png y.png --sizes 7 5 --like pillow --no-antialias", "always antialiases")
    cli.fails("taps x.png --sizes 7 5 --like pillow --cubic-coeff-a -0.75", "the package has -0.5")
    report = json.loads(cli.succeeds("deviation --shape 13 9 --sizes 7 5 --like pytorch --json"))
    assert report["differing"] == 0
    onnx.save(node(x, [7, 5, 4]), "model.onnx")
    cli.succeeds("run model.onnx x.npy -o y.npy --like pillow")
    assert_array_equal(np.load("y.npy"), pillow(x, mode="nearest"))


def test_the_command_line_takes_no_ink_for_alpha(cli):
    inks = Image.frombytes("CMYK", (9, 13), noise(13, 9, 4).tobytes())
    inks.save("x.tif")
    cli.succeeds("resize x.tif y.tif --sizes 7 5 --like pillow")
    assert_array_equal(Image.open("y.tif"), inks.resize((5, 7)))
