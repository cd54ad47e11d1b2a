"""Run the test suites, as released or under the sanitizers."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.devtool.build import ADDRESSES, JOBS, RELEASE, THREADS, Flavour, build
from tools.devtool.process import succeeds

# One process for each core. Tests of one `xdist_group` share a process, and so its fixtures.
PYTEST = ("-m", "pytest", "-q", f"--numprocesses={JOBS}", "--dist=loadgroup")

# A finding must not pass for one of qconv's own exit statuses. The installed libraries do not mark
# the spare room of their containers, so that check would blame correct code.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "exitcode=66:detect_container_overflow=0:malloc_context_size=8",
    "UBSAN_OPTIONS": "exitcode=66:print_stacktrace=1",
    "TSAN_OPTIONS": "halt_on_error=1",
}


def run_suites(flavour: Flavour, threads_flavour: Flavour) -> bool:
    os.environ["QCONV"] = flavour.program("qconv")
    suites = [
        ["python", *PYTEST, "tests/end_to_end"],
        [flavour.program("qconv_tests"), "--gtest_brief=1"],
        [threads_flavour.program("qconv_thread_tests"), "--gtest_brief=1"],
    ]
    with ThreadPoolExecutor(2) as pool:
        return all(list(pool.map(lambda command: succeeds(*command), suites)))


def test(prefix: Path) -> bool:
    build(prefix, "all")
    return run_suites(RELEASE, RELEASE)


def test_sanitized(prefix: Path) -> bool:
    build(prefix, "all", ADDRESSES)
    build(prefix, "qconv_thread_tests", THREADS)
    os.environ.update(SANITIZER_OPTIONS, QCONV_SANITIZED="1")
    return run_suites(ADDRESSES, THREADS)
