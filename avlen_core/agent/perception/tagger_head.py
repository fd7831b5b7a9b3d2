"""From YAMNet's features to calibrated probabilities of our sounds."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from avlen_core.agent.perception.yamnet import FEATURES, Yamnet
from avlen_core.sound_names import CLASSES_OF_SOUND

_CLASSES_OF_NOTHING = ("Silence", "White noise", "Pink noise", "Noise", "Static")
_ENHANCED_SHARE = 0.7


class TaggerHead(nn.Module):
    """YAMNet's own last layer does the naming, through the table.

    Only a few numbers are learned. A layer of our own did better on the classes that it had clips
    of, and worse on all the others.
    """

    usual: Tensor
    """Each sound's mean log-odds on seconds of other sounds."""
    _weights: Tensor
    _biases: Tensor
    _members: Tensor

    def __init__(self, yamnet: Yamnet) -> None:
        super().__init__()
        groups = [*CLASSES_OF_SOUND.values(), _CLASSES_OF_NOTHING]
        rows = [yamnet.labels.index(label) for group in groups for label in group]
        sizes = torch.tensor([len(group) for group in groups])
        tables = {
            "_weights": torch.from_numpy(yamnet.weights[rows].reshape(-1, FEATURES).T.copy()),
            "_biases": torch.from_numpy(yamnet.biases[rows]),
            "_members": torch.eye(len(groups)).repeat_interleave(sizes, 0),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)
        self.register_buffer("usual", torch.zeros(len(CLASSES_OF_SOUND)))
        self.sharpness = nn.Parameter(torch.tensor(0.7))
        self.trust = nn.Linear(3, 1)

    def odds(self, features: Tensor) -> Tensor:
        """(B, sounds + 1) log-odds, the last of there being nothing to hear."""
        logits = (features @ self._weights + self._biases).clamp(-30, 30)
        return (logits.exp() @ self._members).log()

    def odds_in_a_room(self, features: Tensor) -> Tensor:
        """`odds` of (B, 2, FEATURES): of each second as it is, and after the enhancer.

        The surer of the two will not do: YAMNet is often sure that a reverberant knock is music.
        """
        plain, enhanced = self.odds(features).unbind(1)
        return plain.lerp(enhanced, _ENHANCED_SHARE)

    def forward(self, features: Tensor) -> Tensor:
        """(B, sounds) probabilities. What they lack of 1 is the chance that it cannot tell."""
        return self.calibrated(self.odds(features))

    def calibrated(self, odds: Tensor) -> Tensor:
        # YAMNet leans to what is common on YouTube, such as speech and music.
        logits = odds[:, :-1] - self.usual / 2
        signs = torch.stack([logits.amax(1), odds[:, :-1].amax(1), odds[:, -1]], 1)
        return self.trust(signs / 3).sigmoid() * (self.sharpness * logits).softmax(1)
