"""Removing noise from arrays, and filling in their missing values."""

import ctypes
import operator
from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, as_floats, as_numbers, pointer
from ._library import Error, call_interruptibly, library
from ._settings import as_yaml, flattened


class RestoreOptions(TypedDict, total=False):
    noise_model: Literal["auto", "white", "poisson", "correlated"] | None
    axes: str | None
    rate: int | None
    seed: int | None
    threads: int | None
    settings: Mapping[str, Any] | None


@dataclass(frozen=True)
class Restoration:
    """What restore() found, under the names that the report of ac-restore has."""

    noise: float
    noise_model: str
    noise_estimated: bool
    missing: int


class FoundRestoration(ctypes.Structure):
    _fields_ = [
        ("noise", c_double),
        ("noise_model", ctypes.c_char * 16),
        ("noise_estimated", c_int),
        ("missing", c_size_t),
    ]


library.aclsm_restore.restype = c_int
library.aclsm_restore.argtypes = [
    *(c_void_p, c_size_t, POINTER(c_size_t), c_void_p, c_size_t, c_char_p),
    *(POINTER(FoundRestoration), POINTER(Error)),
]


def as_known(mask: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """The mask for each value. It may lack the last axis (channels), or the first ones (pages)."""
    given = as_numbers(mask, "mask")
    if not np.isfinite(given).all() or len(np.unique(given[given != 0])) > 1:
        raise ValueError("mask must have two values: False or 0 where a value is missing")
    known = given != 0
    lacks_channels = known.shape == shape[:-1] and len(shape) > 1
    try:
        return np.ascontiguousarray(
            np.broadcast_to(known[..., None] if lacks_channels else known, shape)
        )
    except ValueError:
        raise ValueError(f"mask has the shape {known.shape}, but noisy has {shape}") from None


@overload
def restore(
    noisy: ArrayLike,
    noise: float | None = None,
    mask: ArrayLike | None = None,
    *,
    report: Literal[False] = False,
    **options: Unpack[RestoreOptions],
) -> Floats: ...


@overload
def restore(
    noisy: ArrayLike,
    noise: float | None = None,
    mask: ArrayLike | None = None,
    *,
    report: Literal[True],
    **options: Unpack[RestoreOptions],
) -> tuple[Floats, Restoration]: ...


def restore(
    noisy: ArrayLike,
    noise: float | None = None,
    mask: ArrayLike | None = None,
    *,
    report: bool = False,
    **options: Unpack[RestoreOptions],
) -> Floats | tuple[Floats, Restoration]:
    """Denoises a picture, a stack of pictures or a sound, as ac-restore does.

    The result is a new float32 array of the same shape and units. `noise` is the noise's deviation
    in those units; by default the noise is estimated. A value is missing, and is filled in, where
    it is NaN or `mask` is False. The other values then stay as they are, unless `noise` or
    `noise_model` is given.

    `axes` names the axes with the letters t, z, y, x and c, such as "tc" for a sound with channels.
    `rate` is a sound's samples per second. `settings` takes any other key by its full name. With
    `report=True`, a Restoration is returned too.
    """
    if unknown := options.keys() - RestoreOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    rate = operator.index(options.get("rate") or 0)
    if rate < 0:
        raise ValueError(f"rate must be positive, not {rate}")
    named = {
        "restore.noise": noise,
        "restore.noise_model": options.get("noise_model"),
        "restore.axes": options.get("axes"),
        "seed": options.get("seed"),
    }
    given = {key: value for key, value in named.items() if value is not None}
    values = as_floats(noisy, "noisy").copy()
    found = FoundRestoration()
    call_interruptibly(
        library.aclsm_restore,
        pointer(values),
        values.ndim,
        (c_size_t * values.ndim)(*values.shape),
        pointer(None if mask is None else as_known(mask, values.shape)),
        rate,
        as_yaml(flattened(options.get("settings") or {}) | given),
        found,
        threads=options.get("threads"),
    )
    if not report:
        return values
    model = found.noise_model.decode()
    return values, Restoration(found.noise, model, bool(found.noise_estimated), found.missing)
