"""The tools' dictionaries and data files."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, adopted, as_floats, as_rows, as_vector
from ._library import (
    Extras,
    OwnedBlock,
    OwnedDictionary,
    OwnedExtras,
    StoredDictionary,
    Tensor,
    call_interruptibly,
    library,
)
from ._names import Names, as_frame, as_names, atom_labels, column_names, match_columns, row_names
from ._settings import DictionaryOptions, as_yaml, flattened, settings_from

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]


def path_argument(path: Path) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError(f"the path {path!r} has a null byte")
    return name


# The tensors with a value for each atom that are attributes of a Dictionary, with their types.
EVIDENCE = {
    "uses": np.float32,
    "stability": np.float32,
    "nearest": np.intp,
    "nearest_cosine": np.float32,
}


def checked_names(names: Iterable[Any], attribute: str, size: int) -> list[str]:
    texts = as_names(names)
    if len(texts) != size:
        raise ValueError(f"{attribute} must have {size} names, not {len(texts)}")
    return texts


class Dictionary:
    """Atoms with the settings by which they code, as in a file of ac-sc-train or ac-discover.

    `settings` maps config keys, such as "coding.lambda", to their values. With
    normalize="standardize", a sample x is coded as (x - mean) / scale. The lasso multiplies each
    atom's lambda by its entry of `weights`. The names default to those of a DataFrame of atoms.

    A discovered dictionary has a value for each atom in `uses` (the samples that used it, out of
    `samples`), `stability`, `nearest` (the index of its nearest neighbour) and `nearest_cosine`.
    Each of these is None where it is not known.
    """

    feature_names: Names = None
    atom_names: Names = None
    uses: Floats | None = None
    stability: Floats | None = None
    nearest: NDArray[np.intp] | None = None
    nearest_cosine: Floats | None = None
    samples: int | None = None
    report: dict[str, Any] | None = None  # of aclsm.discover; a file does not hold it

    def __init__(
        self,
        atoms: ArrayLike,
        *,
        mean: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        atom_names: Iterable[str] | None = None,
        **options: Unpack[DictionaryOptions],
    ) -> None:
        def vector(values: ArrayLike | None, name: str, names: Names, thing: str) -> Floats | None:
            if values is None:
                return None
            return as_floats(match_columns(values, names, name, thing), name)

        self.atoms = as_rows(atoms, "atoms")
        features = column_names(atoms) if feature_names is None else as_names(feature_names)
        self.feature_names = features
        self.atom_names = row_names(atoms) if atom_names is None else as_names(atom_names)
        self.mean = vector(mean, "mean", features, "column")
        self.scale = vector(scale, "scale", features, "column")
        self.weights = vector(weights, "weights", self.atom_names, "atom")
        self.settings = settings_from(options, DictionaryOptions)
        if self.settings:
            call_interruptibly(library.aclsm_check_settings, as_yaml(self.settings), threads=1)
        if mean is not None:
            self.settings.setdefault("input.normalize", "standardize")
        self._input: bytes | None = None  # how the training data was made

    def __repr__(self) -> str:
        return f"<aclsm.Dictionary of {len(self.atoms)} atoms>"

    @property
    def noise(self) -> float | None:
        """The deviation of white noise by which stepwise codes are found, if it is known."""
        return self.settings.get("coding.noise")

    @property
    def dispersion(self) -> float | None:
        """The same for counts: the size of their negative binomial."""
        return self.settings.get("coding.dispersion")

    def to_frame(self) -> Any:
        """The atoms as a pandas DataFrame, with the names of the atoms and the features."""
        labels = atom_labels(self.atom_names, len(self.atoms))
        return as_frame(self.atoms.copy(), labels, self.feature_names)

    @classmethod
    def load(cls, path: Path, settings: Mapping[str, Any] | None = None) -> Dictionary:
        """Reads a dictionary of the tools, or a plain matrix in any of their formats.

        `settings` says how to read a table, for example {"input.samples": "columns"}.
        """
        stored, extras = OwnedDictionary(), OwnedExtras()
        arguments = (path_argument(path), as_yaml(flattened(settings or {})), stored, extras)
        call_interruptibly(library.aclsm_dictionary_load_with, *arguments, threads=1)
        return cls._from_library(stored, extras)

    @classmethod
    def _from_library(cls, stored: OwnedDictionary, extras: OwnedExtras) -> Dictionary:
        def vector(address: int | None, size: int) -> Floats | None:
            return adopted(stored, address, np.float32, size) if address else None

        metadata = json.loads(extras.metadata)
        made = cls(
            adopted(stored, stored.atoms, np.float32, stored.count, stored.cols),
            mean=vector(stored.mean, stored.cols),
            scale=vector(stored.scale, stored.cols),
            weights=vector(stored.weights, stored.count),
            feature_names=json.loads(stored.input or "{}").get("columns", {}).get("names"),
            atom_names=metadata.get("atom_names"),
        )
        made.settings |= flattened(json.loads(stored.settings or "{}"))
        if stored.weights:
            made.settings.pop("coding.weights", None)  # their checksum
        made._input, made.samples = stored.input, metadata.get("samples")
        for tensor in extras.tensors[: extras.count]:
            if dtype := EVIDENCE.get(name := tensor.name.decode(errors="replace")):
                values = adopted(extras, tensor.values, np.float32, stored.count)
                setattr(made, name, values.astype(dtype))
        return made

    def save(self, path: Path) -> None:
        """Writes a safetensors file for the tools. Raises TauError unless the atoms obey tau."""
        call_interruptibly(
            library.aclsm_dictionary_save_with, path_argument(path), *self._stored(), threads=None
        )

    def _stored(self) -> tuple[StoredDictionary, Extras]:
        atoms = as_rows(self.atoms, "atoms")
        stored = StoredDictionary(count=len(atoms), cols=atoms.shape[1])
        stored.settings, stored.input = as_yaml(self.settings), self._named_input(stored.cols)
        stored.arrays = {"atoms": atoms}  # keeps them alive
        vectors = [
            ("mean", self.mean, stored.cols, "columns"),
            ("scale", self.scale, stored.cols, "columns"),
            ("weights", self.weights, stored.count, "atoms"),
        ]
        for name, values, size, things in vectors:
            if values is not None:
                stored.arrays[name] = as_vector(values, name, size, things)
        for name, array in stored.arrays.items():
            setattr(stored, name, array.ctypes.data)
        return stored, self._extras(stored.count)

    def _named_input(self, cols: int) -> bytes | None:
        """The description of the training data, with the present names of the features."""
        if self._input is None and self.feature_names is None:
            return None
        plain = {"content": "rows", "cols": cols, "grouped": False, "lineage": []}
        described: dict[str, Any] = json.loads(self._input) if self._input else plain
        if self.feature_names is None:
            described.get("columns", {}).pop("names", None)
        else:
            names = checked_names(self.feature_names, "feature_names", cols)
            described["columns"] = described.get("columns", {}) | {"names": names}
        return json.dumps(described).encode()

    def _extras(self, count: int) -> Extras:
        arrays = {
            name: as_vector(values, name, count, "atoms")
            for name in EVIDENCE
            if (values := getattr(self, name)) is not None
        }
        metadata: dict[str, Any] = {} if self.samples is None else {"samples": int(self.samples)}
        if self.atom_names is not None:
            metadata["atom_names"] = checked_names(self.atom_names, "atom_names", count)
        tensors = [Tensor(name.encode(), array.ctypes.data) for name, array in arrays.items()]
        extras = Extras(
            (Tensor * len(arrays))(*tensors), len(arrays), json.dumps(metadata).encode()
        )
        extras.arrays = arrays  # keeps them alive
        return extras


def load(path: Path) -> Floats:
    """The rows of a data file in any of the tools' formats."""
    rows, count, cols = OwnedBlock(), ctypes.c_size_t(), ctypes.c_size_t()
    call_interruptibly(library.aclsm_load, path_argument(path), rows, count, cols, threads=1)
    return adopted(rows, rows.value, np.float32, count.value, cols.value)
