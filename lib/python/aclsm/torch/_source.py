"""Finding a weight in its model each time that it is needed.

A model's parameters can be replaced after the cap is made, as by load_state_dict(assign=True). A
cap that kept the old tensors would turn and measure weights that nothing uses.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

NUMBER_TYPES = torch.float32, torch.bfloat16, torch.float16, torch.float64


def is_plain(tensor: Tensor) -> bool:
    """Whether it holds its values, and is not a lazy, sharded, quantized or sparse stand-in."""
    is_dense = type(tensor) in (Tensor, nn.Parameter) and tensor.layout == torch.strided
    return is_dense and not tensor.is_meta


def require_usable(name: str, tensor: Tensor | None) -> Tensor:
    if tensor is None or tensor.grad_fn is not None:
        problem = "is computed from other parameters, so it cannot be changed in place"
    elif not is_plain(tensor) or tensor.ndim < 2 or not tensor.numel():
        problem = "does not hold its values: it is empty, lazy, sharded, quantized, sparse or meta"
    elif tensor.dtype not in NUMBER_TYPES:
        problem = f"is {tensor.dtype}, not float32, bfloat16, float16 or float64"
    else:
        return tensor
    raise ValueError(f"{name} {problem}; exclude= leaves it out")


def _find(model: nn.Module, name: str) -> Tensor:
    found = model
    for part in name.split("."):
        # After a forward pass fully_shard may show a plain parameter, but that is a passing copy.
        if any(kind.__name__ == "FSDPModule" for kind in type(found).__mro__):
            raise ValueError(
                f"{name} is sharded by fully_shard, and the cap needs whole matrices; train with "
                "DistributedDataParallel, or cap the model once it is gathered"
            )
        found = getattr(found, part, None)
    if not isinstance(found, Tensor):
        raise ValueError(f"the model no longer has {name}; make a new cap")
    return found


class Source:
    """A weight of `model` under `name`, or with no model the given tensor itself."""

    def __init__(
        self, model: nn.Module | None, name: str, tied_names: Sequence[str], tensor: Tensor
    ) -> None:
        self.name = name
        self.shape = tensor.shape
        self._holder = tensor if model is None else model
        self._tied_names = [other for other in tied_names if other != name]

    def current(self) -> Tensor:
        """Raises ValueError if the model has changed in a way that the cap cannot follow."""
        if isinstance(self._holder, Tensor):
            return self._holder
        tensor = require_usable(self.name, _find(self._holder, self.name))
        if tensor.shape != self.shape:
            raise ValueError(f"{self.name} has changed its shape; make a new cap")
        for name in self._tied_names:
            if require_usable(name, _find(self._holder, name)).data_ptr() != tensor.data_ptr():
                raise ValueError(f"{name} is no longer tied to {self.name}; make a new cap")
        return tensor
