"""What this machine has and lacks."""

import platform
import shutil
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

_PACKAGES = (
    "numpy jupyterlab ipywidgets matplotlib nbgrader nbval jupytext spacy tokenizers pooch "
    "scikit-image scikit-learn sacrebleu einops huggingface-hub safetensors"
)


class Finding(NamedTuple):
    subject: str
    detail: str
    fix: str | None = None
    essential: bool = False


def findings() -> Iterator[Finding]:
    yield Finding("Python", f"{platform.python_version()}, {sys.executable}")
    yield _packages()
    try:
        import torch
    except (ImportError, OSError) as error:
        fix = "Install it again with `pip install --force-reinstall torch`."
        yield Finding("PyTorch", f"it does not load ({error}).", fix, essential=True)
        return
    yield Finding("PyTorch", torch.__version__)
    yield from (_gpu(), _compiler(), _cmake(), _corpus(), _gpt2(), _containment())


def _packages() -> Finding:
    missing = [name for name in _PACKAGES.split() if not any(metadata.distributions(name=name))]
    if missing:
        fix = f"Run `pip install {' '.join(missing)}`."
        return Finding("Packages", f"{', '.join(missing)} not installed.", fix, essential=True)
    return Finding("Packages", "all installed")


def _gpu() -> Finding:
    import torch

    from tensortutor.devices import try_gpus

    trial = try_gpus()
    if trial.works:
        return Finding("GPU", torch.cuda.get_device_name())
    if trial.problem:
        return Finding("GPU", f"{trial.problem} The course runs without it.", trial.fix)
    if shutil.which("nvidia-smi") and torch.version.cuda is None:
        fix = "To use the card, install a CUDA build: https://pytorch.org/get-started/locally/"
        return Finding("GPU", "there is an NVIDIA driver, but this PyTorch is CPU-only.", fix)
    return Finding("GPU", "none, and none is needed: chapter 08 simulates one")


def _compiler() -> Finding:
    from tensortutor.cpp import toolchain_status

    status = toolchain_status()
    return Finding("C++ compiler (chapters 09 and 10)", status.detail, status.fix)


def _cmake() -> Finding:
    path, subject = shutil.which("cmake"), "CMake (the end of chapter 10)"
    return Finding(subject, path or "not found.", None if path else "Run `pip install cmake`.")


def _corpus() -> Finding:
    from tensortutor.text import multi30k_status

    status = multi30k_status()
    return Finding("Multi30k (chapter 12)", status.detail, status.fix)


def _gpt2() -> Finding:
    from tensortutor.pretrained import distilgpt2_is_cached

    later = "not here yet: its project will download 353 MB, once"
    return Finding("distilgpt2 (chapter 15)", "downloaded" if distilgpt2_is_cached() else later)


def _containment() -> Finding:
    from grader.sandbox.runner import Runner

    subject = "Containment (for grading a class)"
    with Runner() as runner:
        gaps, may_grade = runner.guards.gaps(), runner.guards.protect_files
    if gaps:
        fix = "Grade on a Linux with user namespaces, or in a throwaway virtual machine."
        if not may_grade:
            fix = (
                "This machine cannot guard your files, so `course grade` will refuse to run. "
                f"{fix} To take the risk here, add --uncontained."
            )
        return Finding(subject, f"students' code could {'; '.join(gaps)}.", fix)
    return Finding(subject, "complete")
