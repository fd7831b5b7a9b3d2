"""Frozen text encoders: a transformer from the Hugging Face hub, CLIP, or word vectors."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from textwrap import shorten
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor

from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.errors import ModelUnavailable, UserError, unknown_name
from avlen_core.files import as_path
from avlen_core.pretrained import CLIP_MODEL, TEXT_ENCODER

DEFAULT_TEXT_ENCODER = TEXT_ENCODER.source
FOLDER_VARIABLE = "AVLEN_TEXT_ENCODER"
CLIP = "open_clip:"
WORD_VECTORS = "vectors:"
_KEPT_TEXTS = 512


def check_instruction(text: str) -> None:
    if len(text) > (most := MAX_INSTRUCTION_CHARACTERS):
        raise UserError(f"an instruction may have {most} characters, not {len(text)}")
    # Python hands over the bytes that it could not decode as lone surrogates.
    if re.search("[\ud800-\udfff]", text):
        raise UserError("an instruction must be UTF-8 text, and this one has other bytes")


class TextEncoder(ABC):
    @abstractmethod
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        """(tokens, width) features of each text."""

    def pooled(self, texts: Sequence[str]) -> list[Tensor]:
        """(1, width) for each text. Word vectors stay apart, as their mean would lose the order."""
        return [tokens.mean(0, keepdim=True) for tokens in self(texts)]


def load_text_encoder(name: str, device: torch.device) -> TextEncoder:
    """`open_clip:MODEL/WEIGHTS`, `vectors:FILE`, or a Hugging Face model's name or folder."""
    if name.startswith(CLIP):
        architecture, _, weights = name.removeprefix(CLIP).partition("/")
        return _Clip(architecture, weights, device)
    if name.startswith(WORD_VECTORS):
        return _WordVectors(Path(name.removeprefix(WORD_VECTORS)).expanduser(), device)
    if folder := os.environ.get(FOLDER_VARIABLE):
        # It may hold any model. `transformers` can load that, or say what is wrong.
        with suppress(Exception):
            if name == DEFAULT_TEXT_ENCODER:
                return _Default(as_path(folder), device)
        return _HubModel(name, str(as_path(folder)), device)
    if name != DEFAULT_TEXT_ENCODER:
        return _HubModel(name, str(as_path(name)), device)
    place = _default_folder()
    try:
        return _Default(place, device)
    except Exception as error:  # Each file's parser fails in its own ways.
        raise TEXT_ENCODER.damaged(place, error) from None


def _default_folder() -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        return TEXT_ENCODER.path()
    except ModelUnavailable as error:
        # A robot with no network may have only the copy that an earlier release cached.
        earlier = try_to_load_from_cache(DEFAULT_TEXT_ENCODER, "model.safetensors")
        if isinstance(earlier, str):
            return Path(earlier).parent
        raise ModelUnavailable(f"{error}. Or {_by_hand(DEFAULT_TEXT_ENCODER)}") from None


def _by_hand(name: str) -> str:
    return f"copy {name} from Hugging Face into a folder and name that in {FOLDER_VARIABLE}"


class _Default(TextEncoder):
    def __init__(self, folder: Path, device: torch.device) -> None:
        from avlen_core.agent.language.minilm import MiniLM

        self._model = model = MiniLM(folder, device)
        # Short instructions recur, and each costs as much as two steps of a search.
        self._encode_one = lru_cache(_KEPT_TEXTS)(lambda text: model([text])[0])
        # A weight that is missing shows now, and not at the first answer.
        self([""])

    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        return [self._encode_one(texts[0]).clone()] if len(texts) == 1 else self._model(texts)


class _HubModel(TextEncoder):
    def __init__(self, name: str, source: str, device: torch.device) -> None:
        # Importing transformers takes seconds, which runs without language need not pay.
        import transformers

        transformers.logging.disable_progress_bar()
        # What is cached is used as it is. Asking the hub would stall a robot that has no network.
        for offline in (True,) if Path(source).is_dir() else (True, False):
            try:
                if not offline:
                    _reach_hub(source)
                options: dict[str, Any] = {"local_files_only": offline}
                self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source, **options)
                self._model: Any = transformers.AutoModel.from_pretrained(
                    source, **options, use_safetensors=True
                )
                break
            except (ImportError, OSError, ValueError, SafetensorError) as error:
                cause = shorten(str(error), 120)
        else:
            raise UserError(
                f"cannot load the text encoder {source} ({cause}). Run once with a network, or "
                f"{_by_hand(name)}"
            )
        self._model.to(device).eval()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        tokens = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        features = self._model(**tokens.to(self._model.device)).last_hidden_state.float()
        return [row[:n] for row, n in zip(features, tokens["attention_mask"].sum(1), strict=True)]


def _reach_hub(name: str) -> None:
    """One try, as `transformers` and `open_clip` would retry a missing network for a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        with suppress(HfHubHTTPError):
            get_hf_file_metadata(hf_hub_url(name, "config.json"))
    # The hub's HTTP library, and with it the type of these errors, changes between its versions.
    except Exception as error:
        raise OSError(error) from error


def _has_cached_clip(repository: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    files = "open_clip_model.safetensors", "open_clip_pytorch_model.bin"
    return any(isinstance(try_to_load_from_cache(repository, file), str) for file in files)


def _pinned_clip() -> str:
    """Its file. Empty if an earlier release has cached another copy, which open_clip finds."""
    if _has_cached_clip(CLIP_MODEL.source) and not CLIP_MODEL.local():
        return ""
    return str(CLIP_MODEL.path() / CLIP_MODEL.files[0])


class _Clip(TextEncoder):
    """`weights` is one of open_clip's tags for the architecture, or a safetensors file."""

    def __init__(self, architecture: str, weights: str, device: torch.device) -> None:
        instead = f"or train with --text-encoder {DEFAULT_TEXT_ENCODER}"
        try:
            import open_clip
        except ImportError:
            raise UserError(f"CLIP needs open_clip: install the extra `clip`, {instead}") from None
        if architecture not in open_clip.list_models():
            raise unknown_name("CLIP model", architecture, open_clip.list_models())
        tags = open_clip.list_pretrained_tags_by_model(architecture)
        if weights not in tags and not weights.endswith(".safetensors"):
            raise unknown_name("CLIP weights", weights, [*tags, "FILE.safetensors"])
        # A name that ends in a slash is a repository whose files have open_clip's usual names.
        repository = open_clip.get_pretrained_cfg(architecture, weights).get("hf_hub", "")
        try:
            if repository == f"{CLIP_MODEL.source}/":
                weights = _pinned_clip() or weights
            elif repository.endswith("/") and not _has_cached_clip(repository[:-1]):
                _reach_hub(repository[:-1])
            self._model: Any = open_clip.create_model(architecture, weights)
        except (OSError, RuntimeError, SafetensorError, ModelUnavailable) as error:
            get = f"Download {repository.rstrip('/')} into Hugging Face's cache"
            raise UserError(
                f"cannot load CLIP's weights ({shorten(str(error), 160)}). "
                f"{get if repository else 'Get them'}, {instead}"
            ) from None
        del self._model.visual
        self._model.to(device).eval()
        self._tokenizer, self._device = open_clip.get_tokenizer(architecture), device

    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        # open_clip returns only the pooled vector. The tokens' features are its last norm's output.
        seen: list[Tensor] = []
        last_norm = getattr(self._model, "text", self._model).ln_final
        with last_norm.register_forward_hook(lambda _, __, output: seen.append(output)):
            self.pooled(texts)
        ends = self._tokenizer(list(texts)).argmax(1)
        return [row[: end + 1].float() for row, end in zip(seen[0], ends, strict=True)]

    @torch.no_grad()
    def pooled(self, texts: Sequence[str]) -> list[Tensor]:
        """The projected end-of-text vector, not normalised."""
        tokens = self._tokenizer(list(texts)).to(self._device)
        return list(self._model.encode_text(tokens).float()[:, None])


class _WordVectors(TextEncoder):
    """GloVe's text format: on each line a word, then its numbers. Other words are zeros."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self._path, self._device = path, device
        # Numbers are parsed on use, as instructions need a few hundred of some 400,000 words.
        self._numbers: dict[str, str] = {}
        try:
            with path.open(encoding="utf-8-sig") as lines:
                for word, *numbers in (line.split(maxsplit=1) for line in lines if line.strip()):
                    self._numbers.setdefault(word, "".join(numbers))
        except OSError as error:
            raise UserError(f"cannot read the word vectors {path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise UserError(f"the word vectors {path} are not UTF-8 text") from None
        self._width = len(self._numbers.get("left", "").split())
        if not self._width:
            raise UserError(f"{path} has no line for 'left': it must be English, in GloVe's format")

    def __call__(self, texts: Sequence[str]) -> list[Tensor]:
        sentences = (re.findall(r"\w+|[^\w\s]", text.lower()) or [""] for text in texts)
        return [torch.tensor(list(map(self._vector, x)), device=self._device) for x in sentences]

    def pooled(self, texts: Sequence[str]) -> list[Tensor]:
        return self(texts)

    def _vector(self, word: str) -> list[float]:
        try:
            vector = [float(x) for x in self._numbers.get(word, "0 " * self._width).split()]
        except ValueError:
            vector = []
        if len(vector) != self._width:
            raise UserError(f"{self._path}: the line for {word!r} is not {self._width} numbers")
        return vector
