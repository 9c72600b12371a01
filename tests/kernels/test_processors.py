"""The kernels give the same answers on other processors, and on any number of threads."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite.binding import get_host_cpu_features

ROOT = Path(__file__).parents[2]
FOLDERS = ["tests/search", "tests/maps", "tests/method"]  # whole, so that no new test is left out
AVX2 = "+avx,+avx2,+bmi,+bmi2,+fma,+lzcnt,+popcnt"
AVX512 = AVX2 + ",+avx512f,+avx512bw,+avx512dq,+avx512vl"
# Each is numba's name for a processor, its features, the threads to run on, and the tests to run.
COMPUTERS = {
    "AVX2": ("haswell", AVX2, "7", FOLDERS),
    "generic x86-64": ("generic", "", "1", FOLDERS),
    # These differ from the usual ones only in how they multiply bytes.
    "AVX2 with VNNI": ("alderlake", AVX2 + ",+avxvnni", "2", ["tests/search/test_wide.py"]),
    "AVX-512 without VNNI": ("skylake-avx512", AVX512, "2", ["tests/search/test_wide.py"]),
}


@pytest.mark.slow
@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs x86-64")
@pytest.mark.parametrize("computer", COMPUTERS)
def test_the_kernels_pass_their_tests_on(computer, cache):
    name, features, threads, tests = COMPUTERS[computer]
    if not all(get_host_cpu_features().get(flag[1:]) for flag in features.split(",") if flag):
        pytest.skip(f"this processor cannot run {computer}")
    env = os.environ | {
        "NUMBA_CPU_NAME": name,
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_NUM_THREADS": threads,
        "NUMBA_CACHE_DIR": str(cache.mkdir(f"numba-{name}")),
    }

    def run(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    target = "from knn_core.kernels.vectors import CPU_FEATURES; print(*CPU_FEATURES, sep=',')"
    assert run("-c", target) == features
    run("-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", "-m", "not slow", *tests)
