"""What one candidate may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: float = 3
    """CPU time that every candidate gets."""
    reference_factor: float = 20
    """It gets this many times the reference's time if that is more, up to `most_seconds`."""
    most_seconds: float = 30
    wall_factor: float = 10
    """Wall time, as a multiple of the CPU limit. It only stops candidates that sleep."""
    compile_seconds: float = 60
    memory: int = 1536 * 2**20
    file_size: int = 16 * 2**20
    """The most bytes of each file and each output stream. The scratch folder may hold four times as much."""
    files: int = 256
    threads: int = 64
    kept_errors: int = 16_384
    """The bytes that are kept of the error stream's start and end together."""
    checked: bool = False
    """Whether programs are built to stop at undefined behaviour."""

    def seconds_beside(self, reference_seconds: float) -> float:
        """Returns the CPU time of a candidate whose reference takes this long."""
        return min(self.most_seconds, max(self.seconds, self.reference_factor * reference_seconds))
