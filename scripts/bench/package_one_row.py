"""Times Coder.encode on one row at a time, as package_one_row.c times the library. Prints JSON."""

import json
import sys
import time

import numpy as np
from measure import Result

import aclsm


def main(atoms_path: str, samples_path: str) -> Result:
    coder, samples = aclsm.Coder(np.load(atoms_path), threads=1), np.load(samples_path)
    rows = list(samples[:, None])
    result = {"nonzeros": coder.encode(samples).nnz / len(rows)}
    for form, dense in ("dense", True), ("sparse", False):
        started = time.process_time()
        for row in rows:
            coder.encode(row, dense=dense)
        result[form] = (time.process_time() - started) / len(rows)
    return result


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
