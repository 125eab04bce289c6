"""The constraint over a whole model."""

import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Literal

import torch
from torch.optim import Optimizer
from torch.utils.hooks import RemovableHandle

from .._library import AclsmWarning
from ._layers import Model
from ._matrix import Matrix
from ._names import plain_names
from ._selection import Globs, select_matrices
from ._source import is_plain

# A round of tensor operations costs two products of a matrix with itself, whatever has changed.
TENSOR_STEP_PERIOD = 4

TAU_TOLERANCE = 1e-6


def _warn(message: str, stacklevel: int) -> None:
    warnings.warn(message, AclsmWarning, stacklevel=stacklevel + 1)


def _unwrapped(optimizer: Optimizer) -> Optimizer:
    """The wrappers of Accelerate and Lightning run no hooks, but the optimizer inside them does."""
    while "_optimizer_step_post_hooks" not in vars(optimizer) and hasattr(optimizer, "optimizer"):
        optimizer = optimizer.optimizer
    return optimizer


class AngularConstraint:
    """Keeps |cos| <= tau between every two units of each layer, while any optimizer trains them.

    Making it turns the weights to the nearest that obey tau. If some layer cannot, it raises
    ValueError with that layer's name, and changes nothing. Given a module, it looks each weight up
    by name whenever it acts, so it follows parameters that are replaced.

    Args:
        model: A module, one tensor, or tensors with their names.
        tau: The cap, or a dict from globs of names to caps. A matrix takes the entry of its own
            name, or else the last that matches, or else 1, which is no cap.
        include: Globs of the parameters to cover. The default is the weights of linear,
            convolutional, recurrent and attention layers and of stacked experts, apart from the
            last linear layer, frozen weights and those tied to an embedding.
        exclude: Globs of parameters to leave out.
        layout: A dict from globs to what a unit is, where the layer's type does not tell: "rows",
            "columns" or "transposed_conv", with "/N" after it for N equal blocks or "/A+B+C" for
            blocks of those sizes; or "stacked_rows" or "stacked_columns".
        backend: "library" steps by the C library, on the CPU. "tensor" steps by tensor operations,
            where the weights are. "auto" takes the first for weights on the CPU.
        every: Only one in this many calls of step() acts. By default the library chooses for
            each matrix, as for diversity.every, and tensor operations act on every fourth.
    """

    def __init__(
        self,
        model: Model,
        tau: float | Mapping[str, float],
        *,
        include: Globs | None = None,
        exclude: Globs = (),
        layout: Mapping[str, str | int] | None = None,
        backend: Literal["auto", "library", "tensor"] = "auto",
        every: int | None = None,
    ) -> None:
        if backend not in ("auto", "library", "tensor"):
            raise ValueError(f"backend must be 'auto', 'library' or 'tensor', and is {backend!r}")
        if every is not None and (not isinstance(every, int) or every < 1):
            raise ValueError(f"every must be a whole number of at least 1, and is {every!r}")
        self._backend = backend
        self._every = every
        self._steps = 0
        self._was_stepped = False
        self._hooks: weakref.WeakSet[Callable[..., None]] = weakref.WeakSet()  # while attached
        self._acts_on_every_step = False  # in a run that release 0.2.0 began
        self._matrices, messages = select_matrices(model, tau, include, exclude, layout or {})
        self._capped = [matrix for matrix in self._matrices if matrix.tau < 1]
        feasible: set[tuple[int, int, float]] = set()
        for matrix in self._capped:
            matrix.check_shape(feasible)
        self._project()
        for message in messages:
            _warn(message, 2)

    def attach(self, optimizer: Optimizer) -> RemovableHandle:
        """Calls step() after each step of the optimizer, until the handle's remove()."""
        # The model's parameters may yet be replaced, so a good optimizer is checked once more.
        needs_check = self._check_optimizer(optimizer)

        @torch.compiler.disable  # type: ignore[untyped-decorator]
        def after_step(stepped: Optimizer, *_: object) -> None:
            nonlocal needs_check
            if needs_check:
                needs_check = False
                self._check_optimizer(stepped)
            self.step()

        self._hooks.add(after_step)
        return _unwrapped(optimizer).register_step_post_hook(after_step)

    def _check_optimizer(self, optimizer: Optimizer) -> bool:
        """Warns, and returns False, if the optimizer trains none of the capped weights."""
        trained = (p for group in optimizer.param_groups for p in group["params"] if is_plain(p))
        held = {parameter.untyped_storage().data_ptr() for parameter in trained}
        capped = {matrix.weight.untyped_storage().data_ptr() for matrix in self._capped}
        if held & capped or not capped:
            return True
        _warn(
            f"the optimizer holds none of the capped weights, such as {self._capped[0].name}; "
            "make both from the same model, after anything that replaces its parameters",
            3,
        )
        return False

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def step(self) -> None:
        """Counts a step of the optimizer, and when it is time turns apart units that are close."""
        self._steps += 1
        self._was_stepped = True
        for matrix in self._capped:
            self._step_matrix(matrix)

    def _step_matrix(self, matrix: Matrix) -> None:
        if self._steps < matrix.due_step or self._steps % (self._every or 1):
            return
        # Asked each time, since the model may have moved to another device.
        if self._backend == "library" or (self._backend == "auto" and matrix.weight.is_cpu):
            interval = matrix.step_by_library()
            if not self._every and not self._acts_on_every_step:
                matrix.due_step = self._steps + interval
        elif self._steps % (self._every or TENSOR_STEP_PERIOD) == 0:
            matrix.step_by_tensors()

    def finish(self) -> None:
        """Makes |cos| <= tau + 1e-6 hold in the weights' own type. Training may go on after it."""
        if self._project():
            self._warn_if_never_stepped()

    def _project(self) -> bool:
        """Returns whether any unit had to turn."""
        changes = [matrix.exact_change() for matrix in self._capped]
        for matrix, change in zip(self._capped, changes, strict=True):
            matrix.apply(change)
            matrix.due_step = 0  # as in a new cap, so that one can take over from here
        return any(len(change.places) for change in changes)

    def _warn_if_never_stepped(self) -> None:
        if not self._was_stepped:
            _warn(
                "the weights have passed tau, and this cap was never stepped, so any training ran "
                "without it; call attach(optimizer), or step() after each step of the optimizer",
                3,
            )

    def report(self) -> list[dict[str, Any]]:
        """Measures each matrix as it is now, like `matrices` in the reports of the tools."""
        entries = [matrix.report() for matrix in self._matrices]
        if any(entry["coherence"] > entry["tau"] + TAU_TOLERANCE for entry in entries):
            self._warn_if_never_stepped()
        return entries

    def __getstate__(self) -> dict[str, Any]:
        """For copy.deepcopy() and pickle, which drop an optimizer's hooks."""
        if self._hooks:
            _warn("a copy of a cap is never stepped until you attach it to an optimizer", 2)
        return {name: value for name, value in vars(self).items() if name != "_hooks"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _hooks=weakref.WeakSet(), _was_stepped=False)

    def _by_plain_name(self) -> dict[str, Matrix]:
        names = plain_names(matrix.name for matrix in self._matrices)
        return dict(zip(names, self._matrices, strict=True))

    def state_dict(self) -> dict[str, Any]:
        """What resuming needs beside the states of the model and the optimizer."""
        matrices = self._by_plain_name().items()
        return {
            "steps": self._steps,
            "tau_bound": {name: bool(matrix.tau_bound) for name, matrix in matrices},
            "due_step": {name: matrix.due_step for name, matrix in matrices},
            "acts_on_every_step": self._acts_on_every_step,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The model may be compiled or wrapped in one run and not in the other."""
        if not {"steps", "tau_bound"} <= set(state):
            raise ValueError("this is not the state_dict() of an AngularConstraint")
        matrices = self._by_plain_name()
        bound = dict(zip(plain_names(state["tau_bound"]), state["tau_bound"].values(), strict=True))
        # Release 0.2.0 had no schedule, and knew fewer layers, so its list of matrices may differ.
        is_earlier = "due_step" not in state
        differing = set(bound) ^ set(matrices)
        if differing and not (is_earlier and set(bound) & set(matrices)):
            raise ValueError(
                f"the state is of other matrices: {min(differing)} is in only one of the two"
            )
        self._steps = int(state["steps"])
        self._was_stepped = self._steps > 0
        self._acts_on_every_step = is_earlier or bool(state["acts_on_every_step"])
        for name, matrix in matrices.items():
            matrix.tau_bound = bool(bound.get(name, bound.get(name.partition(":")[0])))
            matrix.due_step = 0 if is_earlier else int(state["due_step"][name])
