"""Runs the benchmarks, on an idle machine, and rewrites docs/performance.md from their results.

Results are kept in OUT/results. Stages that are named run again; without names, those without a
result run, so a run that was stopped goes on where it was.
"""

import argparse
import importlib
import json
import os
import sys
import time
import traceback
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest import mock

import report
from measure import HERE, TRACE, Row, Stage, is_installed

# What holds our code, OpenBLAS and PyTorch's libraries to an instruction set.
ENVIRONMENTS = {
    "AVX-512": {"ACLSM_CODE": "avx512", "OPENBLAS_CORETYPE": "SkylakeX"},
    "AVX2": {
        "ACLSM_CODE": "avx2",
        "OPENBLAS_CORETYPE": "Haswell",
        "ATEN_CPU_CAPABILITY": "avx2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
    },
    "plain": {},
}


@dataclass
class Measurement:
    stage: Stage
    instructions: str

    @property
    def file(self) -> Path:
        return Path("results") / f"{self.stage.name}.{self.instructions}.json"

    def take(self, data: Path) -> None:
        started, rows = time.monotonic(), []
        self.file.unlink(missing_ok=True)
        TRACE.commands.clear()
        TRACE.turns = ""
        with mock.patch.dict(os.environ, ENVIRONMENTS[self.instructions]):
            for row in self.stage.measure(data):
                row.turns, TRACE.turns = TRACE.turns, ""
                print(report.line(row.name, self.instructions, row), flush=True)
                rows.append(asdict(row))
        self.file.write_text(json.dumps(rows))
        if self.stage.topic:
            self.file.with_suffix(".commands").write_text(json.dumps(TRACE.commands))
        print(f"{self.file.stem} took {time.monotonic() - started:.0f} s", flush=True)

    def results(self) -> list[report.Entry]:
        if not self.stage.topic or not self.file.exists():
            return []
        rows = json.loads(self.file.read_text())
        return [report.Entry(self.stage.topic, self.instructions, Row(**row)) for row in rows]


def find_stages() -> dict[str, Stage]:
    modules = [importlib.import_module(path.stem) for path in sorted(HERE.glob("*_stages.py"))]
    return {stage.name: stage for module in modules for stage in getattr(module, "STAGES", [])}


def instruction_sets(stage: Stage) -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    if "avx512bw" in flags:
        return ["AVX-512", "AVX2"] if stage.with_avx2 else ["AVX-512"]
    return ["AVX2" if "avx2" in flags else "plain"]


def main() -> int:
    stages = find_stages()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/experiments.md describes")
    parser.add_argument("out", type=Path)
    parser.add_argument("stages", nargs="*", help=f"any of {', '.join(stages)}")
    parser.add_argument("--page", action="store_true", help="only write the results there are")
    options = parser.parse_intermixed_args()
    if unknown := set(options.stages) - set(stages):
        parser.error(f"no such stage: {', '.join(unknown)}")
    for module in "spams", "torch", "bm3d":
        if not is_installed(module):
            print(f"{module} is not installed, so nothing is compared with it")
    data = options.data.resolve()
    (options.out / "results").mkdir(parents=True, exist_ok=True)
    os.chdir(options.out)

    planned = [Measurement(s, name) for s in stages.values() for name in instruction_sets(s)]

    def missing() -> list[Measurement]:
        return [m for m in planned if not m.stage.is_optional and not m.file.exists()]

    named = [m for name in options.stages for m in planned if m.stage.name == name]
    failures = 0
    for measurement in [] if options.page else named or missing():
        try:
            measurement.take(data)
        except Exception:  # the other stages are still worth running
            traceback.print_exc()
            failures += 1
    if options.page or not missing():
        report.write([entry for measurement in planned for entry in measurement.results()])
    if missing():
        print("not measured yet:", *dict.fromkeys(m.stage.name for m in missing()))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
