import numpy as np
import pytest

from avlen_core.train.engine.config import ImitationConfig
from avlen_core.train.engine.imitation import teacher_leads


@pytest.mark.parametrize(
    ("kept", "fraction", "share"),
    [(0, 0, 1), (0, 0.1, 0.5), (0, 0.2, 0), (0.3, 0.1, 0.5), (0.3, 0.18, 0.3), (0.3, 1, 0.3)],
)
def test_the_teacher_hands_over_all_but_its_share_of_the_moves(rng, kept, fraction, share):
    settings = ImitationConfig(teacher_until=0.2, teacher_share=kept)
    led = [teacher_leads(settings, fraction, rng) for _ in range(4000)]
    assert np.mean(led) == pytest.approx(share, abs=0.03)
