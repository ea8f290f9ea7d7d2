"""What there is to compute on: cores, and perhaps a GPU."""

import functools
import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from wordbench.errors import InputError

if TYPE_CHECKING:
    import torch


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def resolve_device(wanted: str) -> str:
    """Turn `auto`, `cpu` or `cuda` into `cpu` or `cuda`."""
    if wanted not in ("auto", "cpu", "cuda"):
        raise InputError(f"device should be auto, cpu or cuda, and is {wanted!r}.")
    if wanted != "cpu" and _has_gpu():
        return "cuda"
    if wanted == "cuda":
        raise InputError("The device cuda was asked for, and torch finds no GPU.")
    return "cpu"


def fast_float(device: str) -> "torch.dtype":
    """bfloat16 is faster only where the hardware has it."""
    import torch

    has_it = (
        torch.cuda.is_bf16_supported if device == "cuda" else torch.cpu._is_avx512_bf16_supported
    )
    return torch.bfloat16 if has_it() else torch.float32


def _has_gpu() -> bool:
    # Importing torch takes seconds, so look for a driver first.
    if not (Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi")) or not find_spec(
        "torch"
    ):
        return False
    import torch

    return bool(torch.cuda.is_available())
