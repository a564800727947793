import json
import os
import subprocess
import sys

import pytest

from tests.collect.oversized import CASES


@pytest.mark.real
def test_input_past_a_limit_is_refused_quickly_and_in_little_memory(tmp_path):
    command = [sys.executable, "-m", "tests.collect.oversized", tmp_path]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"MALLOC_ARENA_MAX": "1"})
    answers = dict(map(json.loads, done.stdout.splitlines()))
    for name, (_, expected) in CASES.items():
        assert expected in answers.get(name, f"{name} was stopped: {done.stderr}")
