"""The angular constraint in the Trainer of Hugging Face's transformers."""

from collections.abc import Mapping
from typing import Any

from torch.utils.hooks import RemovableHandle
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from ._cap import AngularConstraint

__all__ = ["AngularConstraintCallback"]


class AngularConstraintCallback(TrainerCallback):
    """Trains under a cap, and makes tau hold exactly for each evaluation and each saved model.

    It takes the arguments of AngularConstraint, apart from the model. Once training has begun,
    `cap` is that constraint.
    """

    cap: AngularConstraint
    _handle: RemovableHandle | None = None

    def __init__(self, tau: float | Mapping[str, float], **options: Any) -> None:
        self._tau = tau
        self._options = options

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any
    ) -> None:
        self._detach()  # a run that was interrupted has left its cap on the optimizer
        self.cap = AngularConstraint(parts["model"], self._tau, **self._options)
        # A checkpoint is saved right after finish(), so the step count is all that resuming needs.
        self.cap.load_state_dict(self.cap.state_dict() | {"steps": state.global_step})
        self._handle = self.cap.attach(parts["optimizer"])

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any
    ) -> None:
        if control.should_evaluate or control.should_save:
            self.cap.finish()

    on_epoch_end = on_step_end

    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **parts: Any
    ) -> None:
        self.cap.finish()
        self._detach()

    def _detach(self) -> None:
        if self._handle:
            self._handle.remove()
