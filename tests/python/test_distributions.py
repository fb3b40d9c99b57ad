"""The manual's ways to install, from scratch and outside the checkout. Each takes minutes."""

import shlex
import sys
import tarfile
import zipfile

import pytest

from manual import README_COMMANDS, ROOT, examples, shell, the_example
from manual_files import write_files


@pytest.fixture(autouse=True)
def asked_for(request):
    if not request.config.getoption("--distributions"):
        pytest.skip("it builds from scratch; `make test-dist` runs it")


def use_as_the_readme_does(folder, install):
    """`install` is a script that runs in a new virtual environment."""
    shell(f"{shlex.quote(sys.executable)} -m venv venv", folder)
    (work := folder / "work").mkdir()
    write_files(work)

    def run(script):
        return shell(f". ../venv/bin/activate\n{script}", work, SOURCE=ROOT)

    run(install)
    for page in ("README.md", "onnxruntime.md"):
        (work / "example.py").write_text("".join(each.text for each in examples("python", page)))
        run("python example.py")
    for command in README_COMMANDS:
        # A real runtime has faults, and says so with status 1.
        run(f"{command} || [ $? = 1 ]" if "onnxruntime" in command else command)
    assert (work / "report.html").exists()
    assert str(folder) in run("python -c 'import halfpixel; print(halfpixel.__file__)'")


def test_the_wheel(tmp_path):
    (wheel,) = ROOT.glob("dist/*manylinux*.whl")
    use_as_the_readme_does(tmp_path, shlex.join(["pip", "install", f"{wheel}[onnxruntime]"]))


def test_the_wheel_carries_the_notices():
    (wheel,) = ROOT.glob("dist/*manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        for name in ("LICENSE", "THIRD_PARTY_NOTICES"):
            (path,) = [each for each in archive.namelist() if each.endswith(f"/licenses/{name}")]
            assert archive.read(path) == (ROOT / name).read_bytes()


def test_a_git_url(tmp_path):
    """The README's own line, with the checkout's last commit in place of its folder."""
    line = the_example("sh", "README.md", "pip install").commands[-1]
    assert "'.[onnxruntime]'" in line
    source = '"halfpixel[onnxruntime] @ git+file://localhost$SOURCE"'
    use_as_the_readme_does(tmp_path, line.replace("'.[onnxruntime]'", source))


def test_the_library_from_the_sdist(tmp_path):
    (sdist,) = ROOT.glob("dist/*.tar.gz")
    with tarfile.open(sdist) as archive:
        archive.extractall(tmp_path, filter="data")
    (source,) = tmp_path.iterdir()
    script = "".join(example.text for example in examples("sh", "embedding.md"))
    output = shell(script, source, HOME=tmp_path, CMAKE_PREFIX_PATH=tmp_path / ".local")
    assert output.endswith("the same bits\n")
