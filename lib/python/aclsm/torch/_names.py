"""The names of weights: matching globs, and seeing through the wrappers of training libraries."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

NAMES_IN_A_MESSAGE = 12

# What torch.compile, Lightning Fabric, activation checkpointing and FSDP insert into names.
WRAPPERS = {
    "_orig_mod",
    "_forward_module",
    "_original_module",
    "_checkpoint_wrapped_module",
    "_fsdp_wrapped_module",
}


def plain_names(names: Iterable[str]) -> list[str]:
    """The names of one model's weights as they were before it was wrapped.

    DistributedDataParallel's prefix `module` is also an ordinary name for a layer, so it is
    removed only if every name has it.
    """
    plain = [".".join(p for p in name.split(".") if p not in WRAPPERS) for name in names]
    while plain and all(name.startswith("module.") for name in plain):
        plain = [name.removeprefix("module.") for name in plain]
    return plain


def matches(glob: str, names: Iterable[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for name in names)


def listed(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    more = ", ..." if len(names) > NAMES_IN_A_MESSAGE else ""
    return ", ".join(names[:NAMES_IN_A_MESSAGE]) + more
