"""transformers' `from_pretrained`, safe for a checkpoint of any age."""

from pathlib import Path
from typing import Any
from unittest.mock import patch

import transformers
from transformers import modeling_utils

from harness_baselines.backbones.legacy_format import is_legacy, read_legacy


def from_pretrained(kind: Any, name: str | Path, **options: Any) -> Any:
    """Loads a model quietly. An unused pooler and a missing head are expected, and callers check other weights."""
    stock_reader, verbosity = modeling_utils.load_state_dict, transformers.logging.get_verbosity()

    def read(file: str, *arguments: Any, **more: Any) -> Any:
        return read_legacy(Path(file)) if is_legacy(Path(file)) else stock_reader(file, *arguments, **more)

    transformers.logging.set_verbosity_error()
    try:
        with patch.object(modeling_utils, "load_state_dict", read):  # transformers has no option for this.
            return kind.from_pretrained(name, **options)
    finally:
        transformers.logging.set_verbosity(verbosity)
