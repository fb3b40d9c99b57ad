"""The flat formats, as a C compiler and the manual's programs read them."""

import math
import re
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp
from gold_folders import manifest, tensor
from halfpixel._files.dumps import Expected, read_dump
from halfpixel._gold.flat import flatten, type_name
from halfpixel._gold.formats import hex_lines, raw_bytes
from halfpixel._gold.writer import write_folder
from halfpixel._operation import Operation
from halfpixel._suite import OPERATORS, Filters, generate
from layer_models import LAYERS
from manual import examples

READER, LISTER = (example.text for example in examples("c", "gold-format.md"))

# Compares the header with each case's files, and prints what it knows of the settings.
COMPARER = r"""
#include <stdio.h>
#include <string.h>
#include "gold.h"

static int differs(const gold_case *c, const char *name, const gold_tensor *t) {
  static char data[1 << 20], path[256];
  sprintf(path, "%s/%s.bin", c->name, name);
  FILE *file = fopen(path, "rb");
  if (!file) return t->type != NULL;
  size_t bytes = fread(data, 1, sizeof data, file);
  fclose(file);
  return !t->type || bytes != t->bytes || (bytes && memcmp(data, t->data, bytes));
}

int main(void) {
  for (int i = 0; i < GOLD_CASE_COUNT; ++i) {
    const gold_case *c = gold_cases[i];
#define SAME(name) if (differs(c, #name, &c->name)) return 1;
    SAME(x) SAME(y) SAME(y_min) SAME(y_max) SAME(x_scale) SAME(x_zero_point) SAME(y_scale)
    SAME(y_zero_point) SAME(input_low) SAME(input_high) SAME(output_low) SAME(output_high)
    printf("%s %s %s %s %d", c->name, c->op, c->y.type, c->mode ? c->mode : "-", (int)c->levels);
    for (size_t k = 0; k < c->scales.count; ++k) printf(" %.17g", c->scales.values[k]);
    for (size_t k = 0; k < c->y.shape.count; ++k) printf(" %d", (int)c->y.shape.values[k]);
    puts("");
  }
  return gold_cases[GOLD_CASE_COUNT] != 0;
}
"""


def build(source, folder, language="c", standard="c99"):
    program = Path(folder, "program").resolve()
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{folder}"]
    command = ["cc", "-x", language, *flags, "-", "-o", program, "-lm"]
    subprocess.run(command, input=source, text=True, check=True)
    return program


def run(program, folder):
    return subprocess.run([program], cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A small case of each operator with each of its types and attributes."""
    chosen = {}
    for case in generate(Filters(max_elements=200)):
        types = [array.dtype for array in (case.data, *case.expected.values())]
        for trait in (*types, *case.attributes, case.delivery):
            chosen.setdefault((case.operator, trait), case)
    path = tmp_path_factory.mktemp("gold")
    write_folder(path, dict.fromkeys(chosen.values()), {}, ["raw", "hex", "c"])
    return path


def flat_cases(folder):
    return [case for case in manifest(folder)["cases"] if case["inputs"][0]["type"] != "string"]


@pytest.mark.parametrize(
    ("array", "raw", "lines"),
    [
        (np.float32([1, -0.0]), "0000803f00000080", "3f800000 80000000"),
        (np.int16([[1, 2], [3, -2]]).T, "010003000200feff", "0001 0003 0002 fffe"),
        (np.array([-1, 7], ml_dtypes.int4), "ff07", "f 7"),
        (np.array([-2, 1], ml_dtypes.int2), "fe01", "2 1"),
        (np.array([-6], ml_dtypes.float4_e2m1fn), "0f", "f"),
        (np.array([1], ml_dtypes.bfloat16), "803f", "3f80"),
        (np.array([True, False]), "0100", "1 0"),
        (np.array(1 + 2j, np.complex64), "0000803f00000040", "3f800000 40000000"),
        (np.uint64([2**64 - 2]), "feffffffffffffff", "fffffffffffffffe"),
        (np.zeros((2, 0), np.float32), "", ""),
    ],
)
def test_encodings(array, raw, lines):
    assert raw_bytes(array).hex() == raw
    assert hex_lines(array).decode() == "".join(f"{line}\n" for line in lines.split())


def test_explain_reads_each_flat_file_as_the_tensor(folder):
    for case in flat_cases(folder):
        path = folder / case["name"]
        tensors = {"x": case["inputs"][0]["file"], "y": case["outputs"][0]["file"]}
        tensors |= {f"y_{end}": file for end, file in (case["bounds"] or {}).items()}
        for name, file in tensors.items():
            array = tensor(path / file)
            if array.size and array.dtype.kind != "c":
                for suffix in (".bin", ".hex"):
                    dump = read_dump(
                        path / (name + suffix), Expected("input", array.dtype, array.shape)
                    )
                    assert dump.array.tobytes() == array.tobytes(), (path, name)


LISTS = {
    "axes",
    "scales",
    "sizes",
    "roi",
    "strides",
    "dilations",
    "pads",
    "perm",
    "steps",
    "b",
    "output_padding",
}


def run_layer(operator, x, options, parameters):
    """A parameter with no elements is absent."""
    given = {
        key.upper() if re.fullmatch(r"[wb]|x\d", key) else key: value
        for key, value in parameters.items()
        if value.size
    }
    if "y_scale" in given and given["y_zero_point"].dtype.kind == "f":  # It has no quantizer.
        del given["y_scale"], given["y_zero_point"]
    if "B" not in given:
        given = {key: value for key, value in given.items() if not key.startswith("b_")}
    if operator in ("Conv", "ConvTranspose", "MatMul", "Gemm"):
        is_first = operator == "Conv" or options.get("transB")
        options = options | {
            "w_axis": 0 if is_first else 1 if "Conv" in operator else -1,
            "b_axis": -1,
        }
    return Operation(operator, 21, options, {"X": x, **given}).run()[0]


def read_parameters(path):
    def number(word):
        return int(word) if re.fullmatch(r"-?\d+", word) else float(word)

    fields = {}
    for key, first, *rest in map(str.split, path.read_text().splitlines()):
        if rest or key.endswith("_shape") or key in LISTS:
            assert int(first) == len(rest)
            fields[key] = list(map(number, rest))
        else:
            fields[key] = first if re.fullmatch(r"(?!nan|inf)[A-Za-z]\w*", first) else number(first)
    return fields


def dtype_of(name):
    return np.dtype(re.sub(r"(float\d)e", r"\1_e", name))


def test_the_parameter_file_and_the_input_are_enough_to_get_the_output(folder):
    keys = {}
    for case in flat_cases(folder):
        path = folder / case["name"]
        fields = read_parameters(path / "params.txt")
        assert list(fields) == keys.setdefault(fields["operator"], list(fields))
        x = tensor(path / case["inputs"][0]["file"])
        assert list(x.shape) == fields["x_shape"]
        parameters = {
            key: np.array(value)
            .astype(dtype_of(fields[f"{key}_type"]))
            .reshape(fields[f"{key}_shape"])
            for key, value in fields.items()
            if f"{key}_type" in fields
        }
        options = {key: fields[key] for key in case["attributes"]}
        y_type = dtype_of(fields["y_type"])
        if fields["operator"] in LAYERS:
            y = run_layer(fields["operator"], x, options, parameters)
        elif "mode" in fields:
            parameters = {k: v.astype(float) if "scale" in k else v for k, v in parameters.items()}
            if x.dtype.kind not in "iu":
                parameters = {k: v for k, v in parameters.items() if k.startswith("y_")}
            y = hp.resize(x, **options, **parameters, dtype=y_type)
        elif fields["operator"] == "QuantizeLinear":
            precision = dtype_of(options.pop("precision"))
            options["precision"] = None if precision == parameters["y_scale"].dtype else precision
            y = hp.quantize_linear(x, *parameters.values(), **options)
        elif fields["operator"] == "DequantizeLinear":
            y = hp.dequantize_linear(x, *parameters.values(), **options, output_dtype=y_type)
        elif fields["operator"] == "FakeQuantize":
            y = hp.fake_quantize(x, **parameters, **options)
        else:
            y, scale, zero_point = hp.dynamic_quantize_linear(x)
            assert (path / "y_scale.bin").read_bytes() == scale.tobytes()
            assert (path / "y_zero_point.bin").read_bytes() == zero_point.tobytes()
        assert list(y.shape) == fields["y_shape"], path
        assert raw_bytes(y) == (path / "y.bin").read_bytes(), path
    assert set(keys) >= set(OPERATORS) - set(LAYERS) | {
        "Conv",
        "Gemm",
        "QLinearConv",
        "AveragePool",
    }


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++17")])
def test_the_header_holds_what_the_files_do(folder, language, standard):
    result = run(build(COMPARER, folder, language, standard), folder)
    assert result.returncode == 0
    for line, case in zip(result.stdout.splitlines(), flat_cases(folder), strict=True):
        attributes, (output, *_) = case["attributes"], case["outputs"]
        words = [case["name"], case["operator"], output["type"], attributes.get("mode", "-")]
        numbers = [attributes.get("levels", 0), *attributes.get("scales", []), *output["shape"]]
        assert line.split()[:4] == words
        assert list(map(float, line.split()[4:])) == numbers


def test_the_manuals_header_program(folder):
    lines = run(build(LISTER, folder), folder).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == [case["name"] for case in flat_cases(folder)]


def test_the_manuals_scanf_program_passes_and_a_faulty_one_fails(cli):
    cli.succeeds("gold v --shape 9 --sizes 20 --mode linear --type uint8 --format raw")
    cases = [Path("v", name) for name in Path("v/cases.txt").read_text().split()]
    program = build(READER, ".")
    assert {run(program, case).stdout for case in cases} == {"0 of 20 outside the bounds\n"}
    program = build(READER.replace("(j + 0.5) * n / m - 0.5", "1.0 * j * n / m"), ".")
    assert 1 in {run(program, case).returncode for case in cases}


def test_non_finite_settings_reach_every_format(cli):
    cli.succeeds(
        "gold v --shape 4 --sizes 3 --roi -1 2 --extrapolation-value -inf --limit 1 "
        "--coordinate-transformation-mode tf_crop_and_resize --format raw,c"
    )
    (case,) = manifest("v")["cases"]
    assert case["attributes"]["extrapolation_value"] == "-Infinity"
    fields = read_parameters(Path("v", case["name"], "params.txt"))
    assert fields["extrapolation_value"] == -math.inf
    source = f"""#include "gold.h"
        int main(void) {{
          const gold_case *c = &gold_{case["name"]};
          return *(const float *)c->y.data == c->extrapolation_value ? 7 : gold_cases[0] != c;
        }}"""
    assert run(build(source, "v"), "v").returncode == 7


def test_a_precision_is_spelled_as_a_tensors_type_is():
    cases = generate(Filters(operators=("QuantizeLinear",)))
    flats = [flatten(case) for case in cases if "precision" not in case.attributes]
    pairs = {(it.settings["precision"], type_name(it.parameters["y_scale"].dtype)) for it in flats}
    assert ("float8e8m0fnu", "float8e8m0fnu") in pairs
    assert all(first == second for first, second in pairs)
