"""The speaker: an attention LSTM that puts the next four views and actions into words."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from avlen_core.agent.default.follower import attend
from avlen_core.agent.inference.attention import Part, attend_to_heads, heads
from avlen_core.agent.inference.runtime import run_frozen, run_plain
from avlen_core.agent.inference.tensors import stacked
from avlen_core.agent.language.landmarks import SECTORS, SIGHTING_FEATURES
from avlen_core.categories import LANDMARKS
from avlen_core.types import ROUTE_STEPS, Action, Array

END = 0
"""The vocabulary's first word begins and ends each sentence."""
_MAX_WORDS = 40
_UNLIKELY = 0.08


def speaker_inputs(
    actions: Sequence[Action], seen: Sequence[tuple[Array, Array]]
) -> dict[str, Array]:
    """Pad a route's actions, and the `sightings` before each, to ROUTE_STEPS."""
    inputs = {
        "actions": np.zeros((ROUTE_STEPS, len(Action)), "f4"),
        "landmarks": np.zeros((ROUTE_STEPS, len(LANDMARKS), SIGHTING_FEATURES), "f4"),
        "openness": np.zeros((ROUTE_STEPS, SECTORS), "f4"),
    }
    for step, (action, view) in enumerate(zip(actions, seen, strict=True)):
        inputs["actions"][step, action] = 1
        inputs["landmarks"][step], inputs["openness"][step] = view
    return inputs


class Speaker(nn.Module):
    def __init__(self, vocabulary: Sequence[str], width: int) -> None:
        super().__init__()
        self.vocabulary = list(vocabulary)
        track = ROUTE_STEPS * (SIGHTING_FEATURES + len(Action))
        self.track = nn.Sequential(nn.Linear(track, width), nn.ReLU(), nn.Linear(width, width))
        self.kind = nn.Parameter(torch.randn(len(LANDMARKS), width))
        self.thing = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.look = nn.Linear(width, width)
        self.encoder = nn.LSTMCell(width + len(Action) + SECTORS, width)
        self.embed = nn.Embedding(len(vocabulary), width // 2)
        self.decoder = nn.LSTM(width // 2 + width, width, batch_first=True)
        self.attention = nn.MultiheadAttention(width, 4, batch_first=True)
        self.word = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, len(vocabulary))
        )

    def encode(self, actions: Tensor, landmarks: Tensor, openness: Tensor) -> tuple[Tensor, Tensor]:
        """(B, N, width) items to attend to, one for each step and landmark, and which to skip."""
        moves = 2 * actions.flatten(1)[:, None].expand(-1, len(LANDMARKS), -1)
        tracks = self.track(torch.cat([landmarks.transpose(1, 2).flatten(2), moves], 2))
        things = tracks + 0.3 * self.kind
        things = things + self.thing(things)
        absent = landmarks[..., 0] == 0
        hidden = cell = things.new_zeros(len(things), things.shape[2])
        steps = []
        for step in range(ROUTE_STEPS):
            seen = attend(self.look(hidden), things, absent[:, step])
            inputs = torch.cat([seen, 3 * actions[:, step], openness[:, step]], 1)
            hidden, cell = self.encoder(inputs, (hidden, cell))
            steps.append(hidden)
        ignored = torch.cat([torch.zeros_like(absent[..., 0]), absent.all(1)], 1)
        return torch.cat([torch.stack(steps, 1), things], 1), ignored

    def forward(self, items: Tensor, ignored: Tensor, words: Tensor) -> Tensor:
        """(B, T, vocabulary) logits of the word after each of (B, T) `words`."""
        summary = items[:, ROUTE_STEPS - 1, None].expand(-1, words.shape[1], -1)
        states = self.decoder(torch.cat([self.embed(words), summary], 2))[0]
        context = self.attention(states, items, items, ignored, need_weights=False)[0]
        return self.word(torch.cat([states, context], 2))

    def say(self, inputs: dict[str, Array], rng: np.random.Generator, tuned: bool = False) -> str:
        """Sample a sentence for one route's `speaker_inputs`, passing over unlikely words."""
        decode, words = self._decoder(inputs, tuned), [END]
        while len(words) <= _MAX_WORDS:
            logits = decode(words[-1]).astype(float)
            chances = np.exp(logits - logits.max())
            chances[chances < _UNLIKELY] = 0
            word = int(rng.choice(len(chances), p=chances / chances.sum()))
            if word == END:
                break
            words.append(word)
        return " ".join(self.vocabulary[word] for word in words[1:]).replace(" ,", ",")

    def _decoder(self, inputs: dict[str, Array], tuned: bool) -> Callable[[int], Array]:
        """`forward` for one route, a word at a time, keeping the LSTM's state and the keys."""
        run = run_frozen if tuned else run_plain
        summary, keys, values, ignored = run(self, stacked([inputs]), "_read_route")
        route = {"summary": summary, "keys": keys, "values": values, "ignored": ignored}
        hidden = cell = np.zeros_like(summary)

        def decode(word: int) -> Array:
            nonlocal hidden, cell
            batch = {"word": np.array([word]), "hidden": hidden, "cell": cell, **route}
            logits, hidden, cell = run(self, batch, "_next_word")
            return logits[0]

        return decode

    def _read_route(self, **inputs: Tensor) -> tuple[Tensor, ...]:
        items, ignored = self.encode(**inputs)
        keys, values = (heads(self.attention, items, part) for part in (Part.KEY, Part.VALUE))
        return items[:, ROUTE_STEPS - 1], keys, values, ignored

    def _next_word(
        self, word: Tensor, hidden: Tensor, cell: Tensor, summary: Tensor, **route: Tensor
    ) -> tuple[Tensor, ...]:
        inputs = torch.cat([self.embed(word), summary], 1)
        hidden, cell = torch.lstm_cell(inputs, (hidden, cell), *self.decoder.all_weights[0])
        context = attend_to_heads(self.attention, hidden[:, None], **route)[:, 0]
        return self.word(torch.cat([hidden, context], 1)), hidden, cell
