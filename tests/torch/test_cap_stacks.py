"""The cap inside the libraries that people train with, and on their models."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers
from accelerate import Accelerator
from lightning_fabric import Fabric
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file
from test_cap_truth import TAU, adam, network
from torch import nn
from transformers import AutoConfig, AutoModel, Trainer, TrainerCallback, TrainingArguments

from aclsm import AclsmWarning, TauError
from aclsm.torch import AngularConstraint
from aclsm.torch.trainer import AngularConstraintCallback

pytestmark = pytest.mark.filterwarnings("error::aclsm.AclsmWarning")


def by_accelerate(model, optimizer):
    return Accelerator(cpu=True).prepare(model, optimizer)


def by_fabric(model, optimizer):
    return Fabric(accelerator="cpu", devices=1).setup(model, optimizer)


@pytest.mark.parametrize("wrap", [by_accelerate, by_fabric])
def test_wrapped_models_and_optimizers(wrap, coherence):
    plain = network()
    model, optimizer = wrap(plain, adam(plain))
    cap = AngularConstraint(model, TAU)
    cap.attach(optimizer)
    for x in torch.randn(40, 16, 16):
        optimizer.zero_grad()
        nn.functional.mse_loss(model(x), x[:, :1]).backward()
        optimizer.step()
    assert TAU - 0.01 < coherence(plain[0].weight.detach().numpy()) < TAU + 0.00101
    assert [matrix["rows"] for matrix in cap.report()] == [24]
    assert cap.state_dict()["steps"] == 40
    AngularConstraint(plain, TAU).load_state_dict(cap.state_dict())


def test_distributed_training(tmp_path):
    script = Path(__file__).with_name("two_processes.py")
    subprocess.run([sys.executable, script, tmp_path / "store"], check=True, timeout=300)


def tiny_gpt2():
    torch.manual_seed(0)
    sizes = {"vocab_size": 7, "n_embd": 40, "n_layer": 1, "n_head": 2, "n_positions": 16}
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)
    return transformers.GPT2LMHeadModel(config)


def trainer_for(model, folder, *callbacks, **settings):
    windows = [(torch.arange(16) + start) % 7 for start in range(24)]
    data = [{"input_ids": window, "labels": window} for window in windows]
    settings |= {"use_cpu": True, "disable_tqdm": True, "report_to": [], "learning_rate": 0.01}
    settings |= {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 2}
    arguments = TrainingArguments(str(folder), num_train_epochs=2, **settings)
    return Trainer(model, arguments, train_dataset=data, eval_dataset=data, callbacks=[*callbacks])


@pytest.mark.parametrize("strategy, every", [("steps", None), ("epoch", 4)])
def test_the_trainer_evaluates_and_saves_weights_under_tau(tmp_path, coherence, strategy, every):
    name = "transformer.h.0.mlp.c_fc.weight"
    evaluated = []

    class Watcher(TrainerCallback):
        def on_evaluate(self, args, state, control, model, **_):
            evaluated.append(coherence(model.state_dict()[name].T.numpy()))

    def train(folder, checkpoint=None):
        model, callback = tiny_gpt2(), AngularConstraintCallback(0.4, every=every)
        settings = {"save_strategy": strategy, "eval_strategy": strategy}
        settings |= {"save_steps": 5, "eval_steps": 5}
        trainer_for(model, tmp_path / folder, callback, Watcher(), **settings).train(checkpoint)
        assert callback.cap.state_dict()["steps"] == 12
        return model.state_dict()[name]

    whole = train("whole")
    checkpoints = sorted((tmp_path / "whole").glob("checkpoint-*"))
    saved = [coherence(load_file(c / "model.safetensors")[name].T.numpy()) for c in checkpoints]
    assert len(saved) >= 2 and len(evaluated) >= 2
    assert all(0.399 < value <= 0.4 + 1e-6 for value in saved + evaluated)
    assert train("resumed", str(checkpoints[-1])).equal(whole)  # from step 5 or 6


def test_lora(coherence):
    adapters = LoraConfig(r=4, target_modules=["c_fc"], fan_in_fan_out=True)
    model = get_peft_model(tiny_gpt2(), adapters)
    with pytest.raises(TauError, match=r"lora_B.*once its zero units train.*'\*lora_A\*'"):
        AngularConstraint(model, TAU)
    with pytest.warns(AclsmWarning, match="lora_A.* does not make the adapted layer obey tau"):
        AngularConstraint(model, TAU, exclude="*lora_B*")
    cap = AngularConstraint(model, 0.05, include="*lora_A*")
    optimizer = adam(model)
    cap.attach(optimizer)
    for window in torch.randint(7, (5, 1, 16)):
        model(window, labels=window).loss.backward()
        optimizer.step()
    cap.finish()
    layer = model.base_model.model.transformer.h[0].mlp.c_fc
    assert 0.049 < coherence(layer.lora_A["default"].weight.detach().numpy()) <= 0.05 + 1e-6


def tiny(kind, **settings):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "num_hidden_layers": 1, "vocab_size": 8}
    tokens = {f"{token}_token_id": 0 for token in ("pad", "bos", "eos")}
    return AutoModel.from_config(AutoConfig.for_model(kind, **sizes | tokens | settings))


@pytest.mark.parametrize(
    "kind, settings, layer, sizes",
    [
        ("phi3", {"num_key_value_heads": 2, "intermediate_size": 8}, "qkv_proj", [32, 16, 16]),
        ("modernbert", {"intermediate_size": 8}, "Wqkv", [32, 32, 32]),
        ("gpt_bigcode", {}, "c_attn", [32, 8, 8]),
        ("falcon", {}, "query_key_value", [32, 8, 8]),
    ],
)
def test_fused_attention_is_split(kind, settings, layer, sizes, coherence):
    model = tiny(kind, **settings)
    report = AngularConstraint(model, 0.2, include=f"*.{layer}.weight").report()
    assert [(m["name"][-1], m["rows"]) for m in report] == list(zip("qkv", sizes, strict=True))
    weight = model.state_dict()[report[0]["name"][:-2]]
    assert all(0.199 < coherence(part.numpy()) <= 0.2 + 1e-6 for part in weight.split(sizes))
    assert coherence(weight.numpy()) > 0.3


@pytest.mark.parametrize(
    "kind, settings, layer",
    [
        ("gpt_neox", {"intermediate_size": 8}, "query_key_value"),
        ("gpt_bigcode", {"multi_query": False}, "c_attn"),
        ("falcon", {"multi_query": False}, "query_key_value"),
        ("falcon", {"new_decoder_architecture": True, "num_kv_heads": 2}, "query_key_value"),
    ],
)
def test_attention_that_is_fused_head_by_head_is_capped_whole(kind, settings, layer, coherence):
    model = tiny(kind, **settings)
    with pytest.warns(AclsmWarning, match=f"{layer}.weight: these weights fuse Q, K and V"):
        (entry,) = AngularConstraint(model, 0.4, include=f"*.{layer}.weight").report()
    assert coherence(model.state_dict()[entry["name"]].numpy()) <= 0.4 + 1e-6
    AngularConstraint(model, 0.4, include=entry["name"], layout={"*": "rows"})


@pytest.mark.parametrize("kind, units_are_columns", [("mixtral", False), ("gpt_oss", True)])
def test_stacked_experts_are_capped_one_by_one(kind, units_are_columns, coherence):
    sizes = {"num_local_experts": 3, "num_experts_per_tok": 2, "intermediate_size": 24}
    model = tiny(kind, **sizes, num_key_value_heads=2, head_dim=8)
    report = AngularConstraint(model, TAU).report()
    for name, units in ("gate_up_proj", 48), ("down_proj", 32):
        name = f"layers.0.mlp.experts.{name}"
        found = [(m["name"], m["rows"]) for m in report if m["name"].startswith(name)]
        assert found == [(f"{name}:{expert}", units) for expert in range(3)]
        for matrix in model.state_dict()[name].numpy():
            assert TAU - 0.001 < coherence(matrix.T if units_are_columns else matrix) <= TAU + 1e-6


def test_a_stack_of_unknown_orientation_gets_a_warning():
    model = nn.ModuleDict({"experts": nn.ParameterDict({"w": torch.randn(2, 8, 20)})})
    with pytest.warns(AclsmWarning, match="experts.w: .* experts x units x inputs"):
        assert [m["rows"] for m in AngularConstraint(model, 0.5).report()] == [8, 8]
    report = AngularConstraint(model, 0.6, layout={"*": "stacked_columns"}).report()
    assert [m["rows"] for m in report] == [20, 20]
