"""Finding the atoms, their number and the noise, with no settings."""

from __future__ import annotations

import ctypes
import json
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ._arrays import as_rows, matrix_arguments
from ._files import Dictionary
from ._library import OwnedBlock, OwnedDictionary, OwnedExtras, call_interruptibly, library
from ._names import column_names
from ._settings import DiscoveryOptions, as_yaml, settings_from

if TYPE_CHECKING:
    from typing_extensions import Unpack


def discover(
    x: ArrayLike, *, threads: int | None = None, **options: Unpack[DiscoveryOptions]
) -> Dictionary:
    """Finds the atoms that the rows of `x` are made of, as ac-discover does.

    The options are that tool's config keys, and `atoms` fixes their number. The result has each
    atom's `uses`, `stability`, `nearest` and `nearest_cosine`, the `noise` or `dispersion`, the
    tool's `report`, and the names of a DataFrame's columns.
    """
    stored, extras, report = OwnedDictionary(), OwnedExtras(), OwnedBlock()
    settings = as_yaml(settings_from(options, DiscoveryOptions))
    arguments = (*matrix_arguments(as_rows(x, "x")), settings, stored, extras, report)
    call_interruptibly(library.aclsm_discover, *arguments, threads=threads)
    found = Dictionary._from_library(stored, extras)
    found.feature_names = column_names(x)
    found.report = json.loads(ctypes.string_at(report))
    return found
