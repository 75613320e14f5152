"""Where PyTorch runs, and in which number format."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import torch


def device() -> torch.device:
    """Return the GPU, if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _cpu_has(*features: str) -> bool:
    return device().type == "cpu" and any(map(torch.cpu.get_capabilities().get, features))


def has_bfloat16() -> bool:
    """Without instructions for it, bfloat16 is much slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return _cpu_has("avx512_bf16", "amx_bf16")


def has_int8() -> bool:
    """PyTorch has a fast integer matrix product only for these instructions."""
    return _cpu_has("avx512_vnni")


def mixed_precision() -> AbstractContextManager[object]:
    return torch.autocast(device().type, torch.bfloat16, enabled=has_bfloat16())


@contextmanager
def torch_settings(threads: int) -> Iterator[None]:
    """Set the number of threads and the seed, and give the caller's back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(before)
