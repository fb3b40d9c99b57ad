"""Outputs as simulators and `print` write them."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from halfpixel._files.dumps import Expected, read_dump

SIGNED = np.int8([[-128, -1, 0], [10, 26, 127]])
FLOATS = np.float32([[0.5, -3, np.inf], [np.nan, 1e-20, 0.1]])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, like, name="y.txt", **given):
    if isinstance(content, np.ndarray):
        np.save(name, content)
    else:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dump(Path(name), Expected("output", like.dtype, like.shape, **given))


def check(content, expected, name="y.txt", **given):
    dump = read(content, expected, name, **given)
    assert (dump.array.dtype, dump.array.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(dump.array.astype(float), expected.astype(float))
    return dump


@pytest.mark.parametrize(
    "text",
    [
        "-128 -1 0 10 26 127",
        "-128,-1,0,\r\n10,26,127,\r\n\r\n",
        "-128;-1;0\r10;26;+127",
        '"−128"\t"−1"\t"0"\n10.0\t2.6e1\t127',
        str(SIGNED),
        repr(SIGNED),
        str(SIGNED.tolist()),
        str(list(SIGNED.flat)),
        "tensor([[-128,   -1,    0],\n        [  10,   26,  127]], dtype=torch.int8)",
        "tf.Tensor(\n[[-128   -1    0]\n [  10   26  127]], shape=(2, 3), dtype=int8)",
        "y = [-128, -1, 0, 10, 26, 127]  # from the board",
        "{0x80, 0xFF, 0x00, 0x0A, 0x1A, 0x7F};",
        "const int8_t y[6] = {\n  -128, -1, 0, 10, 26, 127\n};",
        "ffffff80 ffffffff 0 a 1a 7f",
        "// 0x00000000\n80\nff\n00\n0a\n1a\n7f\n",
        "@3 0a 1a 7f /* first\nrow */ @0 80 ff 00",
        "8'h80 8'hff 8'd0 8'b0000_1010 8'h1a 8'h7f",
        "10000000 11111111 00000000 00001010 00011010 01111111",
        "".join(f"y[{index}] = {value}\n" for index, value in enumerate(SIGNED.flat)),
        "# run -all\n# -128 -1 0\n# 10 26 127\n# ** Note: $finish    : tb.v(40)\n",
        "# two\n# comments 1\n[-128,-1,0,10,26,127]",
        "".join(f"{index}: {value}\n" for index, value in enumerate(SIGNED.flat)),
        f"{SIGNED.shape}\n{SIGNED}",
        f"torch.Size([2, 3])\ntensor({SIGNED.tolist()})",
        "Simulation of resize_top\n-128 -1 0\n10 26 127\ntb.v:40: $finish called at 900 (1ns)",
    ],
)
def test_integers_as_text(text):
    check(text, SIGNED)


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -3 inf nan 1e-20 0.1",
        "((0.5, -3, inf), (-nan(ind), 1e-20, 0.1))",
        "[0.5, -3.0, Infinity, NaN, 1E-20, 0.10000000149011612]",
        ".5f, -3.f, +inf, -nan, 1.0e-20f, 0.1f",
        str(FLOATS),
        repr(FLOATS),
        " ".join(float(value).hex() for value in FLOATS.flat),
        "\n".join(f"{bits:08X}" for bits in FLOATS.view(np.uint32).flat),
        ",".join(f"{bits:#x}" for bits in FLOATS.view(np.uint32).flat),
    ],
)
def test_floats_as_text(text):
    check(text, FLOATS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["y.txt", "y.out"])
def test_text_as_windows_saves_it(encoding, name):
    check("-128 -1 0\r\n10 26 127\r\n".encode(encoding), SIGNED, name)


def test_raw():
    check(FLOATS.tobytes(), FLOATS, "y.bin")
    check(FLOATS.tobytes(), FLOATS, "y")
    check(FLOATS.astype(">f4").tobytes(), FLOATS, "y.bin", format="raw-big-endian")
    check(b"12 3", np.uint8([49, 50, 32, 51]), "y.raw")
    narrow = np.array([-8, -1, 7], ml_dtypes.int4)
    for content in (b"\xf8\x07", b"\x08\x0f\x07", b"\xf8\xff\x07"):
        check(content, narrow, "y.bin")


def test_types_that_numpy_lacks():
    check("3f80 c040", np.array([1, -3], ml_dtypes.bfloat16))
    check("448 -0.5", np.array([448, -0.5], ml_dtypes.float8_e4m3fn))
    check("8 f 7", np.array([-8, -1, 7], ml_dtypes.int4))
    check("[ True False]", np.array([True, False]))


def test_an_array_that_was_widened_or_flattened():
    dump = check(SIGNED.astype(float).ravel(), SIGNED, "y.npy")
    assert len(dump.notes) == 2
    check(SIGNED[None], SIGNED, "y.npy")
    assert read(SIGNED.T, SIGNED, "y.npy").array.shape == (3, 2)
    assert read(str(SIGNED.T), SIGNED).array.shape == (3, 2)


def test_digits_that_could_be_hex_or_decimal():
    decimal, hexadecimal = np.uint8([10, 20, 5]), np.uint8([16, 32, 5])
    assert "was read as decimal" in check("10 20 5", decimal).notes[0]
    check("10 20 05", hexadecimal, "y.hex")
    check("// 0x00000000\n10 20 05", hexadecimal)
    check("10 20 05", decimal, "y.hex", format="decimal")
    with pytest.raises(ValueError, match="give --output-format hex or --output-format decimal"):
        read("10 20 05", decimal)


@pytest.mark.parametrize("form", ["%.4f", "%f", "%g", "%.3e"])
def test_lost_digits_are_bounded(form):
    true = np.random.default_rng(7).normal(0, 30, 500).astype(np.float32)
    dump = read(" ".join(form % value for value in true), true)
    lost = dump.uncertainty
    used = abs(dump.array - true) / np.maximum(lost.absolute, lost.relative * abs(dump.array))
    assert 0.25 < used.max() <= 1


@pytest.mark.parametrize("text", ["0.1 0.2 0.3", "1000.25 7.5 0.90625", "0.100000001 3.14159274 1"])
def test_short_exact_and_full_decimals_excuse_nothing(text):
    assert read(text, np.zeros(3, np.float32)).digits is None


@pytest.mark.parametrize(
    ("content", "name", "reason"),
    [
        ("1 2 3 4 5", "y.txt", "holds 5 elements, but the output has 6"),
        ("[1 2 3 4 5 6 7]", "y.txt", "holds 7 elements, but the output has 6"),
        (bytes(4), "y.bin", r"holds 4 int8 elements \(4 bytes\), but the output has 6"),
        (np.zeros(8, np.int8), "y.npy", "holds 8 elements, but the output has 6"),
        (np.full((2, 3), 0.5), "y.npy", "cannot hold its value 0.5"),
        ("", "y.txt", "empty"),
        ("// nothing", "y.txt", "holds 0 elements"),
        ("1 2 3\n4 oops 6\n7 8 9", "y.txt", "line 2 has 'oops', which is not a number"),
        ("01\n02\nxx\n04\n05\n06", "y.txt", "line 3 has 'xx'.* never wrote"),
        ("1 2 3\n4 5 200", "y.txt", "line 2 has '200', but int8 holds -128 to 127"),
        ("1,(2),3,4,5,6", "y.csv", r"'\(2\)', which is not a number"),
        ("1\n2\n1.#INF\n4\n5\n6", "y.txt", "line 3 has '1.#inf'"),
        ("1,2\n#DIV/0!,4\n5,6", "y.csv", "line 2 has '#div/0!'"),
        ("1 2 3 4 5 6.5", "y.txt", "int8 holds whole numbers"),
        ("1,5;2,5;3,5\n4,5;5,5;6,5", "y.csv", "write 1.5 for 1,5"),
        ("0x0102 3 4 5 6 7", "y.hex", "more than the 8 bits"),
        ("@0 1 2 3 @4 4 5 6", "y.mem", "nothing for address @3"),
        ("[1 2 ... 5 6]", "y.txt", "print left elements out"),
    ],
)
def test_bad_files(content, name, reason):
    with pytest.raises(ValueError, match=f"cannot read {name}: .*{reason}"):
        read(content, SIGNED, name)


def test_many_floats_with_two_places_were_rounded_in_printing():
    values = np.linspace(0, 1, 30, dtype=np.float32)
    dump = read(" ".join(f"{value:.2f}" for value in values), values)
    assert dump.uncertainty.absolute == pytest.approx(0.01)
