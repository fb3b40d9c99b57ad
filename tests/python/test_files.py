"""Tensor files, and damaged files of every format."""

import io
import os
import struct
import zlib
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
import tifffile
from onnx import TensorProto, numpy_helper
from PIL import Image

from models import resize_model

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 5, 3), np.uint8)
COPY = "--scales 1 --axes 0"


@pytest.mark.parametrize(
    "x",
    [
        *(
            np.array([[0, 1, 5]]).astype(t)
            for t in ["?", "u1", "i2", "u4", "i8", "f2", "f4", "f8", "c8", "c16", ">f4", ">i2"]
        ),
        np.asfortranarray(PIXELS),
        np.array([["é", "two words"]]),
        np.zeros((0, 3), np.float32),
    ],
    ids=lambda x: f"{x.dtype}{x.shape}",
)
def test_tensors_pass_through_both_formats(cli, x):
    np.save("x.npy", x)
    cli.succeeds("resize x.npy y.pb --scales 2 --axes 1")
    cli.succeeds(f"resize y.pb z.NPY {COPY}")
    expected = x.repeat(2, 1).astype(x.dtype.newbyteorder("="))
    assert numpy_helper.to_array(onnx.load_tensor("y.pb")).tolist() == expected.tolist()
    np.testing.assert_array_equal(np.load("z.NPY"), expected, strict=True)


def test_npy_is_written_in_row_major_order(cli):
    np.save("x.npy", np.asfortranarray(PIXELS))
    cli.succeeds(f"resize x.npy y.npy {COPY}")
    assert Path("y.npy").read_bytes().endswith(PIXELS.tobytes())


def test_a_tensor_with_external_data(cli):
    tensor = numpy_helper.from_array(PIXELS, "x")
    Path("x.bin").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, "x.bin")
    tensor.ClearField("raw_data")
    onnx.save_tensor(tensor, "x.pb")
    cli.succeeds(f"resize x.pb y.npy {COPY}")
    np.testing.assert_array_equal(np.load("y.npy"), PIXELS)


def test_an_archive_gives_its_only_array_or_the_one_with_the_inputs_name(cli):
    np.savez("one.npz", PIXELS)
    cli.succeeds(f"resize one.npz y.npy {COPY}")
    np.testing.assert_array_equal(np.load("y.npy"), PIXELS, strict=True)
    onnx.save(resize_model(scales=[1, 2, 1]), "model.onnx")
    np.savez_compressed("two.npz", W=~PIXELS, X=PIXELS)
    cli.succeeds("run model.onnx two.npz -o y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), PIXELS.repeat(2, 1), strict=True)
    cli.fails(f"resize two.npz y.npy {COPY}", "it holds the arrays W, X; save the one")
    np.savez("others.npz", a=PIXELS, b=PIXELS)
    cli.fails("run model.onnx others.npz -o y.npy", "name one 'X'")
    np.savez("pickle.npz", np.array([{}], object))
    cli.fails(f"resize pickle.npz y.npy {COPY}", "pickled objects")


@pytest.mark.parametrize(
    ("x", "output", "reason"),
    [
        (np.array([{}], object), "y.npy", "pickled objects"),
        (np.zeros(2, ml_dtypes.bfloat16), "y.npy", "that NumPy lacks, use .pb"),
        (np.zeros(2, "datetime64[s]"), "y.npy", "datetime64"),
        (np.float32(1), "y.npy", "scalar"),
        (PIXELS, "y.npy --dtype bfloat16", ".npy cannot name the type bfloat16"),
        (PIXELS, "y.tif --dtype bfloat16", "TIFF cannot hold bfloat16"),
        (PIXELS, "y.jpg --dtype int8", "JPEG cannot hold int8"),
        (PIXELS[None], "y.png", "shape [1, 6, 5, 3] is not a picture's"),
        (np.zeros((1, 70000), np.uint8), "y.jpg", "at most 65500, not 70000"),
        (np.zeros((1, 1000001), np.uint8), "y.png", "at most 1000000, not 1000001"),
        (PIXELS.astype(complex), "y.tif", "TIFF cannot hold complex128"),
    ],
)
def test_arrays_that_a_format_cannot_hold(cli, x, output, reason):
    np.save("x.npy", x)
    cli.fails(f"resize x.npy {output} {COPY}", reason)


def encoded(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


IMAGE = Image.fromarray(PIXELS)
SOUND_FILES = {
    "rgb.png": encoded(lambda file: IMAGE.save(file, "PNG")),
    "palette.png": encoded(lambda file: IMAGE.quantize(4).save(file, "PNG", transparency=0)),
    "baseline.jpg": encoded(lambda file: IMAGE.save(file, "JPEG", optimize=True)),
    "progressive.jpg": encoded(lambda file: IMAGE.save(file, "JPEG", progressive=True)),
    "plain.tif": encoded(lambda file: IMAGE.save(file, "TIFF")),
    "lzw.tif": encoded(lambda file: IMAGE.save(file, "TIFF", compression="tiff_lzw")),
    "strips.tif": encoded(
        lambda file: tifffile.imwrite(file, PIXELS, compression="zlib", rowsperstrip=2)
    ),
    "x.webp": encoded(lambda file: IMAGE.save(file, "WEBP", lossless=True)),
    "x.bmp": encoded(lambda file: IMAGE.save(file, "BMP")),
    "x.gif": encoded(lambda file: IMAGE.save(file, "GIF")),
    "x.ppm": encoded(lambda file: IMAGE.save(file, "PPM")),
    "x.npz": encoded(lambda file: np.savez_compressed(file, PIXELS)),
    "x.npy": encoded(lambda file: np.save(file, PIXELS)),
    "x.pb": numpy_helper.from_array(PIXELS).SerializeToString(),
    "model.onnx": resize_model(scales=[1, 2, 1]).SerializeToString(),
}


def command_that_reads(name):
    if name.endswith(".onnx"):
        np.save("input.npy", PIXELS)
        return f"run {name} input.npy -o y.npy"
    return f"resize {name} y.npy {COPY}"


@pytest.mark.parametrize("name", SOUND_FILES)
def test_a_truncated_file_is_refused_unless_no_sample_is_lost(cli, name):
    data, command = SOUND_FILES[name], command_that_reads(name)
    Path(name).write_bytes(data)
    cli.succeeds(command)
    whole = Path("y.npy").read_bytes()
    for length in {*range(0, len(data), 5), *range(len(data) - 16, len(data))}:
        Path(name).write_bytes(data[:length])
        _, message = cli.attempt(command)
        assert not message or name in message or "no opset" in message, length
        assert Path("y.npy").read_bytes() == whole, length


@pytest.mark.parametrize("name", SOUND_FILES)
def test_a_damaged_file_is_read_or_refused_cleanly(cli, name, set_max_bytes):
    set_max_bytes(2**20)
    random, command, refusals = np.random.default_rng(1), command_that_reads(name), 0
    for _ in range(60):
        data = np.frombuffer(SOUND_FILES[name], np.uint8).copy()
        data[random.integers(0, len(data), 3)] = random.integers(0, 256, 3)
        Path(name).write_bytes(data.tobytes())
        refusals += cli.attempt(command)[1].startswith("error")
    assert refusals


@pytest.mark.parametrize("name", SOUND_FILES)
def test_half_a_file_is_called_truncated(cli, name):
    Path(name).write_bytes(SOUND_FILES[name][: len(SOUND_FILES[name]) // 2])
    cli.fails(command_that_reads(name), "truncated")


def test_a_jpeg_whose_end_is_zeros(cli):
    """An interrupted download leaves this, and the decoder takes the zeros for data."""
    Path("x.jpg").write_bytes(SOUND_FILES["baseline.jpg"][:-20] + bytes(2000))
    cli.fails(f"resize x.jpg y.npy {COPY}", "truncated")


def test_a_tiff_that_has_lost_its_second_page(cli):
    IMAGE.save("x.tif", save_all=True, append_images=[IMAGE])
    os.truncate("x.tif", len(SOUND_FILES["plain.tif"]))
    cli.fails(f"resize x.tif y.npy {COPY}", "its second page is missing")


def claiming_png(side):
    data = bytearray(SOUND_FILES["rgb.png"])
    struct.pack_into(">II", data, 16, side, side)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return data


def claiming_jpeg(side):
    data = bytearray(SOUND_FILES["baseline.jpg"])
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    return data


def claiming_tiff(side, name="plain.tif"):
    file = io.BytesIO(SOUND_FILES[name])
    with tifffile.TiffFile(file) as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages.first.tags[tag].overwrite(side)
    return file.getvalue()


def claiming_npy(side):
    header = {"descr": "|u1", "fortran_order": False, "shape": (side, side, 3)}
    return encoded(lambda file: np.lib.format.write_array_header_1_0(file, header))


def claiming_pb(side):
    tensor = TensorProto(data_type=TensorProto.UINT8, dims=[side, side, 3], raw_data=b"abc")
    return tensor.SerializeToString()


@pytest.mark.parametrize(
    ("name", "claiming", "reason"),
    [
        ("x.png", claiming_png, "truncated"),
        ("x.jpg", claiming_jpeg, "truncated"),
        ("x.tif", claiming_tiff, "truncated"),
        ("x.tif", lambda side: claiming_tiff(side, "lzw.tif"), "corrupted strip"),
        ("x.npy", claiming_npy, "truncated"),
        ("x.pb", claiming_pb, "does not hold"),
    ],
)
def test_a_small_file_that_claims_a_huge_size(cli, set_max_bytes, name, claiming, reason):
    Path(name).write_bytes(claiming(60000))
    set_max_bytes(2**34)
    cli.fails(f"resize {name} y.npy --sizes 2 2 3", reason)
    set_max_bytes(2**30)
    cli.fails(f"resize {name} y.npy --sizes 2 2 3", "10800000000 bytes, above the limit")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ("missing.png y.png", "cannot read missing.png: No such file"),
        ("folder.png y.png", "it is a folder"),
        ("pipe.png y.png", "not a regular file"),
        ("nothing.png y.png", "the file is empty"),
        ("text.png y.png", "not a PNG, JPEG or TIFF"),
        ("text.npy y.png", "not a .npy file"),
        ("text.pb y.png", "not an ONNX tensor"),
        ("text.gif y.png", "nor WebP, BMP, GIF or PPM"),
        ("text.npz y.png", "not a zip file"),
        ("text.svg y.png", "unknown extension '.svg'"),
        ("'two\nlines.png' y.png", "No such file"),
        ("x.png y.webp", "unknown extension '.webp'"),
        ("x.png missing/y.png", "the folder missing does not exist"),
        ("x.png folder.png", "it is a folder"),
        ("x.png pipe.png", "not a regular file"),
        ("x.png loop.png", "cannot write loop.png"),
        ("x.png x.png", "it is also an input"),
        ("x.png link.png", "it is also an input"),
        (f"x.png {'y' * 300}.png", "too long"),
    ],
)
def test_bad_paths(cli, files, reason):
    IMAGE.save("x.png")
    Path("folder.png").mkdir()
    os.mkfifo("pipe.png")
    Path("nothing.png").touch()
    Path("link.png").symlink_to("x.png")
    Path("loop.png").symlink_to("loop.png")
    for suffix in ("png", "npy", "pb", "gif", "npz", "svg"):
        Path(f"text.{suffix}").write_text("Not found")
    cli.fails(f"resize {files} --sizes 2 2", reason)
