"""The frozen text encoder."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.errors import UserError

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def check_instruction(text: str) -> None:
    if len(text) > (most := MAX_INSTRUCTION_CHARACTERS):
        raise UserError(f"an instruction may have {most} characters, not {len(text)}")


class TextEncoder:
    """`name` is a model on the Hugging Face hub, or a folder that holds one."""

    def __init__(self, name: str, device: torch.device) -> None:
        # Importing transformers takes seconds, which runs without language need not pay.
        import transformers

        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
            self._model: Any = transformers.AutoModel.from_pretrained(name, use_safetensors=True)
        except OSError as error:
            cause = str(error).splitlines()[0]
            raise UserError(f"cannot load the text encoder {name}: {cause}") from None
        self._model.to(device).eval()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        """(tokens, width) features of each text."""
        tokens = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        features = self._model(**tokens.to(self._model.device)).last_hidden_state.float()
        return [row[:n] for row, n in zip(features, tokens["attention_mask"].sum(1), strict=True)]
