"""The weights of a model, and what its layers say about each of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from torch import Tensor, nn

from ._layout import Layout
from ._names import plain_names
from ._transformer_layers import expert_layout, holds_experts, linear_layout

Model: TypeAlias = nn.Module | Tensor | Mapping[str, Tensor] | Iterable[tuple[str, Tensor]]

CONVOLUTIONS = nn.Conv1d, nn.Conv2d, nn.Conv3d
TRANSPOSED_CONVOLUTIONS = nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d


class Role(Enum):
    UNITS = auto()  # what the cap covers by default
    EMBEDDING = auto()
    OTHER = auto()


@dataclass
class Weight:
    """A tied tensor is listed once for each of its names."""

    name: str
    tensor: Tensor | None  # None if the layer computes it from other parameters
    role: Role
    layout: Layout = Layout()
    layout_warning: str = ""  # if the layer does not settle the layout
    plain_name: str = ""  # without the prefixes of wrappers

    @property
    def names(self) -> list[str]:
        return [self.name, self.plain_name]


def _is_gpt2_linear(layer: nn.Module) -> bool:
    """The Conv1D of transformers is a linear layer that stores inputs x outputs."""
    return type(layer).__name__ == "Conv1D" and hasattr(layer, "nf")


def _is_linear(layer: nn.Module) -> bool:
    return isinstance(layer, nn.Linear) or _is_gpt2_linear(layer)


def _recurrent_layouts(layer: nn.RNNBase | nn.RNNCellBase) -> dict[str, Layout]:
    gates = Layout()
    if isinstance(layer, nn.LSTM | nn.LSTMCell):
        gates = Layout("rows", 4, "ifgo")
    elif isinstance(layer, nn.GRU | nn.GRUCell):
        gates = Layout("rows", 3, "rzn")
    if isinstance(layer, nn.RNNCellBase):
        return {"weight_ih": gates, "weight_hh": gates}
    layouts = {}
    for depth in range(layer.num_layers):
        for direction in ("", "_reverse") if layer.bidirectional else ("",):
            layouts[f"weight_ih_l{depth}{direction}"] = gates
            layouts[f"weight_hh_l{depth}{direction}"] = gates
            if layer.proj_size:
                layouts[f"weight_hr_l{depth}{direction}"] = Layout()
    return layouts


def _builtin_layouts(layer: nn.Module) -> dict[str, Layout]:
    # Filters of different groups read different channels, so they are orthogonal already.
    if isinstance(layer, CONVOLUTIONS):
        return {"weight": Layout("rows", layer.groups)}
    if isinstance(layer, TRANSPOSED_CONVOLUTIONS):
        return {"weight": Layout("transposed_conv", layer.groups)}
    if isinstance(layer, nn.RNNBase | nn.RNNCellBase):
        return _recurrent_layouts(layer)
    if isinstance(layer, nn.MultiheadAttention):
        if layer.in_proj_weight is None:
            return {f"{letter}_proj_weight": Layout() for letter in "qkv"}
        return {"in_proj_weight": Layout("rows", 3, "qkv")}
    return {}


def _layouts_of(path: str, layers: Mapping[str, nn.Module]) -> tuple[dict[str, Layout], str]:
    """The layouts of a layer's own weights that hold units, by attribute, and a warning or ""."""
    layer = layers[path]
    if _is_linear(layer):
        if isinstance(layer, nn.Linear):
            unit, inputs, outputs = "rows", layer.in_features, layer.out_features
        else:
            unit, (inputs, outputs) = "columns", layer.weight.shape
        parent, _, name = path.rpartition(".")
        layout, warning = linear_layout(name, layers.get(parent), unit, inputs, outputs)
        return {"weight": layout}, warning
    layouts = _builtin_layouts(layer)
    if layouts or not holds_experts(path, layer):
        return layouts, ""
    layout, warning = expert_layout(layer)
    own = layer.named_parameters(recurse=False, remove_duplicate=False)
    return {name: layout for name, t in own if t.ndim == 3 and "bias" not in name}, warning


def _is_depthwise(layer: nn.Module) -> bool:
    """With one filter to a group, there is no pair to cap."""
    is_convolution = isinstance(layer, CONVOLUTIONS + TRANSPOSED_CONVOLUTIONS)
    return is_convolution and layer.groups == layer.out_channels


def _weights_of_module(model: nn.Module) -> Iterator[Weight]:
    layers = dict(model.named_modules(remove_duplicate=False))
    # Compared by identity, since a wrapper such as Fabric's registers each layer under two names.
    last_linear = next(filter(_is_linear, reversed(layers.values())), None)
    for path, layer in layers.items():
        layouts, warning = _layouts_of(path, layers)
        own = dict(layer.named_parameters(recurse=False, remove_duplicate=False))
        is_hidden = layer is not last_linear and not _is_depthwise(layer)
        for attribute in own | layouts:
            role = Role.UNITS if attribute in layouts and is_hidden else Role.OTHER
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag):
                role = Role.EMBEDDING
            name = f"{path}.{attribute}" if path else attribute
            layout = layouts.get(attribute, Layout())
            yield Weight(
                name, own.get(attribute), role, layout, warning if attribute in layouts else ""
            )


def _bare_weights(model: Model) -> Iterator[Weight]:
    """Bare matrices are all taken to hold units, in their rows."""
    if isinstance(model, Tensor):
        model = {"weight": model}
    for item in model.items() if isinstance(model, Mapping) else model:
        if not (isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Tensor)):
            raise TypeError("the model must be a module, one tensor, or tensors with their names")
        name, tensor = item
        yield Weight(name, tensor, Role.UNITS if tensor.ndim > 1 else Role.OTHER)


def weights_of(model: Model) -> list[Weight]:
    is_module = isinstance(model, nn.Module)
    weights = list(_weights_of_module(model) if is_module else _bare_weights(model))
    for weight, name in zip(weights, plain_names(w.name for w in weights), strict=True):
        weight.plain_name = name
    return weights
