"""One matrix of units under its cap."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .._angles import measure, project
from .._constraint import Constraint
from .._library import TauError
from ._layout import Layout
from ._source import Source
from ._tensor_step import turn_apart

NARROW_TYPES = {torch.bfloat16: "bfloat16", torch.float16: "float16"}

LORA_FACTOR = re.compile("lora_(A|B|a|b|up|down)")
LORA_MEANING = (
    "a cap on LoRA's factors does not make the adapted layer obey tau. Pass include='*lora_A*' to "
    "keep apart the directions that each adapter reads, or merge the adapters and cap that model"
)


@dataclass
class Change:
    """New values for some units."""

    places: Tensor
    values: Tensor


def _for_library(units: Tensor) -> Tensor:
    """The units themselves if they are float32 on the CPU, or else a copy that is."""
    # Weights that are mapped from a safetensors file can start at any byte.
    is_misaligned = units.data_ptr() % units.element_size() != 0
    return units.to("cpu", torch.float32, copy=is_misaligned)


def _change_between(before: Tensor, after: Tensor) -> Change:
    places = (after != before).flatten(1).any(1).nonzero()[:, 0]
    return Change(places, after[places])


class Matrix:
    def __init__(self, source: Source, layout: Layout, block: int, tau: float) -> None:
        self.name = layout.matrix_name(source.name, block)
        self.source = source
        self.layout = layout
        self.block = block
        self.tau = tau
        # Whether a unit has ever had to turn. Tensor steps leave the answer on the device.
        self.tau_bound: bool | Tensor = False
        # The first step at which the library should act again, where it chooses the interval.
        self.due_step = 0
        # It is twice the size of the weights, so it waits for the library's first step.
        self._constraint: Constraint | None = None

    @property
    def weight(self) -> Tensor:
        return self.source.current()

    def _units(self) -> Tensor:
        """A new view each time, since Module.to() gives a parameter other memory."""
        return self.layout.units(self.weight, self.block)

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise type(error)(f"{self.name}: {error}") from None

    def check_shape(self, feasible: set[tuple[int, int, float]]) -> None:
        """Raises TauError if the zero units, which obey any tau, cannot do so once they train.

        It tries random units of the same shape, unless the shape is in `feasible`, and adds it.
        """
        units = self._units().flatten(1)
        rows, cols = units.shape
        if rows <= cols or (rows, cols, self.tau) in feasible or units.any(1).all():
            return
        trial = torch.randn(
            rows,
            cols,
            generator=torch.Generator().manual_seed(0),
            dtype=torch.float32,
            device="cpu",
        )
        try:
            project(trial.numpy(), self.tau, threads=torch.get_num_threads())
        except TauError as error:
            advice = f". Also, {LORA_MEANING}" if LORA_FACTOR.search(self.name) else ""
            raise TauError(f"{self.name}: once its zero units train, {error}{advice}") from None
        feasible.add((rows, cols, self.tau))

    def step_by_library(self) -> int:
        """Returns the number of steps that the library would wait before it acts again."""
        units = self._units()
        rows = _for_library(units)
        with self._named_errors():
            if self._constraint is None:
                self._constraint = Constraint(len(rows), rows[0].numel(), self.tau)
            turned = self._constraint.step(rows.numpy(), threads=torch.get_num_threads())
        if turned:
            self._write_back(units, rows)
        return self._constraint.interval

    def _write_back(self, units: Tensor, rows: Tensor) -> None:
        self.tau_bound = True
        if rows is units:
            # As for any change in place, a backward pass that needs the old values must fail.
            torch.autograd.graph.increment_version(self.weight)
        elif units.dtype == torch.float64:
            self.apply(_change_between(_for_library(units), rows))
        else:
            units.copy_(rows)

    def step_by_tensors(self) -> None:
        with torch.autocast(self.weight.device.type, enabled=False):
            turned = turn_apart(self._units(), self.tau)
        self.tau_bound = turned | self.tau_bound

    def exact_change(self) -> Change:
        """The change that makes tau hold after rounding to the type of the weights."""
        units = self._units()
        before = _for_library(units)
        precision = NARROW_TYPES.get(units.dtype)
        with self._named_errors():
            after = project(
                before.numpy(), self.tau, precision=precision, threads=torch.get_num_threads()
            )
        change = _change_between(before, torch.from_numpy(after))
        return Change(change.places, change.values.to(units.dtype))

    def apply(self, change: Change) -> None:
        if len(change.places):
            units = self._units()
            units[change.places] = change.values.to(units)
            self.tau_bound = True

    def report(self) -> dict[str, Any]:
        rows = _for_library(self._units()).numpy()
        with self._named_errors():
            angles = measure(rows, self.tau, threads=torch.get_num_threads())
        extras = {"layout": str(self.layout), "tau_bound": bool(self.tau_bound)}
        return {"name": self.name, **angles, **extras}
