"""A published language model trains under the cap in Hugging Face's Trainer.

It needs transformers and accelerate, and downloads the model from Hugging Face.
"""

import os
from pathlib import Path

import pytest

TAU = 0.5
MODEL = "distilbert/distilgpt2"


def test_the_saved_model_meets_tau_and_has_learned(tmp_path, coherence):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("accelerate")
    from aclsm.torch.trainer import AngularConstraintCallback

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)

    def windows(part, count):
        text = Path(os.environ["DATA"], f"text/wikitext-2-{part}.txt").read_text()[:20_000]
        tokens = tokenizer(text, return_tensors="pt").input_ids[0].split(64)[:count]
        return [{"input_ids": window, "labels": window} for window in tokens]

    def trainer(model, *callbacks):
        settings = {"per_device_train_batch_size": 2, "num_train_epochs": 1, "learning_rate": 1e-4}
        settings |= {"use_cpu": True, "disable_tqdm": True, "report_to": [], "save_strategy": "no"}
        data = {"train_dataset": windows("valid", 24), "eval_dataset": windows("test", 8)}
        arguments = transformers.TrainingArguments(str(tmp_path), **settings)
        return transformers.Trainer(model, arguments, callbacks=[*callbacks], **data)

    def coherences(model):
        """Measured by NumPy in double, with Q, K and V apart."""
        weights = [(n, w) for n, w in model.transformer.h.named_parameters() if w.ndim == 2]
        blocks = (b for n, w in weights for b in w.detach().chunk(3 if "c_attn" in n else 1, 1))
        return [coherence(block.T.numpy()) for block in blocks]

    load = transformers.AutoModelForCausalLM.from_pretrained
    training = trainer(load(MODEL), AngularConstraintCallback(TAU))
    before, first_loss = coherences(training.model), training.evaluate()["eval_loss"]
    training.train()
    training.save_model(tmp_path / "capped")
    saved = load(tmp_path / "capped")
    after, last_loss = coherences(saved), trainer(saved).evaluate()["eval_loss"]
    print(f"\n{len(after)} matrices: coherence {max(before):.4f}, then {max(after):.7f}")
    print(f"held-out loss {first_loss:.3f}, then {last_loss:.3f}")
    assert len(after) == 36 and max(after) <= TAU + 1e-6 < max(before)
    assert last_loss < first_loss
