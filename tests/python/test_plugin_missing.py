"""What a user is told who lacks the ONNX Runtime plugin, or its host."""

import json
import sys

import onnxruntime
import pytest

import halfpixel as hp
from halfpixel import _plugin
from halfpixel.runtimes._registry import find


@pytest.fixture
def library(tmp_path, monkeypatch):
    """The plugin's path, at which there is no file yet."""
    monkeypatch.setattr(_plugin, "_LIBRARY", tmp_path / "plugin.so")
    return _plugin._LIBRARY


def test_each_way_in_says_how_to_build_it(library, cli):
    with pytest.raises(ImportError, match="run `make plugin`"):
        hp.ort.session("model.onnx")
    with pytest.raises(ValueError, match="run `make plugin`"):
        find("onnxruntime:provider=halfpixel").start()
    assert "not built; run `make plugin`" in cli.succeeds("info")
    assert json.loads(cli.succeeds("info --json"))["onnxruntime_plugin"] is None


def test_a_missing_host_gets_the_command_that_installs_it(library, monkeypatch):
    library.touch()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match="pip install onnxruntime"):
        hp.ort.session("model.onnx")


def test_an_old_host_is_refused(library, monkeypatch):
    library.touch()
    monkeypatch.setattr(onnxruntime, "__version__", "1.24.4")
    with pytest.raises(ImportError, match=r"1\.25 or later, not 1\.24\.4"):
        hp.ort.session("model.onnx")


def test_an_unknown_claim_is_refused():
    with pytest.raises(ValueError, match="claim is 'most'; choose from unfused, resize, all"):
        hp.ort.session("model.onnx", claim="most")
