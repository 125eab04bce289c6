"""The library as a guest in someone else's process."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import aclsm

LIBRARY = Path(aclsm.__file__).with_name("libaclsm.so")
HEADER = Path(__file__).parents[2] / "lib" / "api" / "aclsm.h"
START = """
import numpy as np
rows = np.random.default_rng(0).standard_normal((20000, 64), np.float32)
"""


def run(code, **environment):
    command = [sys.executable, "-c", START + code]
    subprocess.run(command, env=os.environ | environment, check=True, timeout=120)


def test_it_exports_the_header_and_nothing_else():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
    declared = re.findall(r"^\w.*?\b(aclsm_\w+)\(", HEADER.read_text(), re.M)
    assert sorted(line.split()[-1] for line in listing.splitlines()) == sorted(declared)
    assert "[libaclsm.so.0]" in subprocess.check_output(["readelf", "-d", LIBRARY], text=True)


def test_the_host_keeps_its_thread_counts_and_signal_handlers():
    # The host loads the library's own OpenBLAS and OpenMP first, as Debian's NumPy does.
    run(
        """
import ctypes, re, sys
blas, openmp = ctypes.CDLL("libopenblas.so.0"), ctypes.CDLL("libgomp.so.1")
blas.openblas_set_num_threads(3)
openmp.omp_set_num_threads(3)

def state():
    handlers = [ctypes.create_string_buffer(256) for _ in range(32)]
    for number, action in enumerate(handlers):
        ctypes.CDLL(None).sigaction(number, None, action)
    mask = re.search("SigBlk.*", open("/proc/self/status").read())[0]
    counts = blas.openblas_get_num_threads(), openmp.omp_get_max_threads()
    return counts, mask, [action.raw[:8] for action in handlers]

before = state()
import aclsm
assert state() == before
wide = rows.reshape(-1, 1000)[:400]
aclsm.Constraint(400, 1000, 0.1).step(wide, threads=2)
aclsm.learn(rows, 16, tau=0.3, steps=3, settings={"diversity.penalty": "dpp"}, threads=2)
assert state() == before
assert not {"sklearn", "torch"} & set(sys.modules)
""",
        ACLSM_CODE="avx2",  # with which large products go to OpenBLAS
    )


def test_a_forked_child_can_use_threads_too():
    run("""
import multiprocessing, aclsm
def count(_):
    return aclsm.encode(rows[:1000], rows[:9], lam=9, threads=2).nnz
expected = count(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(count, range(2)) == [expected] * 2
""")


def test_a_child_forked_during_a_call_uses_the_coder_and_refuses_the_learner():
    run("""
import os, signal, threading, time, aclsm
coder, learner = aclsm.Coder(rows[:64], lam=9, threads=2), aclsm.Learner(8, lam=2).update(rows[:50])
expected = coder.encode(rows[:500]).nnz
# The handler of a warning runs inside the library's call, so there the thread can be held.
inside, may_leave = threading.Event(), threading.Event()
def hold(message, context):
    inside.set()
    may_leave.wait()
held = aclsm.Coder(rows[:64], lam=1e9)
handler = aclsm._library.WarningHandler(hold)
aclsm._library.library.aclsm_coder_set_warning_handler(held._handle, handler, None)
thread = threading.Thread(target=held.encode, args=(rows[:500],))
thread.start()
inside.wait()
with learner._turns.lock:
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        ok = held.encode(rows[:500]).nnz == 0 and coder.encode(rows[:500]).nnz == expected
        try:
            learner.update(rows[:50])
        except RuntimeError as failure:
            os._exit(0 if ok and "forked" in str(failure) else 1)
        os._exit(2)
may_leave.set()
assert os.waitpid(child, 0)[1] == 0
""")


def test_products_go_to_openblas_when_the_host_has_loaded_another_blas(tmp_path):
    names = "cblas_sgemm", "cblas_dgemm", "dpotrf_", "dtrtri_", "dlauum_"
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}" for name in names)
    other = tmp_path / "other.so"
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", other]
    subprocess.run(command, input=source, text=True, check=True)
    run(
        f"""
import ctypes
ctypes.CDLL("{other}", ctypes.RTLD_GLOBAL)  # as conda's NumPy loads MKL
import aclsm
assert 0 < aclsm.coherence(rows.reshape(-1, 1000)[:400]) < 0.3
aclsm.learn(rows, 16, steps=2, lam=2, settings={{"diversity": {{"penalty": "dpp", "weight": 1}}}})
""",
        ACLSM_CODE="avx2",
    )


def test_a_decimal_comma_in_the_hosts_locale_changes_nothing(tmp_path):
    definition = tmp_path / "definition"
    definition.write_text('LC_NUMERIC\ndecimal_point ","\nEND LC_NUMERIC\n')
    # It fails for the categories that are left out, but writes the locale.
    subprocess.run(["localedef", "-c", "-i", definition, tmp_path / "comma"], capture_output=True)
    run(
        f"""
import locale, aclsm
locale.setlocale(locale.LC_NUMERIC, "comma")
assert locale.localeconv()["decimal_point"] == ","
aclsm.Dictionary([[1, 0]], lam=0.25).save("{tmp_path}/atoms")
assert aclsm.encode([[1, 0]], aclsm.Dictionary.load("{tmp_path}/atoms")).sum() == 0.75
assert locale.localeconv()["decimal_point"] == ","
""",
        LOCPATH=str(tmp_path),
    )


LONG_CALLS = {
    "learn": "aclsm.learn(rows, 64, steps=10**9)",
    "encode": "aclsm.encode(np.tile(rows, (10, 1)), rows[:2000], lam=1)",
    # Each of these samples takes long, so a whole block of them is too much to wait for.
    "hard": "aclsm.encode(rows.reshape(-1, 640), rows.reshape(-1, 640)[::-1] + 1, lam=1e-3)",
    "discover": "aclsm.discover(rows, restarts=100)",
    "project": "aclsm.project(rows[:4000], 0.13)",
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_other_threads_run_and_ctrl_c_stops_a_long_call(name):
    # The watcher can only send its signal if the call has released the interpreter's lock.
    run(f"""
import os, signal, sys, threading, time, aclsm
signal.signal(signal.SIGINT, signal.default_int_handler)
def watch():
    started = time.process_time()
    while time.process_time() < started + 0.5:
        time.sleep(0.01)
    os.kill(os.getpid(), {int(signal.SIGINT)})
threading.Thread(target=watch).start()
results = []
real_call = aclsm._library.call
def call(*arguments, **options):
    try:
        real_call(*arguments, **options)
    except ValueError as failure:
        results.append(str(failure))
        raise
aclsm._library.call = call
try:
    {LONG_CALLS[name]}
    sys.exit("the call was not interrupted")
except KeyboardInterrupt:
    assert results == ["the call was cancelled"], results
assert aclsm.encode([[1, 0]], [[1, 0]], lam=0.5).sum() == 0.5
""")
