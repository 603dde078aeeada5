"""What the clients written in Python share. doc/applications.md says what a client does and prints."""

import importlib
import os
import shutil
import subprocess
import sys
import time

SECONDS = float(os.environ.get("CLIENT_SECONDS", 0))
SKIPPED = 77


def skip(missing):
    print(f"{missing} is not installed", file=sys.stderr)
    sys.exit(SKIPPED)


def need_module(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return skip(name)


def need_program(name):
    return shutil.which(name) or skip(name)


def run(*command):
    """Returns what a command printed."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    assert result.returncode == 0, f"{command} ended with {result.returncode}:\n{result.stdout}"
    return result.stdout


def report(name, seconds, is_right=True):
    print(f"{name}\t{seconds * 1e3:.4g}" if is_right else f"{name}\twrong", flush=True)
    global has_failed
    has_failed |= not is_right


def best_time(step):
    """Returns the shortest time that `step` took, and its last result."""
    best, end = float("inf"), None
    while end is None or time.perf_counter() < end:
        start = time.perf_counter()
        result = step()
        best = min(best, time.perf_counter() - start)
        end = end or time.perf_counter() + SECONDS
    return best, result


def measure(name, step, is_right):
    seconds, result = best_time(step)
    report(name, seconds, is_right(result))


def finish():
    sys.exit(has_failed)


has_failed = False
