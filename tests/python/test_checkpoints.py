"""Other people's models in ac-project and ac-inspect: layouts, shards and folders."""

import json
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

TAU = 0.45


def weights(**shapes):
    """Crowded along every axis, so that capping one leaves the others above tau."""
    random = np.random.default_rng(0)
    return {
        name.replace("__", "."): (random.normal(size=shape) + 1.5).astype(np.float32)
        for name, shape in shapes.items()
    }


def rows(tensor, count=1):
    return np.split(tensor.reshape(len(tensor), -1), count)


def stacked_rows(tensor, count):
    return list(tensor)


def stacked_columns(tensor, count):
    return [matrix.T for matrix in tensor]


def columns(tensor, count=1):
    return np.split(tensor.T, count)


def filters(tensor, count=1):
    return [group.swapaxes(0, 1).reshape(tensor.shape[1], -1) for group in np.split(tensor, count)]


UNITS = {"rows": rows, "columns": columns, "transposed_conv": filters}
UNITS |= {"stacked_rows": stacked_rows, "stacked_columns": stacked_columns}
GPT2 = {"h__attn__c_attn__weight": (12, 36), "h__attn__c_proj__weight": (12, 12)}


def layer(shape, units):
    return {"a__weight": shape, "a__bias": (units,)}


# The tensors, project.layout, and the first tensor's layout and names of blocks.
CASES = {
    "lstm": ({"weight_ih_l0": (32, 9), "weight_hh_l0": (32, 8)}, {}, "rows/4", "ifgo"),
    "projected lstm": (
        {"r__weight_hh_l1_reverse": (36, 12), "r__weight_hr_l1_reverse": (12, 9)},
        {},
        "rows/4",
        "ifgo",
    ),
    "gru cell": ({"c__weight_ih": (24, 6), "c__weight_hh": (24, 8)}, {}, "rows/3", "rzn"),
    "plain rnn": ({"weight_hh_l0": (12, 12)}, {}, "rows", ""),
    "attention": ({"a__in_proj_weight": (36, 12)}, {}, "rows/3", "qkv"),
    "vision transformer": ({"attn__qkv__weight": (36, 12)}, {}, "rows/3", "qkv"),
    "gpt-2 attention": (GPT2, {}, "columns/3", "qkv"),
    "gpt-2 square": (dict(reversed(GPT2.items())), {}, "columns", ""),
    "gpt-2 mlp": ({"h__mlp__c_fc__weight": (12, 20), **GPT2}, {}, "columns", ""),
    "gpt-2 cross": ({"crossattention__c_attn__weight": (12, 24), **GPT2}, {}, "columns/2", "kv"),
    "its names on linear layers": (
        {"h__attn__c_proj__weight": (12, 12), "h__attn__c_attn__weight": (36, 12)},
        {},
        "rows",
        "",
    ),
    "bias shows columns": (layer((10, 14), 14), {}, "columns", ""),
    "bias shows a convolution": (layer((16, 8, 3), 16), {}, "rows", ""),
    "bias shows a transposed one": (layer((16, 8, 3, 3), 8), {}, "transposed_conv", ""),
    "bias shows its groups": (layer((8, 6, 5), 12), {}, "transposed_conv/2", "01"),
    "modernbert": ({"attn__Wqkv__weight": (36, 12)}, {}, "rows/3", "qkv"),
    "phi-3": (
        {"a__qkv_proj__weight": (32, 12), "a__o_proj__weight": (12, 16)},
        {},
        "rows/16+8+8",
        "qkv",
    ),
    "gptbigcode": ({"attn__c_attn__weight": (28, 16)}, {}, "rows/16+6+6", "qkv"),
    "mixtral": (
        {"experts__gate_up_proj": (3, 16, 10), "experts__down_proj": (3, 10, 8)},
        {},
        "stacked_rows",
        "012",
    ),
    "llama 4": (
        {"experts__down_proj": (3, 8, 10), "experts__gate_up_proj": (3, 10, 16)},
        {},
        "stacked_columns",
        "012",
    ),
    "one expert's convolution": ({"experts__0__weight": (12, 4, 3)}, {}, "rows", ""),
    "given stack": ({"w": (2, 9, 12)}, {"w": "stacked_columns"}, "stacked_columns", "01"),
    "given sizes": ({"w": (10, 20)}, {"w": "columns/12+8"}, "columns/12+8", "01"),
    "given filters": ({"w": (8, 8, 2, 2)}, {"w": "transposed_conv"}, "transposed_conv", ""),
    "given number": ({"w": (20, 10)}, {"*": 2}, "rows/2", "01"),
    "given columns": ({"w": (10, 20)}, {"*": "rows", "w": "columns/2"}, "columns/2", "01"),
    "given over recognized": (GPT2, {"*": "rows"}, "rows", ""),
}


@pytest.mark.parametrize("shapes, given, layout, blocks", CASES.values(), ids=CASES)
def test_the_units_of_each_layout_obey_tau(tool, coherence, shapes, given, layout, blocks):
    tensors = weights(**shapes)
    name = next(iter(tensors))
    save_file(tensors, "in")
    choice = ["--tau", TAU, "--tensor", name]
    projected = tool("ac-project", *choice, "in", "-o", "out", project__layout=given)["matrices"]
    inspected = tool("ac-inspect", *choice, "out", project__layout=given)["matrices"]

    form, _, sizes = layout.partition("/")
    cuts = np.cumsum(list(map(int, sizes.split("+"))))[:-1] if "+" in sizes else len(blocks) or 1
    old, new = (UNITS[form](load_file(path)[name], cuts) for path in ("in", "out"))
    names = [f"{name}:{block}" for block in blocks] or [name]
    for report in projected, inspected:
        assert [(entry["name"], entry["layout"]) for entry in report] == [
            (n, layout) for n in names
        ]
        for entry, units in zip(report, new, strict=True):
            assert (entry["rows"], entry["cols"]) == units.shape
            assert entry["coherence"] == pytest.approx(coherence(units), abs=1e-9)
    for before, after in zip(old, new, strict=True):
        assert coherence(after) <= TAU + 1e-6 < coherence(before)
        np.testing.assert_allclose(*np.linalg.norm([after, before], axis=2), rtol=1e-5)


def project_with_messages(tensors, *options):
    save_file(tensors, "in")
    command = ["ac-project", "--tau", str(TAU), "in", "-o", "out", *options]
    return subprocess.run(command, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize(
    "name, shape, layout, words",
    [
        ("a.query_key_value.weight", (36, 12), "rows", "fuse Q, K and V"),
        ("a.qkv_proj.weight", (36, 12), "rows", "fuse Q, K and V"),
        ("a.c_attn.weight", (36, 12), "rows/3", "GPTBigCode"),
        ("moe.input_linear.weight", (2, 12, 10), "stacked_rows", "experts x units x inputs"),
    ],
)
def test_a_guessed_layout_is_named_until_one_is_given(tool, name, shape, layout, words):
    tensors = weights(**{name: shape})
    message = project_with_messages(tensors)
    assert f"warning: {name}: " in message and words in message
    assert "warning" not in project_with_messages(
        tensors, "-s", f"project.layout={{'*': {layout}}}"
    )


@pytest.mark.parametrize(
    "others, is_depthwise",
    [
        ({"stem": (12, 3, 3, 3), "next": (16, 12, 3, 3)}, True),
        ({"pointwise": (16, 12, 1, 1)}, True),
        ({"linear": (16, 12)}, True),
        ({"second": (16, 12, 3, 3), "shortcut": (16, 12, 1, 1)}, False),
        ({"flattened": (10, 48)}, False),
        ({}, False),
    ],
)
def test_depthwise_filters_stay_and_a_grey_first_layer_moves(tool, coherence, others, is_depthwise):
    tensors = weights(filters=(12, 1, 3, 3), **others)
    message = project_with_messages(tensors)
    assert ("depthwise filters, which --tensor can name: filters" in message) == is_depthwise
    assert np.array_equal(load_file("out")["filters"], tensors["filters"]) == is_depthwise
    project_with_messages(tensors, "--tensor", "*")
    assert coherence(load_file("out")["filters"]) <= TAU + 1e-6


def test_blocks_and_their_tensor_can_both_be_named(tool, coherence):
    tensors = weights(**GPT2)
    save_file({name: value.astype(ml_dtypes.bfloat16) for name, value in tensors.items()}, "in")
    taus = {"*.c_attn.weight": 0.5, "h.attn.c_attn.weight:k": 0.3}
    tool("ac-project", "in", "--exclude", "*:v", "-o", "out", diversity__layer_tau=taus)
    old, new = (columns(load_file(path)["h.attn.c_attn.weight"], 3) for path in ("in", "out"))
    assert 0.49 < coherence(new[0]) <= 0.5 + 1e-6 and 0.29 < coherence(new[1]) <= 0.3 + 1e-6
    assert np.array_equal(old[2], new[2])
    inspected = tool("ac-inspect", "out", "--tensor", "*c_attn*", diversity__layer_tau=taus)
    assert [entry["tau"] for entry in inspected["matrices"]] == [0.5, 0.3, 0.5]


def test_an_array_takes_a_layout_and_a_tensor_is_exported_whole(tool):
    tensors = weights(w=(8, 6, 5))
    save_file(tensors, "in")
    np.save("in.npy", tensors["w"])
    for source, output in ("in", "a.safetensors"), ("in", "b.npy"), ("in.npy", "c.npy"):
        layout = {"*": "transposed_conv/2"}
        tool("ac-project", "--tau", TAU, source, "-o", output, project__layout=layout)
    for name in "b.npy", "c.npy":
        assert np.array_equal(np.load(name), load_file("a.safetensors")["w"])


def test_bad_layouts_and_values_are_named(tool):
    tensors = weights(**GPT2)
    tensors["h.attn.c_attn.weight"][4, 30] = np.inf
    save_file(tensors, "in")
    command = "ac-project", "--tau", TAU, "in", "-o", "out"
    assert "row 5, column 31" in tool(*command, status=1)
    for layout, words in [
        ({"*": "colums"}, "not 'colums'"),
        ({"*": "rows/0"}, "not 'rows/0'"),
        ({"*": 5}, "do not make 5 equal blocks"),
        ({"*": "rows/6+5"}, "do not make 2 blocks of those sizes"),
        ({"*": "rows/6+"}, "not 'rows/6+'"),
        ({"*": "stacked_rows/2"}, "not 'stacked_rows/2'"),
        ({"*": "stacked_rows"}, "needs three axes"),
        ({"nothing": "rows"}, "'nothing' matches none"),
    ]:
        assert words in tool(*command, status=2, project__layout=layout)


@pytest.mark.parametrize("kind, name", [(ml_dtypes.float8_e4m3fn, "F8_E4M3"), (np.int8, "I8")])
def test_quantized_weights_are_refused_by_name_or_left_on_request(tool, kind, name):
    tensors = weights(head__weight=(8, 8), small__weight=(8, 8))
    tensors["small.weight"] = tensors["small.weight"].astype(kind)
    save_file({**tensors, "position_ids": np.arange(6).reshape(2, 3)}, "in")
    command = "ac-project", "--tau", TAU, "in", "-o", "out"
    assert f"'small.weight' is stored as {name}" in tool(*command, status=1)
    assert not Path("out").exists()
    assert len(tool(*command, "--exclude", "small.*")["matrices"]) == 1
    assert tensors["small.weight"].tobytes() in Path("out").read_bytes()


INDEX = "model.safetensors.index.json"


@pytest.fixture
def tensors(tool):
    """Also saves them in model/, as Hugging Face's cache does: a shard for each, behind links."""
    tensors = weights(wte__weight=(30, 12), **GPT2, h__attn__mask=(4, 4))
    shard_of = {name: f"part-{number}.safetensors" for number, name in enumerate(tensors)}
    for folder in "blobs", "model/1_Pooling", "model/.git":
        Path(folder).mkdir(parents=True)
    for name, shard in shard_of.items():
        save_file({name: tensors[name]}, f"blobs/{shard}", {"format": "pt"})
        Path("model", shard).symlink_to(f"../blobs/{shard}")
    Path("model", INDEX).write_text(json.dumps({"metadata": {}, "weight_map": shard_of}))
    for name in "config.json", "1_Pooling/config.json", "pytorch_model.bin", ".git/HEAD":
        Path("model", name).write_text(name)
    Path("model/vocabulary.gz").write_bytes(b"\x1f\x8b and so on")
    return tensors


def files_in(folder):
    paths = Path(folder).rglob("*")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def test_a_folder_gives_what_one_file_does_and_keeps_what_loading_needs(tool, tensors):
    before = files_in("model")
    save_file(tensors, "whole")
    tool("ac-project", "--tau", TAU, "whole", "--tensor", "*.c_*", "-o", "expected")
    for _ in range(2):
        report = tool("ac-project", "--tau", TAU, "model/", "-o", "model/capped")
    after = files_in("model/capped")
    assert after.keys() == before.keys() - {"pytorch_model.bin", ".git/HEAD"}
    assert all(after[name] == before[name] for name in after if not name.endswith(".safetensors"))
    assert [entry["file"] for entry in report["matrices"]] == [
        f"part-{number}.safetensors" for number in (1, 1, 1, 2)
    ]
    assert before.items() <= files_in("model").items()
    for number, name in enumerate(tensors):
        shard = load_file(f"model/capped/part-{number}.safetensors")
        assert np.array_equal(shard[name], load_file("expected")[name])

    inspected = tool("ac-inspect", "model/capped")
    assert inspected["tensors"] == {name: list(value.shape) for name, value in tensors.items()}
    for entry, projected in zip(inspected["matrices"], report["matrices"], strict=True):
        assert (entry["name"], entry["coherence"]) == (projected["name"], projected["coherence"])


def test_an_index_stands_for_its_shards_alone(tool, coherence, tensors):
    tool("ac-project", "--tau", 0.6, f"model/{INDEX}", "--tensor", "wte.*", "-o", "out")
    assert files_in("out").keys() == {INDEX, *(f"part-{n}.safetensors" for n in range(4))}
    assert coherence(load_file("out/part-0.safetensors")["wte.weight"]) <= 0.6 + 1e-6


def test_a_failed_folder_leaves_nothing_and_loses_nothing(tool, tensors):
    def refusal(status, *arguments):
        return tool("ac-project", "--tau", TAU, "model", *arguments, status=status)

    before = files_in("model")
    assert "input's own file" in refusal(2, "-o", "./model/")
    assert "give -o FOLDER" in refusal(2, "-o", "out.safetensors")
    refusal(2, "-o", "out", "--report", "model/config.json")
    assert "Welch bound" in refusal(3, "-o", "out", "--tensor", "wte.*", "--tau", 0.1)
    assert files_in("model") == before and not Path("out").exists()

    Path("out").mkdir()
    Path("out/model.safetensors").touch()
    assert "could be loaded in place of" in refusal(2, "-o", "out")
    shard = Path("blobs/part-3.safetensors")
    for contents, words in [
        (shard.read_bytes()[:-1], "part-3.safetensors: the file is cut short"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ]:
        shard.write_bytes(contents)
        assert words in refusal(1, "-o", "new")
    Path("model/part-3.safetensors").unlink()
    assert "part-3.safetensors: cannot open" in refusal(1, "-o", "new")
    for path in Path("model").glob("*.safetensors*"):
        path.unlink()
    assert "pytorch_model.bin but no safetensors" in tool("ac-inspect", "model", status=1)
