"""The README's round trip of a layer through ac-project."""

import re
from pathlib import Path


def test_the_layer_comes_back_under_tau(tool, coherence):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.S)[1], names)
    before = names["load_file"]("layer.safetensors")
    assert coherence(before["weight"].numpy()) > 0.3
    assert coherence(names["layer"].weight.detach().numpy()) <= 0.25 + 1e-6
    assert names["layer"].bias.equal(before["bias"])
