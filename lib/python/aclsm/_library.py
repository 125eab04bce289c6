"""The functions of aclsm.h, and the two ways to call them."""

import ctypes
import itertools
import operator
import sys
import threading
import traceback
import warnings
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

TAU_UNMET = 3


class TauError(ValueError):
    """No rows of this shape were found that obey tau."""


class AclsmWarning(UserWarning):
    """What the tools would print as a warning."""


class Error(ctypes.Structure):
    _fields_ = [("message", ctypes.c_char * 2048)]


class MeasuredAngles(ctypes.Structure):
    _fields_ = [
        ("coherence", c_double),
        ("mean_abs_cosine", c_double),
        ("welch_bound", c_double),
        ("pairs", c_size_t),
        ("tight_pairs", c_size_t),
    ]


class Layout(ctypes.Structure):
    _fields_ = [("run", c_size_t), ("row_stride", c_ssize_t), ("run_stride", c_ssize_t)]


class StoredDictionary(ctypes.Structure):
    _fields_ = [
        ("atoms", c_void_p),
        ("count", c_size_t),
        ("cols", c_size_t),
        ("mean", c_void_p),
        ("scale", c_void_p),
        ("weights", c_void_p),
        ("settings", c_char_p),
        ("input", c_char_p),
    ]


class Tensor(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("values", c_void_p)]


class Extras(ctypes.Structure):
    _fields_ = [("tensors", POINTER(Tensor)), ("count", c_size_t), ("metadata", c_char_p)]


class Step(ctypes.Structure):
    _fields_ = [("objective", c_double), ("change", c_double)]


class LearnerSummary(ctypes.Structure):
    _fields_ = [
        (name, c_size_t) for name in ("atom_count", "cols", "steps", "samples", "moved_atoms")
    ]


class Codes(ctypes.Structure):
    _fields_ = [
        ("count", c_size_t),
        ("starts", c_void_p),
        ("atoms", c_void_p),
        ("values", c_void_p),
    ]


WarningHandler = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)
MATRIX = [c_void_p, c_size_t, c_size_t]
NEW_HANDLE = POINTER(c_void_p)
DICTIONARY = [POINTER(StoredDictionary), POINTER(Extras)]

# These return a status, and take an aclsm_error after the arguments that are listed.
FALLIBLE: dict[str, list[Any]] = {
    "load": [c_char_p, NEW_HANDLE, POINTER(c_size_t), POINTER(c_size_t)],
    "learn_from": [*MATRIX, c_char_p, c_void_p, c_void_p, c_void_p, c_size_t],
    "learner_new": [NEW_HANDLE, *MATRIX, c_char_p, c_void_p, c_void_p, c_size_t],
    "learner_update": [c_void_p, c_void_p, c_size_t, POINTER(Step)],
    "learner_atoms": [c_void_p, c_void_p],
    "learner_check": [c_void_p],
    "learner_save": [c_void_p, c_char_p],
    "learner_load": [NEW_HANDLE, c_char_p],
    "discover": [*MATRIX, c_char_p, *DICTIONARY, NEW_HANDLE],
    "check_settings": [c_char_p],
    "dictionary_load_with": [c_char_p, c_char_p, *DICTIONARY],
    "dictionary_save_with": [c_char_p, *DICTIONARY],
    "coder_with": [NEW_HANDLE, *DICTIONARY, c_char_p],
    "coder_set_weights": [c_void_p, c_void_p, c_size_t],
    "coder_set_candidates": [c_void_p, c_void_p, c_size_t],
    "encode": [c_void_p, c_void_p, c_size_t, c_void_p],
    "encode_sparse": [c_void_p, c_void_p, c_size_t, POINTER(Codes)],
    "measure": [*MATRIX, c_double, POINTER(MeasuredAngles)],
    "project_as": [*MATRIX, c_double, c_int],
    "constraint_new": [NEW_HANDLE, c_size_t, c_size_t, c_double],
    "constraint_step": [c_void_p, c_void_p, POINTER(Layout), POINTER(c_size_t)],
}
INFALLIBLE: dict[str, tuple[Any, list[Any]]] = {
    "version": (c_char_p, []),
    "set_caller_threads": (None, [c_int]),
    "set_cancel_flag": (None, [POINTER(c_int)]),
    "set_warning_handler": (None, [WarningHandler, c_void_p]),
    "free": (None, [c_void_p]),
    "dictionary_free": (None, [POINTER(StoredDictionary)]),
    "codes_free": (None, [POINTER(Codes)]),
    "extras_free": (None, [POINTER(Extras)]),
    "learner_describe": (None, [c_void_p, POINTER(LearnerSummary)]),
    "learner_free": (None, [c_void_p]),
    "coder_set_warning_handler": (None, [c_void_p, WarningHandler, c_void_p]),
    "coder_noise": (c_double, [c_void_p]),
    "coder_free": (None, [c_void_p]),
    "constraint_interval": (c_size_t, [c_void_p]),
    "constraint_free": (None, [c_void_p]),
}


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).with_name("libaclsm.so")))
    fallible = {name: (c_int, [*types, POINTER(Error)]) for name, types in FALLIBLE.items()}
    for name, (result, arguments) in (fallible | INFALLIBLE).items():
        function = getattr(loaded, f"aclsm_{name}")
        function.restype = result
        function.argtypes = arguments
    return loaded


library = _load()
__version__: str = library.aclsm_version().decode()


# Each of these frees the library's memory when it is collected. A running call holds a reference.


class OwnedBlock(c_void_p):
    free = library.aclsm_free

    def __del__(self) -> None:
        self.free(self)


class OwnedCoder(OwnedBlock):
    free = library.aclsm_coder_free


class OwnedLearner(OwnedBlock):
    free = library.aclsm_learner_free


class OwnedConstraint(OwnedBlock):
    free = library.aclsm_constraint_free


class OwnedCodes(Codes):
    free = library.aclsm_codes_free

    def __del__(self) -> None:
        self.free(self)


class OwnedDictionary(StoredDictionary):
    free = library.aclsm_dictionary_free

    def __del__(self) -> None:
        self.free(self)


class OwnedExtras(Extras):
    free = library.aclsm_extras_free

    def __del__(self) -> None:
        self.free(self)


def failure_of(status: int, error: Error) -> ValueError:
    kind = TauError if status == TAU_UNMET else ValueError
    return kind(error.message.decode(errors="replace"))


def give_warnings(messages: list[bytes]) -> None:
    for message in dict.fromkeys(messages):
        warnings.warn(message.decode(errors="replace"), AclsmWarning, stacklevel=user_level())


def call(function: Any, *arguments: object, threads: int | None = 1) -> None:
    """Calls a function that returns a status, on this thread. `threads=None` takes all CPUs."""
    if threads is not None and operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, or None for all CPUs, not {threads}")
    error = Error()
    library.aclsm_set_caller_threads(threads or 0)
    try:
        status = function(*arguments, error)
    finally:
        library.aclsm_set_caller_threads(-1)
    if status != 0:
        raise failure_of(status, error)


def call_interruptibly(function: Any, *arguments: object, threads: int | None) -> None:
    """The same for a call that may be long.

    Python runs signal handlers only between its own instructions, so the call gets another thread
    while this one waits. OpenMP's team ends with that thread, which also keeps fork() safe.
    """
    cancelled = c_int(0)
    finished = threading.Event()
    failures: list[Exception] = []
    messages: list[bytes] = []
    handler = WarningHandler(lambda message, _: messages.append(message))

    def work() -> None:
        try:
            library.aclsm_set_cancel_flag(cancelled)
            library.aclsm_set_warning_handler(handler, None)
            call(function, *arguments, threads=threads)
        except Exception as failure:
            failures.append(failure)
        finally:
            finished.set()

    worker = threading.Thread(target=work, name="aclsm", daemon=True)
    try:
        worker.start()
        finished.wait()
    finally:
        cancelled.value = 1
        if worker.is_alive():
            worker.join()
    if failures:
        raise failures.pop()
    give_warnings(messages)


def user_level() -> int:
    """The caller's stack level of the nearest code outside this package."""
    frames = traceback.walk_stack(sys._getframe(1))
    is_ours = (frame.f_globals.get("__package__") == __package__ for frame, _ in frames)
    return 1 + sum(itertools.takewhile(bool, is_ours))
