"""The constraint on one matrix of weights, for a training loop that has its own optimizer."""

import ctypes
import math
import threading

import numpy as np

from ._angles import project
from ._arrays import Floats
from ._library import Layout, OwnedConstraint, call, library


def strides_of(weights: Floats) -> Layout:
    """Describes rows as runs of neighbouring values, whose order within a row does not matter."""
    strides = [stride // weights.itemsize for stride in weights.strides]
    axes = sorted(zip(strides[1:], weights.shape[1:], strict=True))
    run, runs, run_stride = 1, 1, 0
    for stride, size in axes:
        if size == 1:
            continue
        if runs == 1 and stride == run:
            run *= size
        elif runs == 1:
            runs, run_stride = size, stride
        elif stride == runs * run_stride:
            runs *= size
        else:
            raise ValueError(f"weights with the strides {weights.strides} cannot change in place")
    return Layout(run, strides[0], run_stride)


class Constraint:
    """Keeps |cos| <= tau between the `rows` units of a matrix, each of `cols` weights.

    Call finish() on the first weights, step() after each step of the optimizer, and finish() at
    the end. Both change a float32 array in place. Its first axis counts the units, so pass `w.T`
    where they are columns. A step depends on the weights alone, so there is no state to save.
    """

    def __init__(self, rows: int, cols: int, tau: float) -> None:
        if rows < 1 or cols < 1:
            raise ValueError("the matrix is empty")
        self.rows, self.cols, self.tau = rows, cols, float(tau)
        self._lock = threading.Lock()
        self._handle = OwnedConstraint()
        call(library.aclsm_constraint_new, self._handle, rows, cols, self.tau)

    def __reduce__(self) -> tuple[type["Constraint"], tuple[int, int, float]]:
        return type(self), (self.rows, self.cols, self.tau)

    def step(self, weights: Floats, *, threads: int | None = None) -> int:
        """Turns apart the units whose |cos| passed tau + 0.001, and returns how many changed."""
        self._check(weights)
        turned = ctypes.c_size_t()
        arguments = (self._handle, weights.ctypes.data, strides_of(weights), turned)
        with self._lock:
            call(library.aclsm_constraint_step, *arguments, threads=threads)
        return turned.value

    @property
    def interval(self) -> int:
        """How many steps of the optimizer our trainers would let pass before the next step()."""
        with self._lock:
            return int(library.aclsm_constraint_interval(self._handle))

    def finish(self, weights: Floats, *, threads: int | None = None) -> None:
        """Makes |cos| <= tau + 1e-6 hold, or raises TauError and changes nothing."""
        self._check(weights)
        weights[...] = project(weights, self.tau, threads=threads)

    def _check(self, weights: Floats) -> None:
        is_float32 = isinstance(weights, np.ndarray) and weights.dtype == np.float32
        if not (is_float32 and weights.flags.writeable and weights.flags.aligned):
            raise ValueError("weights must be a writable float32 array, since they change in place")
        if weights.shape[:1] != (self.rows,) or math.prod(weights.shape[1:]) != self.cols:
            raise ValueError(
                f"weights have the shape {weights.shape}, but the constraint is for "
                f"{self.rows} units of {self.cols} values"
            )
