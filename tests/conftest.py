import json
import subprocess

import numpy as np
import pytest


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """Runs a tool in an empty folder and returns its report, or its message if it must fail."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments, status=0, **settings):
        command = [name, *map(str, arguments), "--json"]
        for key, value in settings.items():
            command += ["-s", f"{key.replace('__', '.')}={json.dumps(value)}"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return run


@pytest.fixture
def coherence():
    def measure(rows):
        rows = rows.reshape(len(rows), -1).astype(np.float64)
        units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return np.abs(np.triu(units @ units.T, 1)).max()

    return measure
