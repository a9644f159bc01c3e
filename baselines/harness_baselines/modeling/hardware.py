"""What this machine can do, and so how models run on it."""

import os
import shutil
import sysconfig
import time
import warnings
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import torch
from psutil import virtual_memory

from harness.core import HarnessError
from harness.support.terminal import log

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_log_once = cache(log)


@cache
def has_flash_attention(device: torch.device) -> bool:
    return torch.cuda.get_device_capability(device) >= (8, 0) and torch.backends.cuda.is_flash_attention_available()


@cache
def has_onednn(dtype: torch.dtype) -> bool:
    """Whether the CPU's matrix library has kernels of its own for this type."""
    x86 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return x86 and (dtype == torch.float32 or (dtype == torch.bfloat16 and torch.cpu._is_avx512_bf16_supported()))


@cache
def can_compile(device: torch.device) -> bool:
    return device.type == "cuda" and not _lacking_to_compile(device)


def _lacking_to_compile(device: torch.device) -> str | None:
    """Triton builds its launchers as extensions of Python."""
    needs = {
        "a Volta or newer card": torch.cuda.get_device_capability(device) >= (7, 0),
        "Triton": find_spec("triton"),
        "a C compiler": any(shutil.which(name) for name in (os.environ.get("CC", "gcc"), "clang")),
        "Python.h (python3-dev)": Path(sysconfig.get_path("include"), "Python.h").exists(),
    }
    return next((name for name, present in needs.items() if not present), None)


def driver_fault() -> str | None:
    """Why torch cannot reach a GPU that the machine has. `is_available` gives no reason, but starting CUDA does."""
    with warnings.catch_warnings(record=True, action="always") as warned:
        if torch.cuda.is_available() or not torch.version.cuda:
            return None
        reasons = [str(each.message) for each in warned]
        try:
            torch.cuda.init()
        except (RuntimeError, AssertionError) as error:
            reasons.append(str(error))
    if not any("too old" in reason for reason in reasons):
        return None
    return (
        f"The NVIDIA driver is too old for this torch, which was built for CUDA {torch.version.cuda}. Update the "
        "driver, or install a torch for the CUDA version that `nvidia-smi` shows."
    )


def has_gpu() -> bool:
    """A GPU that torch cannot reach is reported and left unused. One that it has no kernels for is refused."""
    if fault := driver_fault():
        _log_once(f"{fault} Until then, only the CPU is used.", "yellow")
    if fault or not torch.cuda.is_available():
        return False
    with warnings.catch_warnings(action="ignore"):  # torch's own account of the same takes a page.
        capability, built = torch.cuda.get_device_capability(), torch.cuda.get_arch_list()
    if torch.version.cuda and built and not any(_runs_on(name, capability) for name in built):
        raise HarnessError(
            f"This torch has no kernels for the {torch.cuda.get_device_name()}, whose architecture is "
            f"sm_{capability[0]}{capability[1]}; it has {', '.join(built)}. Install a torch that was built for the "
            'card, or set CUDA_VISIBLE_DEVICES="" to use the CPU.'
        )
    return True


def _runs_on(architecture: str, capability: tuple[int, int]) -> bool:
    """Machine code (sm_86) runs on later cards of its own generation, and PTX (compute_86) on all later cards."""
    kind, _, number = architecture.partition("_")
    built = divmod(int(number.rstrip("af")), 10)
    return built <= capability and (kind == "compute" or built[0] == capability[0])


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or "allocate memory" in str(error)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    """The type of activations. Trained weights and the optimiser are always fp32."""
    graphs: bool = False

    @classmethod
    def detect(cls, precision: str = "auto", packed: bool = True) -> "Hardware":
        """A model that is not `packed` has no fixed shapes for graphs, and may overflow in fp16."""
        if has_gpu():
            capability = torch.cuda.get_device_capability()
            best = "bf16" if capability >= (8, 0) else "fp16" if capability >= (7, 0) and packed else "fp32"
            device = torch.device("cuda", torch.cuda.current_device())
        else:
            best = "bf16" if torch.cpu._is_avx512_bf16_supported() else "fp32"  # Emulated bf16 is slower than fp32.
            device = torch.device("cpu")
        return cls(device, _DTYPES[best if precision == "auto" else precision], graphs=packed and device.type == "cuda")

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def name(self) -> str:
        device = torch.cuda.get_device_name(self.device) if self.on_gpu else f"CPU, {torch.get_num_threads()} threads"
        return f"{device}, {str(self.dtype).removeprefix('torch.')}"

    @property
    def decoding_memory(self) -> int:
        """Bytes for one batch of a search. It is fixed for a device, so that batches do not vary with its load."""
        return self.memory // 3 if self.on_gpu else 2**31

    @property
    def memory(self) -> int:
        return torch.cuda.get_device_properties(self.device).total_memory if self.on_gpu else virtual_memory().total

    def abilities(self) -> dict[str, str]:
        used = {
            "flash attention": self.on_gpu and has_flash_attention(self.device),
            "compilation": can_compile(self.device),
            "CUDA graphs": self.graphs,
        }
        answers = {name: "yes" if on else "no" for name, on in used.items() if self.on_gpu}
        if self.on_gpu and (lacking := _lacking_to_compile(self.device)):
            answers["compilation"] = f"no, for lack of {lacking}"
        return {"device": self.name} | answers

    def operations_per_second(self) -> float:
        """The measured rate of a matrix product of a transformer layer's size."""
        rows, repeats = (8192, 20) if self.on_gpu else (512, 2)
        left, right = (torch.ones(size, 768, device=self.device, dtype=self.dtype) for size in (rows, 3072))
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            for _ in range(repeats):
                product = left @ right.T
            product[0, 0].item()
            seconds.append(time.perf_counter() - began)
        return 2 * repeats * rows * right.numel() / min(seconds)
