"""What the clients written in Python share. doc/applications.md says what a client does and prints."""

import importlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn, TypeVar

SECONDS = float(os.environ.get("CLIENT_SECONDS", 0))
SKIPPED = 77
Result = TypeVar("Result")
has_failed = False


def skip(missing: str) -> NoReturn:
    print(f"{missing} is not installed", file=sys.stderr)
    sys.exit(SKIPPED)


def need_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        skip(name)


def need_program(name: str) -> str:
    return shutil.which(name) or skip(name)


def run(*command: str | os.PathLike[str]) -> str:
    """Returns what a command printed."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    assert result.returncode == 0, f"{command} ended with {result.returncode}:\n{result.stdout}"
    return result.stdout


def report(name: str, seconds: float, is_right: bool = True) -> None:
    print(f"{name}\t{seconds * 1e3:.4g}" if is_right else f"{name}\twrong", flush=True)
    global has_failed
    has_failed |= not is_right


def best_time(step: Callable[[], Result]) -> tuple[float, Result]:
    """Returns the shortest time that `step` took, and its last result."""
    best, end = float("inf"), None
    while end is None or time.perf_counter() < end:
        start = time.perf_counter()
        result = step()
        best = min(best, time.perf_counter() - start)
        end = end or time.perf_counter() + SECONDS
    return best, result


def measure(name: str, step: Callable[[], Result], is_right: Callable[[Result], bool]) -> None:
    seconds, result = best_time(step)
    report(name, seconds, is_right(result))


def finish() -> NoReturn:
    sys.exit(has_failed)
