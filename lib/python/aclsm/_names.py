"""The names of a pandas table's rows and columns, which are matched as the tools match them."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray

from ._library import AclsmWarning, user_level

Names = list[str] | None


def is_pandas(values: object, kind: str) -> bool:
    """Whether `values` is a "DataFrame" or a "Series". It does not import pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, getattr(pandas, kind))


def as_names(labels: Iterable[Any]) -> list[str]:
    """The levels of a MultiIndex are joined with spaces, as input.name_columns joins columns."""
    return [" ".join(map(str, part)) if isinstance(part, tuple) else str(part) for part in labels]


def axis_names(axis: Any) -> Names:
    """pandas' default labels, 0, 1, 2..., are no names."""
    labels = axis.tolist()
    return None if labels == list(range(len(labels))) else as_names(labels)


def row_names(values: Any) -> Names:
    return axis_names(values.index) if is_pandas(values, "DataFrame") else None


def column_names(values: Any) -> Names:
    """A Series counts as one row."""
    if is_pandas(values, "Series"):
        return axis_names(values.index)
    return axis_names(values.columns) if is_pandas(values, "DataFrame") else None


def order_by_name(given: Names, wanted: Names, owner: str, thing: str) -> list[int] | None:
    """The index in `given` of each wanted name, or None where they match by position.

    An exact match comes first, and then one in any case. Names that are not wanted are left out.
    """
    if given is None or wanted is None or given == wanted:
        return None
    exact: dict[str, list[int]] = {}
    folded: dict[str, list[int]] = {}
    for index, name in enumerate(given):
        exact.setdefault(name, []).append(index)
        folded.setdefault(name.lower(), []).append(index)
    matches = [exact.get(name) or folded.get(name.lower(), []) for name in wanted]
    if not any(matches):
        message = f"{owner} names no {thing} as expected, such as {wanted[0]!r}; going by position"
        warnings.warn(message, AclsmWarning, stacklevel=user_level())
        return None
    taken = set()
    for name, found in zip(wanted, matches, strict=True):
        if len(found) != 1 or found[0] in taken:
            raise ValueError(f"{owner} needs exactly one {thing} named {name!r}")
        taken.add(found[0])
    return [found[0] for found in matches]


def match_columns(values: Any, wanted: Names, owner: str, thing: str = "column") -> Any:
    """A DataFrame or Series with the wanted columns in their order; anything else as it is."""
    order = order_by_name(column_names(values), wanted, owner, thing) if wanted else None
    return values if order is None else values.take(order, axis=values.ndim - 1)


def match_rows(values: Any, wanted: Names, owner: str) -> Any:
    order = order_by_name(row_names(values), wanted, owner, "row")
    return values if order is None else values.take(order)


def atom_labels(names: Names, count: int) -> list[str]:
    return names or [f"atom{number}" for number in range(1, count + 1)]


def as_frame(values: NDArray[Any], index: Any, columns: Any) -> Any:
    import pandas  # type: ignore[import-untyped, unused-ignore]

    return pandas.DataFrame(values, index=index, columns=columns, copy=False)
