"""A checkpoint: a folder with `config.json` and one safetensors file for each network."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from avlen_core.agent.asker import Asker
from avlen_core.agent.follower import Follower
from avlen_core.agent.listener import Listener
from avlen_core.agent.navigator import Navigator
from avlen_core.agent.recogniser import Recogniser
from avlen_core.agent.segmenter import Segmenter
from avlen_core.agent.speaker import Speaker
from avlen_core.agent.text import DEFAULT_TEXT_ENCODER, TextEncoder
from avlen_core.categories import CATEGORIES, LABELS
from avlen_core.errors import UserError, unknown_name
from avlen_core.files import replacing

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "weights"
NEEDED = ("segmenter", "listener", "recogniser", "navigator", "follower", "speaker")
NETWORKS = (*NEEDED, "asker")


def _default_sizes() -> dict[str, dict[str, Any]]:
    return {
        "segmenter": {"widths": [48, 96, 160]},
        "listener": {"channels": 128, "width": 384},
        "recogniser": {"widths": [16, 32, 48, 64, 96]},
        "navigator": {"channels": 32, "width": 192},
        "follower": {"text_width": 384, "width": 192},
        "speaker": {"width": 160},
        "asker": {"width": 64},
    }


@dataclass(frozen=True)
class AgentConfig:
    format: int = FORMAT
    preset: str = "default"
    text_encoder: str = DEFAULT_TEXT_ENCODER
    """A model's name on the Hugging Face hub, or a folder."""
    sizes: dict[str, dict[str, Any]] = field(default_factory=_default_sizes)
    categories: list[str] = field(default_factory=lambda: list(CATEGORIES))
    labels: list[str] = field(default_factory=lambda: list(LABELS))
    vocabulary: list[str] = field(default_factory=list)
    """The speaker's."""

    @classmethod
    def read(cls, path: Path) -> AgentConfig:
        if not path.is_file():
            raise UserError(f"{path.parent} is not a checkpoint: it has no {path.name}")
        try:
            values = json.loads(path.read_bytes())
        except ValueError as error:
            raise UserError(f"{path} is not valid JSON: {error}") from None
        if not isinstance(values, dict) or not isinstance(values.get("format"), int):
            raise UserError(f"{path} is not a checkpoint's config: it has no format number")
        if values["format"] > FORMAT:
            raise UserError(f"{path} has format {values['format']}, which needs a newer avlen_ros")
        defaults = {entry.name: getattr(cls(), entry.name) for entry in fields(cls)}
        for key, value in values.items():
            if key not in defaults:
                raise UserError(f"{path}: {unknown_name('key', key, defaults)}")
            if not isinstance(value, kind := type(defaults[key])):
                raise UserError(f"{path}: {key} must be a {kind.__name__}, not {value!r}")
            if key in ("preset", "categories", "labels") and value != defaults[key]:
                raise UserError(f"{path}: this version cannot run its {key}, {value}")
        return cls(**values)


class Checkpoint:
    """The networks, in evaluation mode. Those named in `trained` came from files."""

    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        sizes = config.sizes
        self.segmenter = Segmenter(**sizes["segmenter"]).eval()
        self.listener = Listener(**sizes["listener"]).eval()
        self.recogniser = Recogniser(**sizes["recogniser"]).eval()
        self.navigator = Navigator(**sizes["navigator"]).eval()
        self.follower = Follower(**sizes["follower"]).eval()
        self.speaker = Speaker(config.vocabulary, **sizes["speaker"]).eval()
        self.asker = Asker(**sizes["asker"]).eval()
        self.trained: set[str] = set()
        self._device = torch.device("cpu")

    @classmethod
    def load(cls, folder: Path | str | None = None, needed: Sequence[str] = NEEDED) -> Checkpoint:
        """Load `folder`, or the shipped weights. It must hold the `needed` networks."""
        folder = Path(folder).expanduser() if folder else SHIPPED
        config = AgentConfig.read(folder / "config.json")
        try:
            checkpoint = cls(config)
        except (KeyError, TypeError, RuntimeError) as error:
            raise UserError(f"{folder / 'config.json'} has wrong sizes: {error}") from None
        for name in NETWORKS:
            path = folder / f"{name}.safetensors"
            if path.exists():
                _load_weights(checkpoint.network(name), path)
                checkpoint.trained.add(name)
            elif name in needed:
                raise UserError(f"{folder} has no {path.name}: `avlen train` makes it")
        return checkpoint

    def save(self, folder: Path, names: Sequence[str]) -> None:
        """Write the config and the named networks. Each file is replaced in one step."""
        for name in names:
            weights = self.network(name).state_dict()
            with replacing(folder / f"{name}.safetensors") as scratch:
                save_file({key: value.contiguous() for key, value in weights.items()}, scratch)
        # The config goes last, as it is what makes the folder a checkpoint.
        with replacing(folder / "config.json") as scratch:
            scratch.write_text(json.dumps(asdict(self.config), indent=1) + "\n")

    def network(self, name: str) -> nn.Module:
        network: nn.Module = getattr(self, name)
        return network

    def to(self, device: torch.device) -> Checkpoint:
        """Move the networks. Call it before the text encoder is first used."""
        self._device = device
        for name in NETWORKS:
            self.network(name).to(device)
        return self

    @cached_property
    def text_encoder(self) -> TextEncoder:
        """Loaded, and downloaded if need be, on first use."""
        return TextEncoder(self.config.text_encoder, self._device)


def _load_weights(network: nn.Module, path: Path) -> None:
    try:
        network.load_state_dict(load_file(path))
    except SafetensorError as error:
        raise UserError(f"{path} is damaged or cut short: {error}") from None
    except RuntimeError:
        raise UserError(f"{path} does not fit the sizes in config.json") from None
