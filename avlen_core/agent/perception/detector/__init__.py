"""The sight `detector`: OWL-ViT on key frames, and the depth's geometry at every step."""

from avlen_core.agent.perception.detector.queries import Detection
from avlen_core.agent.perception.detector.sight import DetectorSight

__all__ = ["Detection", "DetectorSight"]
