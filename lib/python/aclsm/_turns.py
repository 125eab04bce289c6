"""Locks for objects that serve one call at a time, which stay usable after fork()."""

import os
import threading
import weakref

_all: "weakref.WeakSet[Turns]" = weakref.WeakSet()


class Turns:
    """`was_cut` is set in a child that was forked while another thread held the lock.

    That thread does not exist in the child, so its call will never end, and the library's object
    may be half changed.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.was_cut = False
        _all.add(self)


def _renew_locks() -> None:
    for turns in _all:
        turns.was_cut |= turns.lock.locked()
        turns.lock = threading.Lock()


os.register_at_fork(after_in_child=_renew_locks)
