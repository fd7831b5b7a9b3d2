"""The figures of docs/sight.md. `pytest -s -m slow` prints them."""

import json
import time
from collections import Counter

import numpy as np
import pytest
import torch
import transformers
from kitchen import kitchen_frames
from PIL import Image

from avlen_core.agent.mapping.map_kernels import PIXELS, VOTES
from avlen_core.agent.mapping.metric_map import MetricMap
from avlen_core.agent.perception.detector.queries import THRESHOLD, detections, prompt
from avlen_core.categories import OBJECTS
from avlen_core.pretrained import DETECTOR

pytestmark = pytest.mark.slow
NAMES = [
    *("person", "cat", "dog", "sink", "toilet", "tv", "oven", "refrigerator", "microwave", "bed"),
    *("couch", "chair", "dining table", "potted plant", "laptop", "clock"),
]
ABSENT = "bed", "sofa", "fireplace", "shower", "washing_machine", "toilet", "pet", "person"


def overlap(a, b):
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


def tally(found, objects):
    """Each true box matches at most one, of its own name and with an IoU of 0.5."""
    left = [x for x in objects if x["label"] in NAMES]
    counts = Counter(true=len(left), found=len(found))
    for label, _, box in found:
        fits = [overlap(np.array(box), np.array(x["box"])) * (x["label"] == label) for x in left]
        if max(fits, default=0) >= 0.5:
            del left[np.argmax(fits)]
            counts["right"] += 1
    return counts


def test_on_photographs_it_is_as_good_as_the_plain_model(data_sets, detector):
    processor = transformers.OwlViTProcessor.from_pretrained(DETECTOR.path())
    model = transformers.OwlViTForObjectDetection.from_pretrained(DETECTOR.path())

    @torch.no_grad()
    def plain(image):
        output = model(
            **processor(text=[list(map(prompt, NAMES))], images=image, return_tensors="pt")
        )
        centres, halves = np.hsplit(output.pred_boxes[0].numpy() * (1, 1, 0.5, 0.5), 2)
        boxes = np.hstack([centres - halves, centres + halves]).clip(0, 1)
        return detections(boxes, output.logits[0].sigmoid().numpy(), NAMES, *image.size)

    ways = {"plain": plain, "ours": lambda image: detector.find(np.asarray(image), NAMES)}
    counts, seconds = {way: Counter() for way in ways}, {way: [] for way in ways}
    for photo in map(json.loads, (data_sets / "photos/objects.jsonl").read_text().splitlines()):
        image = Image.open(data_sets / "photos" / photo["file"]).convert("RGB")
        for way, find in ways.items():
            start = time.process_time()
            counts[way] += tally(find(image), photo["objects"])
            seconds[way].append(time.process_time() - start)
    f1 = {way: 2 * x["right"] / (x["true"] + x["found"]) for way, x in counts.items()}
    for way in ways:
        print(
            f"{way} at {THRESHOLD}: F1 {f1[way]:.3f}, {np.median(seconds[way]):.2f} s", counts[way]
        )
    assert f1["ours"] >= max(f1["plain"] - 0.02, 0.4)


def test_a_real_kitchens_map_has_nothing_that_is_not_there(data_sets, detector):
    lookout, metric_map = detector.begin(), MetricMap()
    highest = np.zeros(len(OBJECTS))
    for frame, camera, pose in kitchen_frames(data_sets / "rgbd"):
        metric_map.add_view(lookout.look(frame, camera), pose, camera)
        lookout.update(metric_map, pose)
        rows = metric_map.things.rows
        scores = rows[:, VOTES : VOTES + len(OBJECTS)] / (rows[:, PIXELS, None] + 1)
        highest = np.maximum(highest, scores.max(axis=0, initial=0))
    final = dict(zip(OBJECTS, scores.max(axis=0), strict=True))
    print(f"{lookout.key_frames} key frames. The best cell at the end, and at any time:")
    for name, most in zip(OBJECTS, highest, strict=True):
        print(f"{name}: {final[name]:.2f}, {most:.2f}")
    assert final["table"] > 0.5 and not any(highest[OBJECTS.index(name)] for name in ABSENT)
