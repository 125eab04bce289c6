"""Which matrices of a model are capped, and at what tau."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TypeVar

from torch import nn

from ._layers import Model, Role, Weight, weights_of
from ._layout import Layout
from ._matrix import LORA_FACTOR, LORA_MEANING, Matrix
from ._names import listed, matches
from ._source import Source, is_plain, require_usable

Globs = str | Iterable[str]
Value = TypeVar("Value")


def _look_up(table: Mapping[str, Value], names: Sequence[str], default: Value) -> Value:
    """The entry of the first name that has one, or else that of the last glob that matches."""
    exact = [table[name] for name in names if name in table]
    matching = [value for glob, value in table.items() if matches(glob, names)]
    return (exact + matching[::-1] + [default])[0]


def _require_matches(option: str, globs: Iterable[str], names: Sequence[str], what: str) -> None:
    """A glob that matches nothing is a typo, which would silently leave a layer wrong."""
    for glob in globs:
        if not matches(glob, names):
            known = listed(list(dict.fromkeys(names)))
            raise ValueError(f"{option}: {glob!r} matches none of the {what}: {known}")


def _as_list(globs: Globs) -> list[str]:
    return [globs] if isinstance(globs, str) else list(globs)


@dataclass
class _TiedWeights:
    """The uses of one tensor's memory. Most tensors have one."""

    uses: list[Weight]

    @property
    def names(self) -> list[str]:
        return [name for use in self.uses for name in use.names]

    def default_use(self) -> Weight | None:
        if any(use.role is Role.EMBEDDING for use in self.uses):
            return None
        for use in self.uses:
            is_frozen = isinstance(use.tensor, nn.Parameter) and not use.tensor.requires_grad
            if use.role is Role.UNITS and not is_frozen:
                return use
        return None

    def use_matching(self, globs: Sequence[str]) -> Weight | None:
        return next((use for use in self.uses if any(matches(g, use.names) for g in globs)), None)


def _tie(weights: Iterable[Weight]) -> list[_TiedWeights]:
    """Groups the weights that could be matrices."""
    groups: dict[object, _TiedWeights] = {}
    for weight in weights:
        tensor = weight.tensor
        place: object = weight.name
        if tensor is not None and not nn.parameter.is_lazy(tensor):
            if tensor.ndim < 2 and weight.role is not Role.UNITS:
                continue
            if is_plain(tensor) and tensor.numel():
                place = tensor.device, tensor.data_ptr(), tensor.numel()
        groups.setdefault(place, _TiedWeights([])).uses.append(weight)
    return list(groups.values())


def _checked_taus(tau: float | Mapping[str, float]) -> dict[str, float]:
    taus = tau if isinstance(tau, Mapping) else {"*": tau}
    if not taus:
        raise ValueError("tau is empty, so nothing would be capped")
    for value in taus.values():
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise ValueError(f"tau must be a number from 0 to 1, and is {value!r}")
    return {glob: float(value) for glob, value in taus.items()}


def _layout_for(use: Weight, given: Layout | None) -> Layout:
    """The recognized layout also knows the letters of its blocks, so it wins a tie."""
    return use.layout if given is None or given == use.layout else given


def select_matrices(
    model: Model,
    tau: float | Mapping[str, float],
    include: Globs | None,
    exclude: Globs,
    layout: Mapping[str, str | int],
) -> tuple[list[Matrix], list[str]]:
    """Returns the matrices, and the warnings that the user should see."""
    taus = _checked_taus(tau)
    layouts = {glob: Layout.parse(text) for glob, text in layout.items()}
    included = None if include is None else _as_list(include)
    excluded = _as_list(exclude)
    weights = weights_of(model)
    groups = _tie(weights)
    all_names = [name for group in groups for name in group.names]
    _require_matches("include", included or [], all_names, "weight matrices")
    _require_matches("exclude", excluded, [n for w in weights for n in w.names], "parameters")
    named_in_tau = [name for name in all_names if name in taus]
    module = model if isinstance(model, nn.Module) else None

    matrices = []
    capped_names, block_names = [], []
    warned_names = defaultdict(list)
    for group in groups:
        use = group.default_use() if included is None else group.use_matching(included)
        use = group.use_matching(named_in_tau) or use
        if use is None or group.use_matching(excluded):
            continue
        tensor = require_usable(use.name, use.tensor)
        source = Source(module, use.name, [tied.name for tied in group.uses], tensor)
        given = _look_up(layouts, group.names, None)
        chosen = _layout_for(use, given).fitted(use.name, tensor)
        capped_names += group.names
        lowest_tau = 1.0
        for block in range(chosen.blocks):
            names = [chosen.matrix_name(name, block) for name in use.names + group.names]
            block_names += names
            matrix = Matrix(source, chosen, block, _look_up(taus, names + group.names, 1.0))
            matrices.append(matrix)
            lowest_tau = min(lowest_tau, matrix.tau)
        if lowest_tau < 1 and given is None and use.layout_warning:
            warned_names[use.layout_warning].append(use.name)
        if lowest_tau < 1 and included is None and LORA_FACTOR.search(use.name):
            warned_names[f"these weights are capped, but {LORA_MEANING}"].append(use.name)
    if not matrices:
        raise ValueError(
            "the model has no matrix to cap; embeddings, frozen weights, the last linear layer and "
            "a module's own parameters are covered only if include= names them"
        )
    _require_matches("layout", layouts, capped_names, "capped weights")
    _require_matches("tau", taus, capped_names + block_names, "capped matrices")
    return matrices, [f"{listed(names)}: {text}" for text, names in warned_names.items()]
