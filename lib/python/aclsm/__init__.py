"""Angle-constrained dictionaries, exact sparse codes, and projection, on NumPy arrays."""

from ._angles import Angles, coherence, measure, project
from ._coding import Coder, encode
from ._constraint import Constraint
from ._discovery import discover
from ._files import Dictionary, load
from ._learning import Learner, learn
from ._library import AclsmWarning, TauError, __version__
from ._restoration import Restoration, restore

__all__ = [
    "AclsmWarning",
    "Angles",
    "Coder",
    "Constraint",
    "Dictionary",
    "Learner",
    "Restoration",
    "TauError",
    "__version__",
    "coherence",
    "discover",
    "encode",
    "learn",
    "load",
    "measure",
    "project",
    "restore",
]
