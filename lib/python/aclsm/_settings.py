"""The keyword arguments that stand for config keys."""

import json
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np

Settings = dict[str, Any]


class CommonOptions(TypedDict, total=False):
    nonnegative: bool | None
    noise_model: Literal["white", "counts"] | None
    noise: float | None
    dispersion: float | None
    settings: Mapping[str, Any] | None


class MethodOptions(CommonOptions, total=False):
    method: Literal["lasso", "omp", "ormp", "stepwise"] | None
    lam: float | None
    k: int | None
    error: float | None
    ridge: float | None


class CodingOptions(MethodOptions, total=False):
    missing: Literal["refuse", "mask"] | None


class StreamOptions(CodingOptions, total=False):
    tau: float | None
    seed: int | None
    nonnegative_atoms: bool | None
    repair: bool | None


class LearningOptions(StreamOptions, total=False):
    steps: int | None
    batch: int | None


class DiscoveryOptions(CommonOptions, total=False):
    atoms: int | None
    tau: float | None
    seed: int | None
    nonnegative_atoms: bool | None
    restarts: int | None
    max_atoms: int | None
    normalize: Literal["none", "l2", "standardize"] | None


class DictionaryOptions(MethodOptions, total=False):
    tau: float | None
    normalize: Literal["none", "l2", "standardize"] | None


KEYS = {
    "method": "coding.method",
    "lam": "coding.lambda",
    "k": "coding.k",
    "error": "coding.error",
    "ridge": "coding.ridge",
    "nonnegative": "coding.nonnegative",
    "noise_model": "coding.noise_model",
    "noise": "coding.noise",
    "dispersion": "coding.dispersion",
    "missing": "input.missing",
    "tau": "diversity.tau",
    "steps": "dictionary.steps",
    "batch": "dictionary.batch",
    "seed": "seed",
    "nonnegative_atoms": "dictionary.nonnegative",
    "repair": "dictionary.repair",
    "atoms": "dictionary.atoms",
    "restarts": "discover.restarts",
    "max_atoms": "discover.max_atoms",
    "normalize": "input.normalize",
}


def flattened(settings: Mapping[str, Any]) -> Settings:
    """Turns {"coding": {"k": 5}} into {"coding.k": 5}, which may also be given as it is."""
    flat: Settings = {}
    for key, value in settings.items():
        if isinstance(value, Mapping) and "." not in key:
            flat |= {f"{key}.{name}": inner for name, inner in value.items()}
        else:
            flat[key] = value
    return flat


def settings_from(options: Mapping[str, Any], allowed: Any) -> Settings:
    """The config keys for keyword arguments, which the TypedDict `allowed` lists. None is unset."""
    if unknown := options.keys() - allowed.__optional_keys__:
        names = ", ".join(sorted(allowed.__optional_keys__))
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}; the options are {names}")
    named = {KEYS[name]: value for name, value in options.items() if name in KEYS}
    given = {key: value for key, value in named.items() if value is not None}
    return flattened(options.get("settings") or {}) | given


def as_yaml(settings: Settings) -> bytes:
    """JSON is YAML, and the library checks every key and value."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise ValueError(f"{value!r} cannot be the value of a setting")

    return json.dumps(settings, default=plain, ensure_ascii=False).encode()
