"""Outputs as simulators and `print` write them."""

import io
from dataclasses import replace
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from onnx import numpy_helper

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


@pytest.mark.parametrize(
    ("text", "dtype", "readings"),
    [
        ("10 10 20 80", np.uint8, {"decimal": [10, 10, 20, 80], "hex": [16, 16, 32, 128]}),
        ("10,20,05", np.uint8, {"decimal": [10, 20, 5], "hex": [16, 32, 5]}),
        ("1000 2000", np.int16, {"decimal": [1000, 2000], "hex": [4096, 8192]}),
        ("0 41200000", np.float32, {"decimal": [0, 41200000], "hex": [0, 10]}),
        ("2 4", ml_dtypes.float4_e2m1fn, {"decimal": [2, 4], "hex": [1, 2]}),
        ("00000010 00000011", np.uint8, {"base2": [2, 3], "hex": [16, 17]}),
    ],
)
def test_digits_with_two_readings_need_the_format(text, dtype, readings):
    options = " or ".join(f"--output-format {form}" for form in readings)
    for form, values in readings.items():
        with pytest.raises(ValueError, match=f"give {options}$"):
            read(text, np.array(values, dtype))
        check(text, np.array(values, dtype), format=form)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        *(("0 1 2 10 255", "y.txt", np.array([0, 1, 2, 10, 255], t)) for t in ("u1", "i4", "f4")),
        ("01 02 09", "y.txt", np.uint8([1, 2, 9])),
        ("10,20,40", "y.txt", np.uint8([10, 20, 40])),
        ("10\n20\n40", "y.csv", np.uint8([10, 20, 40])),
        ("[10 20 40]", "y.txt", np.uint8([10, 20, 40])),
        ("{10, 20}", "y.txt", np.uint8([10, 20])),
        (" ".join(map(str, range(40, 90))), "y.txt", np.arange(40, 90, dtype=np.uint8)),
        ("10 20 05", "y.hex", np.uint8([16, 32, 5])),
        ("// 0x00000000\n10 20 05", "y.txt", np.uint8([16, 32, 5])),
        ("00000000 41200000", "y.txt", np.float32([0, 10])),
        ("00 01 11", "y.txt", np.array([0, 1, 3], ml_dtypes.uint2)),
    ],
)
def test_digits_with_one_reading(text, name, expected):
    assert check(text, expected, name).notes == []


def test_digits_of_several_widths_are_decimal():
    assert "--output-format hex" in check("10 20 5", np.uint8([10, 20, 5])).notes[0]
    check("10 20 05", np.uint8([10, 20, 5]), "y.hex", format="decimal")


@pytest.mark.parametrize(
    ("content", "packed", "unpacked"),
    [(b"\x08\x04", [1, 2], [1, 0.5]), (b"\x08\x04\x01", [1, 2, 2], [1, 0.5, 0.125])],
)
def test_bytes_that_could_be_packed_need_the_format(content, packed, unpacked):
    for form, values in {"raw-packed": packed, "raw-unpacked": unpacked}.items():
        expected = np.array(values, ml_dtypes.float6_e2m3fn)
        with pytest.raises(ValueError, match=f"--output-format {form}"):
            read(content, expected, "y.bin")
        check(content, expected, "y.bin", format=form)


def test_packed_bytes_need_the_whole_shape():
    Path("x.bin").write_bytes(b"\x01\x02")
    expected = Expected("input", np.dtype(ml_dtypes.int4), (-1,))
    with pytest.raises(ValueError, match="give --input-shape, or --input-format raw-unpacked"):
        read_dump(Path("x.bin"), expected)
    assert read_dump(Path("x.bin"), replace(expected, format="raw-unpacked")).array.tolist() == [
        1,
        2,
    ]


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def as_pb(array):
    return numpy_helper.from_array(array).SerializeToString()


@pytest.mark.parametrize("expected", [SIGNED, FLOATS, np.complex64([[1 + 2j], [3 - 4j]])])
def test_a_file_with_no_extension_is_read_by_its_content(expected):
    parts = expected.view(expected.real.dtype)
    text = ", ".join(map(str, parts.flat))
    for content in (as_npy(expected), as_pb(expected), expected.tobytes(), text):
        dump = read(content, expected, "y")
        np.testing.assert_array_equal(dump.array, expected, strict=True)


def test_bytes_that_could_be_text():
    check("5555", np.full(4, ord("5"), np.uint8), "y")
    with pytest.raises(ValueError, match="--output-format decimal or --output-format raw"):
        read("0.5\n1.5\n", np.float32([0.5, 1.5]), "y")
    check("0.5\n1.5\n", np.float32([0.5, 1.5]), "y", format="decimal")
    with pytest.raises(ValueError, match="--output-format decimal or --output-format hex"):
        read("10 20", np.uint8([10, 20]), "y")
    with pytest.raises(ValueError, match=r"holds 2 elements.* give --output-format raw"):
        read("1 2\n", np.zeros(4, np.uint8), "y")


def test_bytes_that_could_be_a_tensor():
    content, like = as_pb(np.zeros(0, np.uint8)), np.zeros((), np.uint8)
    Path("y").write_bytes(content)
    expected = Expected("output", like.dtype, (len(content),))
    with pytest.raises(ValueError, match="--output-format pb or --output-format raw"):
        read_dump(Path("y"), expected)
    assert read_dump(Path("y"), replace(expected, format="pb")).array.size == 0


@pytest.mark.parametrize(
    ("stored", "declared", "encode", "is_converted"),
    [
        (np.uint8, np.int8, as_npy, False),
        (np.float32, np.float16, as_npy, False),
        (np.int32, np.uint8, as_pb, False),
        (np.float32, ml_dtypes.bfloat16, as_pb, False),
        (np.float32, ml_dtypes.bfloat16, as_npy, True),
        (np.int8, ml_dtypes.int4, as_npy, True),
        (np.int64, np.int8, as_pb, True),
        (np.float64, np.float16, as_npy, True),
    ],
)
def test_an_output_keeps_its_type_where_the_file_carries_one(
    stored, declared, encode, is_converted
):
    content = encode(np.array([1, 3], stored))
    for name in ("y", "y.npy" if encode is as_npy else "y.pb"):
        dump = read(content, np.zeros(2, declared), name)
        assert dump.array.dtype == (declared if is_converted else stored)
        as_input = read_dump(Path(name), Expected("input", np.dtype(declared), (2,)))
        assert as_input.array.dtype == declared


TABLE = np.float32([[0.5, -3, 7], [10, 26, 127]])


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2\n0,0.5,-3,7\n1,10,26,127\n",
        ";0;1;2\r\n0;0.5;-3;7\r\n1;10;26;127\r\n",
        "\t0\t1\t2\n0\t0.5\t-3\t7\n1\t10\t26\t127\n",
        "0,1,2\n0.5,-3,7\n10,26,127\n",
        "0,0.5,-3,7\n1,10,26,127\n",
        ",a,b,c\n0,0.5,-3,7\n1,10,26,127\n",
        "sep=;\n;0.0;1.0;2.0\n0;0.5;-3;7\n1;10;26;127\n",
        "row,0,1,2\n0,0.5,-3,7\n1,10,26,127\n",
        '"","V1","V2","V3"\n"1",0.5,-3,7\n"2",10,26,127\n',
        "Output of the board\n\n,0,1,2\n0,0.5,-3,7\n1,10,26,127\n",
    ],
)
def test_a_tables_header_and_index_are_left_out(text):
    assert "labels" in check(text, TABLE, "y.csv").notes[-1]


def test_labels_are_not_guessed():
    check("0,1,2\n1,4,5", np.int8([[0, 1, 2], [1, 4, 5]]), "y.csv")
    check(",0\n0,5\n1,7", np.int8([5, 7]), "y.csv")
    with pytest.raises(ValueError, match="holds 3 elements, but the output has 2"):
        read("0\n5\n7", np.int8([5, 7]), "y.csv")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("0,1,2\n7,8,9", "first row could be labels or elements; give --input-shape"),
        ("1,5;2,5;3,5\n", "write 1.5 for 1,5; if it is right as it is, give --input-shape"),
        ("5,6,\n7,8,\n9,1,\n4,4,4", "in line 1, a cell is empty"),
        ('"1,700.5","2,000.5"\n3,4', "write 1000 for 1,000"),
        ("5,6,7\n8,n/a,9", "line 2 has 'n/a'.* give --input-shape"),
        ("5,,6\n7,,8\n9,,1", "in line 1, a cell is empty"),
    ],
)
def test_an_open_shape_vouches_for_no_count(text, reason):
    Path("x.csv").write_text(text)
    with pytest.raises(ValueError, match=reason):
        read_dump(Path("x.csv"), Expected("input", np.dtype(np.float32), (-1, 3)))


@pytest.mark.parametrize(
    ("text", "digits", "unit"),
    [
        ("0.0001 0.0003 0.0000", 1, 1e-4),
        ("0.0000 -0.0000 0.0000", 1, 1e-4),
        ("1.0000 1.0000 1.0000", 5, 1e-4),
        ("12345.6789 23456.7891 0.0000", 9, 1e-4),
    ],
)
def test_digits_that_hide_small_values(text, digits, unit):
    dump = read(text, np.zeros(3, np.float32))
    assert (dump.digits, dump.uncertainty.absolute) == (digits, pytest.approx(unit))


def test_many_floats_with_an_exponent_were_rounded_in_printing():
    true = np.random.default_rng(7).uniform(10, 900, 50).astype(np.float32)
    dump = read(" ".join(f"{value:.2e}" for value in true), true)
    assert (dump.digits, dump.uncertainty.relative) == (3, pytest.approx(0.01))


@pytest.mark.parametrize("form", ["%.4f", "%f", "%g", "%.3e"])
def test_lost_digits_are_bounded(form):
    true = np.random.default_rng(7).normal(0, 30, 500).astype(np.float32)
    dump = read(" ".join(form % value for value in true), true)
    lost = dump.uncertainty
    used = abs(dump.array - true) / np.maximum(lost.absolute, lost.relative * abs(dump.array))
    assert 0.25 < used.max() <= 1


@pytest.mark.parametrize(
    "text",
    [
        "0.1 0.2 0.3",
        "1000.25 7.5 0.90625",
        "0.100000001 3.14159274 1",
        "0 0 0",
        "0. 0.0 0.000e+00",
        "1.000000 2.500000 0.000000",
    ],
)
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
        ("1,5\n2,5\n3,5\n4,5\n5,5\n6,5", "y.csv", "write 1.5 for 1,5"),
        ("1,2,3,4\n5,6,7,8", "y.csv", "name it with --output-shape$"),
        ("4,,6\n7,8,9", "y.csv", "in line 1, a cell is empty"),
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
