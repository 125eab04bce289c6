"""The tensors in which transformers keep several matrices: fused attention, and stacked experts.

Each function returns a layout, and a warning for the user or "". lib/weights/recognition.c makes
the same choices from names and shapes alone.
"""

import re

from torch import nn

from ._layout import Layout

FUSED_NAME = re.compile("qkv|query_key_value|W_pack|c_attn")

NOT_SPLIT = (
    "these weights fuse Q, K and V in an order that the cap cannot split, so each is capped as one "
    "matrix, which is stricter; layout= can give the blocks, or 'rows' to accept this"
)
ASSUMED_ROWS = (
    "these stacks of experts are taken as experts x units x inputs; layout= can confirm that with "
    "'stacked_rows', or change it with 'stacked_columns'"
)


def _qkv(unit: str, outputs: int, queries: int) -> Layout | None:
    """All of Q, then all of K, then all of V. With grouped heads, K and V are narrower than Q."""
    keys, rest = divmod(outputs - queries, 2)
    if rest or not 0 < keys <= queries:
        return None
    return Layout(unit, 3, "qkv", () if keys == queries else (queries, keys, keys))


def _fused_layout(
    name: str, parent: nn.Module | None, unit: str, inputs: int, outputs: int
) -> Layout | None:
    if name == "c_attn" and outputs == 2 * inputs and not getattr(parent, "multi_query", False):
        return Layout(unit, 2, "kv")
    if name in ("c_attn", "query_key_value") and hasattr(parent, "multi_query"):
        # GPTBigCode and Falcon go head by head, unless all heads share one K and one V.
        is_grouped = getattr(parent, "new_decoder_architecture", False)
        is_shared = getattr(parent, "multi_query", False) and not is_grouped
        return _qkv(unit, outputs, inputs) if is_shared else None
    if name == "Wqkv" or (name in ("c_attn", "qkv") and outputs == 3 * inputs):
        return _qkv(unit, outputs, inputs)
    # Phi-3. CodeGen's qkv_proj, which is in another order, has no o_proj beside it.
    output_layer = getattr(parent, "o_proj", None)
    if name == "qkv_proj" and isinstance(output_layer, nn.Linear):
        return _qkv(unit, outputs, output_layer.in_features)
    return None


def linear_layout(
    name: str, parent: nn.Module | None, unit: str, inputs: int, outputs: int
) -> tuple[Layout, str]:
    """For the linear layer that `parent` holds under `name`."""
    if not FUSED_NAME.search(name):
        return Layout(unit), ""
    fused = _fused_layout(name, parent, unit, inputs, outputs)
    return (fused, "") if fused else (Layout(unit), NOT_SPLIT)


def holds_experts(path: str, layer: nn.Module) -> bool:
    return "experts" in f"{path.rpartition('.')[2]} {type(layer).__name__}".lower()


def expert_layout(layer: nn.Module) -> tuple[Layout, str]:
    """For the parameters with three axes of a layer that holds experts."""
    is_transposed = getattr(layer, "is_transposed", None)
    up = list(getattr(getattr(layer, "gate_up_proj", None), "shape", []))
    down = list(getattr(getattr(layer, "down_proj", None), "shape", []))
    # gate_up_proj has twice as many units as down_proj has inputs, which shows the units' axis.
    if len(up) == len(down) == 3:
        if (up[1], up[2]) == (2 * down[2], down[1]):
            is_transposed = False
        elif (up[1], up[2]) == (down[2], 2 * down[1]):
            is_transposed = True
    layout = Layout("stacked_columns" if is_transposed else "stacked_rows")
    return layout, ASSUMED_ROWS if is_transposed is None else ""
