"""What every subcommand has: help with examples, a report, colour and progress."""

import contextlib
import os
import pty
import re
import subprocess

import pytest
from support import EXAMPLE, EXAMPLE_FLAGS, PROGRAM, qconv, subcommand

COLOUR = re.compile(r"\x1b\[[\d;]*m")


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    command = [PROGRAM, *map(str, arguments)]
    environment = {"TERM": "xterm", **variables}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # raised once the other end is closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def test_a_run_shows_progress(tmp_path):
    files = ["--inputs", EXAMPLE / "inputs.npz", "--outputs", tmp_path / "out.npz"]
    assert "running 1/2" in on_terminal("run", *EXAMPLE_FLAGS, *files)


def test_a_conversion_shows_progress(tmp_path):
    shown = on_terminal(*EXAMPLE_FLAGS, "--out", tmp_path / "out.onnx")
    assert re.search(r"reading.*rewriting.*writing.*verifying 1/\d+", shown, re.DOTALL)


def test_colour_and_progress_are_for_terminals():
    command = ["compare", *EXAMPLE_FLAGS, "--inputs", EXAMPLE / "inputs.npz"]
    shown, plain = on_terminal(*command), on_terminal(*command, NO_COLOR="1")
    assert COLOUR.search(shown) and "comparing 1/2" in shown
    assert not COLOUR.search(plain) and "comparing 1/2" in plain
    piped = qconv(*command)
    assert plain.rpartition("\x1b[K")[2].replace("\r\n", "\n") == piped.stdout
    assert "\x1b" not in piped.stdout + piped.stderr + on_terminal(*command, TERM="dumb")


@pytest.mark.parametrize(
    "word", ["check", "compare", "diff", "extract", "run", "explain", "targets"]
)
def test_help_has_examples(word):
    process = qconv(word, "--help")
    assert f"Examples:\n  qconv {word}" in process.stdout and "--report" in process.stdout


def test_run_and_targets_write_reports(tmp_path):
    files = ["--inputs", EXAMPLE / "inputs.npz", "--outputs", tmp_path / "out.npz"]
    assert subcommand(tmp_path, "run", *EXAMPLE_FLAGS, *files)[0]["samples"] == 2
    assert "htp-v73" in {row["name"] for row in subcommand(tmp_path, "targets")[0]["targets"]}
    process = qconv("targets", "--report", tmp_path / "page.html")
    assert process.returncode == 2 and "name a .json file" in process.stderr
