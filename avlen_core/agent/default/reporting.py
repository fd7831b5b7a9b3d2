"""What the map adds to a search's report: the source's place, its room, and a confidence."""

from __future__ import annotations

from avlen_core.agent.default.confidence import confidence_of, stop_features
from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.seen_things import gap
from avlen_core.agent.default.silent_goal import is_silent_search
from avlen_core.agent.mapping.rooms import ROOMS
from avlen_core.agent.mapping.surroundings import Surroundings, Thing
from avlen_core.agent.report import Report, Verdict
from avlen_core.agent.search import Search

_SURE_OF_ROOM, _WITH_NOTHING_SEEN = 0.85, 0.2
_OUT_OF_REACH_METRES, _IF_CONTRADICTED = 1.1, 0.5


def report_of_guess(search: Search[MapMemory], guess: Report) -> Report:
    """Of a search that stopped nowhere. The `guess` has its likeliest place, if it has one."""
    estimate, room = search.memory.estimate, ""
    if estimate and search.origin and guess.source:
        room = _room_at(estimate.surroundings, *search.origin.to_local(*guess.source))
    return guess._replace(confidence=0.0, room=room)


def report_of_stop(
    search: Search[MapMemory], guess: Report, thing: Thing | None, confirmed: bool
) -> Report:
    """`thing` is the one found. `confirmed` is whether an answer said that this is the place."""
    memory = search.memory
    estimate, here = memory.estimate, memory.stop_pose[:2]
    if not (estimate and search.origin):
        return guess._replace(confidence=0.0)
    confidence = confidence_of(stop_features(search, thing, confirmed))
    if is_silent_search(search):
        confidence = thing.score if thing and thing.name == guess.name else 0.0
    if search.lookout and search.lookout.misses_thing():
        confidence = min(confidence, _WITH_NOTHING_SEEN)
    approached = memory.approach and memory.map.things.centres[memory.approach.rows]
    too_far = approached is not None and gap(approached, here) > _OUT_OF_REACH_METRES
    if too_far or memory.stopped_against_answer:
        confidence = min(confidence, _IF_CONTRADICTED)
    source = search.origin.to_world(*(thing.points[:, :2].mean(axis=0).tolist() if thing else here))
    room = _room_at(estimate.surroundings, *here)
    return Report(Verdict.of(True, confidence), confidence, guess.name, source, room)


def _room_at(there: Surroundings, x: float, y: float) -> str:
    """Its name on a known map, or else its kind if the things in it leave little doubt."""
    if there.sites and (name := there.sites.known.room_names[there.sites.room_at(x, y)]):
        return name
    i, j = there.grid.place(x, y)
    chances = there.rooms[:, i, j]
    sure = chances.max() > _SURE_OF_ROOM and not there.unseen[i, j]
    return ROOMS[int(chances.argmax())] if sure else ""
