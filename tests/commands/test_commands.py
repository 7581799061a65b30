import os
import subprocess
import sys

import click
import pytest
from command_support import tensortutor

from grader.cli import course, main
from grader.paths import chapter_notebooks

COMMANDS = [[name] for name in main.list_commands(click.Context(main))]
COMMANDS += [["course", name] for name in course.list_commands(click.Context(course))]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_every_command_has_help(command):
    result = tensortutor(*command, "--help")
    assert result.exit_code == 0 and f"{' '.join(command)} [OPTIONS]" in result.output


def test_start_adds_what_is_missing_and_keeps_what_is_there(tmp_path):
    work = tmp_path / "my course"
    assert tensortutor("start", work).exit_code == 0
    first, second, *_ = chapter_notebooks(work)
    first.write_text("my answers")
    fresh = second.read_bytes()
    second.unlink()
    assert "Copied 1 file" in tensortutor("start", work).output
    assert first.read_text() == "my answers"
    assert second.read_bytes() == fresh


@pytest.mark.parametrize("inside", ["", "folder"])
def test_start_names_a_path_that_cannot_be_a_folder(tmp_path, inside):
    (tmp_path / "file").write_text("kept")
    result = tensortutor("start", tmp_path / "file" / inside)
    assert result.exit_code == 1 and str(tmp_path / "file") in result.output


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_piped_output_is_utf8_whatever_the_code_page(tmp_path, encoding):
    command = [sys.executable, "-m", "grader", "start", tmp_path / "Łucja ✗"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert "Łucja ✗" in said.decode()


def test_doctor_names_what_is_missing_and_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", str(tmp_path / "nothing"))
    monkeypatch.setenv("TENSORTUTOR_MULTI30K", str(tmp_path))
    result = tensortutor("doctor")
    assert result.exit_code == 0
    for part in ("✓ PyTorch", "✗ C++ compiler", "g++", "✗ Multi30k", "TENSORTUTOR_MULTI30K"):
        assert part in result.output


def test_doctor_does_not_trust_a_card_that_runs_nothing(monkeypatch):
    def fail(*sizes, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    monkeypatch.setattr("torch.ones", fail)
    result = tensortutor("doctor")
    assert result.exit_code == 0 and "✗ GPU" in result.output and "too old" in result.output


@pytest.mark.slow
def test_a_course_can_be_made_without_activating_the_environment(tmp_path):
    command = [sys.executable, "-m", "grader", "course", "init", tmp_path, "--chapters", "1"]
    subprocess.run(command, env={**os.environ, "PATH": os.defpath}, check=True)
    assert (tmp_path / "gradebook.db").is_file()
