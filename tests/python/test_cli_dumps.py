"""`explain` reads an output in the same way whatever the answer is."""

from pathlib import Path

import numpy as np
import onnx
import pytest

from models import resize_model

COMMAND = "explain m.onnx -i x.npy -o y.txt"


@pytest.mark.parametrize(
    ("x", "right", "wrong"),
    [([16, 32, 64, 128], "hex", "decimal"), ([10, 20, 40, 80], "decimal", "hex")],
)
def test_the_answer_does_not_choose_the_base(cli, x, right, wrong):
    onnx.save(resize_model(scales=[2]), "m.onnx")
    np.save("x.npy", np.uint8(x))
    Path("y.txt").write_text("10 10 20 20 40 40 80 80")
    cli.fails(COMMAND, "give --output-format decimal or --output-format hex")
    assert cli.judges(f"{COMMAND} --output-format {right}", 0).startswith("exact")
    assert cli.judges(f"{COMMAND} --output-format {wrong}", 1).startswith("wrong")
