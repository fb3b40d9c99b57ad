"""The installed C and C++ package, used as the manual says."""

import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import halfpixel as hp
from manual import BUILD, ROOT, examples, shell, the_example

pytestmark = pytest.mark.skipif(
    not (BUILD / "libhalfpixel.so").exists(), reason="it needs `make test`"
)
needs_verilator = pytest.mark.skipif(not shutil.which("verilator"), reason="it needs Verilator")

WIDENED = "0 100 255\n2 125 191\n5 175 64\n7 200 0\nrefused: resize: "


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it is installed."""
    folder = tmp_path_factory.mktemp("installed")
    shell('cmake --install "$BUILD" --component library --prefix first', folder, BUILD=BUILD)
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture
def run(prefix, tmp_path):
    """Runs a script in a folder that has the examples and nothing else of the project's."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (libraries,) = prefix.glob("lib*")
    return lambda script: shell(
        f'PATH="$PYTHON_BIN:$PATH"\n{script}',
        tmp_path,
        PYTHON_BIN=Path(sys.executable).parent,
        CMAKE_PREFIX_PATH=prefix,
        PKG_CONFIG_PATH=libraries / "pkgconfig",
        LD_LIBRARY_PATH=libraries,
        MAKEFLAGS="OPT_FAST=-O0 OPT_GLOBAL=-O0",  # Verilator's, for a quicker build.
    )


def test_the_notices_are_installed(prefix):
    for name in ("LICENSE", "THIRD_PARTY_NOTICES"):
        assert (prefix / "share/doc/halfpixel" / name).read_bytes() == (ROOT / name).read_bytes()


def symbols(library, options):
    lines = shell(f"nm --demangle --defined-only {options} {library.name}", library.parent)
    return {
        re.sub(r"@.*|\[abi:\w+\]", "", name)
        for kind, name in re.findall(r"^\w+ (\w) (.*)$", lines, re.MULTILINE)
        if kind in ("TVWDBRu" if "--dynamic" in options else "T")
    }


def test_the_shared_library_exports_what_the_headers_declare_and_nothing_else(prefix):
    headers = "".join(path.read_text("utf-8") for path in prefix.glob("include/halfpixel/*.h"))
    code = re.sub(r"//.*?$|/\*.*?\*/", "", headers, flags=re.MULTILINE | re.DOTALL)
    functions = set(re.findall(r"^\S.*?(\w+)\(", code, re.MULTILINE))
    methods = set(re.findall(r"(\w+)\(", code))
    types = set(re.findall(r"(?:class|struct) (\w+)[^;{>]*\{", code))

    def is_declared(symbol):
        symbol = symbol.replace("::cuda::", "::")
        if found := re.fullmatch(r"(?:typeinfo|typeinfo name|vtable) for halfpixel::(.*)", symbol):
            return set(found[1].split("::")) <= types
        if not symbol.startswith("halfpixel::"):
            return symbol.startswith("halfpixel_") and symbol in functions
        (*scopes, function), *parameters = (
            name.split("::") for name in re.findall(r"halfpixel::([\w:~]*)", symbol)
        )
        declared = methods if scopes else functions
        return function in declared and set(scopes).union(*parameters) <= types

    exported = symbols(next(prefix.glob("lib*/libhalfpixel.so")), "--dynamic")
    defined = symbols(next(prefix.glob("lib*/libhalfpixel.a")), "--extern-only")
    assert {"halfpixel_resize", "halfpixel::version()", "typeinfo for halfpixel::Error"} < exported
    assert not [symbol for symbol in exported if not is_declared(symbol)]
    assert not [symbol for symbol in defined - exported if is_declared(symbol)]


def test_the_headers_are_standard_and_need_no_others(run):
    flags = "-fsyntax-only -Wall -Wextra -pedantic -Werror $(pkg-config --cflags halfpixel)"
    run(f"cc -std=c99 {flags} -include halfpixel/c_api.h -x c /dev/null")
    every = '$(printf -- "-include %s " "$CMAKE_PREFIX_PATH"/include/halfpixel/*.h)'
    used = run(f"c++ -std=c++20 {flags} {every} -MD -MF - -x c++ /dev/null")
    assert "explain.h" in used
    assert not re.search("/(boost|hwy)/", used)


def test_the_c_example_with_pkg_config(run):
    assert run(the_example("sh", "c.md", "resize.c").text).count(WIDENED) == 2
    assert run("pkg-config --modversion halfpixel").strip() == hp.__version__


def test_a_c_program_that_only_resizes_links_no_conventions_or_diagnosis(run, tmp_path):
    run(cmake_project(tmp_path, "C", "examples/resize.c"))
    names = run("nm --demangle --defined-only build/your_program")
    assert "halfpixel::ResizePlan::run" in names
    assert not re.findall(
        r"^\w+ [Tt] halfpixel::(?:conventions|diagnose|cases|audit)::.*", names, re.M
    )


def test_the_examples_with_cmake(run, tmp_path):
    assert run(the_example("sh", "embedding.md", "-S examples").text).endswith("the same bits\n")
    assert run("build-examples/resize_c").startswith(WIDENED)
    plan = hp.preprocessor({"image_processor_type": "CLIPImageProcessor", "crop_size": 30})
    plan.save(tmp_path / "plan.txt")
    ramp = (np.arange(48 * 64 * 3) % 251).astype(np.uint8).reshape(48, 64, 3)
    printed = np.float32(run("build-examples/preprocess_c plan.txt").split())
    assert printed.tobytes() == plan(ramp).tobytes()


def cmake_project(folder, language, source, library="halfpixel::halfpixel"):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(yours {language})\n"
        f"add_executable(your_program {source})\n"
        + the_example("cmake", "embedding.md").text.replace("halfpixel::halfpixel", library)
    )
    return "cmake -B build >&2 && cmake --build build >&2 && build/your_program"


def test_a_project_with_no_cpp_links_the_static_library(run, tmp_path):
    assert run(cmake_project(tmp_path, "C", "examples/resize.c")).startswith(WIDENED)


def test_cpp_calls_the_shared_library_and_catches_its_errors(run, tmp_path):
    (tmp_path / "main.cc").write_text(f"""
        #include <halfpixel/resize.h>
        #include <cstdio>
        unsigned char pixels[375 * 500 * 3] = {{200}}, output[224 * 224 * 3];
        int main() try {{
          {the_example("cpp", "profiles.md").text}
          std::printf("%d ", output[0] > 0);
          halfpixel::resize(pixels, {{halfpixel::ElementType::boolean, {{9, 9}}}},
                            {{.sizes = {{3, 3}}, .mode = halfpixel::ResizeMode::cubic}}, output);
        }} catch (const halfpixel::TypeError& error) {{
          std::puts(error.what());
        }}""")
    assert run(cmake_project(tmp_path, "CXX", "main.cc", "halfpixel::shared")).startswith(
        "1 resize"
    )


def test_the_library_is_configured_without_python(tmp_path):
    options = "-DCMAKE_DISABLE_FIND_PACKAGE_Python=ON -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"
    shell(f'cmake -S "$SOURCE" -B . {options}', tmp_path, SOURCE=ROOT)
    assert (tmp_path / "halfpixel.pc").exists()


def test_a_host_may_close_the_library_while_its_threads_wait(run, tmp_path):
    (tmp_path / "host.c").write_text("""
        #include <dlfcn.h>
        #include <halfpixel/c_api.h>
        #include <stdio.h>
        float x[1000][1000], y[1500][1500];
        int main(void) {
          const int64_t from[] = {1000, 1000}, to[] = {1500, 1500};
          halfpixel_input input = {x, {HALFPIXEL_FLOAT32, 2, from}};
          halfpixel_output output = {y, {HALFPIXEL_FLOAT32, 2, to}};
          halfpixel_resize_options options = halfpixel_resize_defaults();
          options.sizes = to;
          options.sizes_count = 2;
          void* library = dlopen("libhalfpixel.so.0", RTLD_NOW);
          __typeof__(halfpixel_resize)* resize = dlsym(library, "halfpixel_resize");
          printf("%d", resize(&input, &options, &output, NULL));
          dlclose(library);
          printf(" %d", dlopen("libhalfpixel.so.0", RTLD_NOW | RTLD_NOLOAD) != NULL);
        }""")
    assert run("cc host.c $(pkg-config --cflags halfpixel) && HALFPIXEL_THREADS=4 ./a.out") == "0 1"


def test_the_gold_runner_is_exact_on_what_it_takes(run, tmp_path):
    run(the_example("sh", "c.md", "gold_runner").text.rstrip() + " --report check.json")
    (runtime,) = json.loads((tmp_path / "check.json").read_text())["runtimes"]
    judged = [case for case in runtime["cases"] if case["verdict"] != "unsupported"]
    assert {case["verdict"] for case in judged} == {"exact"}
    assert {"Resize", "QuantizeLinear"} <= {case["operator"] for case in judged}


@needs_verilator
def test_the_verilator_bench_passes_its_design_and_fails_a_faulty_one(run):
    assert "all 327680 outputs are exact" in run(the_example("sh", "c.md", "verilator").text)
    fault = run("! obj_dir/Vbench +ties_up")
    assert re.search(r"/ 2\^1 \+ -103 gives -?\d+, not", fault)


@needs_verilator
def test_verilog_reads_the_hex_files(run, tmp_path):
    (tmp_path / "reader.sv").write_text(
        f"module reader;\n{the_example('verilog', 'gold.md').text}"
        'initial begin #1 $display("%h %h", x[8], most[19]); $finish; end\nendmodule\n'
    )
    run("halfpixel gold vectors --shape 9 --sizes 20 --mode linear --type uint8 --format hex")
    case = min(tmp_path.glob("vectors/test_*"))
    last = [(case / name).read_text().split()[-1] for name in ("x.hex", "y_max.hex")]
    script = f"verilator --binary reader.sv >&2; cd vectors/{case.name}; ../../obj_dir/Vreader"
    assert run(script).split()[:2] == last


def test_each_shell_example_of_those_pages_is_run():
    """Three of c.md and one of embedding.md are above; test_distributions.py has the last."""
    assert (len(examples("sh", "c.md")), len(examples("sh", "embedding.md"))) == (3, 2)
