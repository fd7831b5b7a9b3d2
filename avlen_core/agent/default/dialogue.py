"""The `default` preset's side of a dialogue: it chooses questions and weighs answers on its map."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from avlen_core.agent.belief import Belief
from avlen_core.agent.default.exploration import FrontierExplorer
from avlen_core.agent.default.grounding import claim_of
from avlen_core.agent.default.memory import MapMemory
from avlen_core.agent.default.question_choice import LOST_SECONDS, best_question, is_due
from avlen_core.agent.default.reporting import report_of_guess, report_of_stop
from avlen_core.agent.default.rescoring import Rescorer
from avlen_core.agent.default.route_trust import THING_MISSING, GivenRoute
from avlen_core.agent.default.seen_things import thing_beside, thing_found, things_named
from avlen_core.agent.dialogue import claims
from avlen_core.agent.dialogue.base import Dialogue, NotGrounded
from avlen_core.agent.dialogue.claims import Claim
from avlen_core.agent.dialogue.evidence import DISTRUSTED, GoalEstimate
from avlen_core.agent.dialogue.questions import Inquiry, Topic, account
from avlen_core.agent.dialogue.snapshots import Snapshots
from avlen_core.agent.language.meaning import Kind, Meaning
from avlen_core.agent.mapping.ego_grid import FORWARD, LEFT, NEAR, RADIUS, SIDE
from avlen_core.agent.report import Report
from avlen_core.agent.search import Search
from avlen_core.agent.triggers import TriggerInput
from avlen_core.categories import SOUNDING_OBJECTS
from avlen_core.types import ANSWER_STEPS, Action, Frame, Pose

_CHANCE_OF_ARRIVAL, _LIKELY_STOP = 0.1, 0.55
_SURE_TO_STOP = 0.8
"""A wrong stop ends the search, where a wrong doubt only costs some steps."""


class _YesOrNo(NamedTuple):
    inquiry: Inquiry
    yes: Claim
    no: Claim


class MapDialogue(Dialogue):
    def __init__(self, search: Search[MapMemory]) -> None:
        self._search, self._memory = search, search.memory
        self._snapshots = Snapshots(search.rig.camera)
        self._explorer = FrontierExplorer(search)
        self._rescorer = Rescorer(search.memory)
        self._asked: _YesOrNo | None = None
        self._asked_of_room = False
        self._doubts_route = False
        """Whether a route has led it away from a likely stop, so that it asks the way again."""
        self._confirmed_at = -math.inf
        """The step at which a thing was said to be the source."""
        self._denied: list[Claim] = []
        """The things that it was told are not the source. It does not stop at those."""

    @property
    def worth_asking(self) -> bool:
        return self._memory.answers.reliability() > DISTRUSTED

    def see(self, frame: Frame, pose: Pose) -> None:
        self._snapshots.add(frame, pose)

    def steer(self, action: Action, explores: bool) -> Action:
        search, lost = self._search, self._memory.sound.seconds_silent >= LOST_SECONDS
        allowed = np.ones((SIDE, SIDE), bool)
        for claim in self._denied:
            allowed &= claim.fit(self._estimate.surroundings) < 0.5
        may_stop = allowed[RADIUS, RADIUS]
        if (lost and explores) or not may_stop:
            move = self._explorer.next_action(self._estimate, allowed)
            action = action if move is None else move
        if explores:
            self._rescorer.note(self._estimate.unadvised)
            if lost and self._rescores:
                action = self._rescorer.steer(action, self._denied)
            else:
                self._rescorer.forget_target()
        # It may ask once a step. A turn lets it ask whether this is the place, before it stops.
        unconfirmed = self._asked_of_room and search.queries_left and not search.may_ask
        return Action.LEFT if action == Action.STOP and (unconfirmed or not may_stop) else action

    def choose(self, moment: TriggerInput, proposed: bool, may_overrule: bool) -> Inquiry | None:
        estimate, memory = self._estimate, self._memory
        doubts, self._doubts_route = self._doubts_route, False
        if may_overrule and doubts and moment.action != Action.STOP:
            self._asked_of_room = False
            return Inquiry(Topic.WAY)
        if may_overrule:
            proposed = is_due(moment, proposed, estimate, memory.sound.seconds_silent)
        if not proposed:
            return None
        best = int(estimate.chances.argmax())
        place = memory.pose.to_world(FORWARD.flat[best], LEFT.flat[best])
        thing = thing_beside(self._search, place)
        picture = self._snapshots.of(thing.points) if thing else None
        claim = claims.at_cells(thing.rows) if thing and picture is not None else None
        stopping = moment.action == Action.STOP
        _, topic, room = best_question(estimate, memory.answers.reliability(), claim, stopping)
        inquiry = Inquiry(topic, room)
        self._asked_of_room = topic in (Topic.ROOM, Topic.IN_ROOM)
        if topic == Topic.IN_ROOM:
            self._asked = _YesOrNo(inquiry, claims.in_room(room), claims.in_room(room))
        elif topic == Topic.THING and thing and claim:
            point = (self._search.origin or Pose()).to_world(*thing.points[:, :2].mean(axis=0))
            inquiry = Inquiry(topic, thing.name, point, picture)
            self._asked = _YesOrNo(
                inquiry, claim, claims.at_cells(thing.rows, claims.DENIED_METRES)
            )
        return inquiry

    def wording(self, belief: Belief, inquiry: Inquiry) -> str:
        sought = self._search.target.thing
        known = sought or belief.category in SOUNDING_OBJECTS
        found = len(things_named(self._search, belief.category)) if known else None
        heard = bool(self._memory.sound.seconds_heard) and not sought
        return f"{account(belief, heard, found)} {inquiry.text}"

    def weigh(self, meaning: Meaning, inquiry: Inquiry | None, keep: bool) -> float:
        memory, claim = self._memory, self._claim_of(meaning, inquiry)
        ratio = memory.answers.ratio(claim, memory.estimate) if memory.estimate else 1.0
        trust = memory.answers.trust_of(ratio)
        if keep:
            self._forget_targets()
            memory.answers.add(ratio, meaning.certainty, claim)
            self._note_yes_or_no(meaning, inquiry)
        return trust

    def expect_speaker(self) -> None:
        self._memory.answers.of_speaker = True

    def begin_route(self, certainty: float, in_view: Collection[str], from_stop: bool) -> None:
        memory = self._memory
        self._forget_targets()
        of_speaker = memory.answers.of_speaker
        # Only a person's route denies the thing that the robot would have stopped at.
        denies = from_stop and not of_speaker
        beside = thing_beside(self._search, memory.pose[:2]) if denies else None
        self._doubts_route = from_stop and self._estimate.within_a_step > _LIKELY_STOP
        memory.route = GivenRoute(
            memory.estimate, certainty, in_view, from_stop, beside, of_speaker
        )

    def note_refused_route(self) -> None:
        self._memory.answers.add(THING_MISSING)

    def believes_arrival(self) -> bool:
        ratio = self._estimate.chances[RADIUS * SIDE + RADIUS] / _CHANCE_OF_ARRIVAL
        if not (believed := self._memory.answers.trust_of(ratio) > _SURE_TO_STOP):
            self._memory.answers.add(ratio)
        return believed

    def report(self, stopped: bool, told: bool, belief: Belief) -> Report:
        guess = super().report(stopped, told, belief)
        if not stopped:
            return report_of_guess(self._search, guess)
        thing = thing_found(self._search)
        report = report_of_stop(self._search, guess, thing, told or self._is_confirmed)
        return report._replace(picture=self._snapshots.of(thing.points) if thing else None)

    @property
    def _estimate(self) -> GoalEstimate:
        assert self._memory.estimate
        return self._memory.estimate

    @property
    def _is_confirmed(self) -> bool:
        return self._search.step - self._confirmed_at <= ANSWER_STEPS

    @property
    def _rescores(self) -> bool:
        """Whether a stop would be a guess. A known map has weighed the sound's paths already."""
        memory = self._memory
        helped = self._search.queries_left or self._is_confirmed or memory.building
        return bool(memory.sound.seconds_heard) and not helped

    def _forget_targets(self) -> None:
        self._explorer.forget_target()
        self._rescorer.forget_target()

    def _note_yes_or_no(self, meaning: Meaning, inquiry: Inquiry | None) -> None:
        """To be pointed to a place takes back every no."""
        asked = self._asked if self._asked and self._asked.inquiry is inquiry else None
        if any(place.point for place in meaning.places):
            self._denied.clear()
        elif meaning.confirms and asked and asked.inquiry.topic == Topic.THING:
            self._confirmed_at = self._search.step
        elif meaning.confirms is False and asked and asked.inquiry.topic == Topic.THING:
            self._denied.append(asked.no)
        elif meaning.kind == Kind.NO and not asked:
            self._denied.append(self._here())

    def _here(self) -> Claim:
        here = self._memory.pose[:2]
        return claims.at_point(lambda: here, NEAR)

    def _claim_of(self, meaning: Meaning, inquiry: Inquiry | None) -> Claim:
        parts, asked = [], self._asked
        if meaning.confirms is not None and asked and asked.inquiry is inquiry:
            parts.append((asked.yes if meaning.confirms else asked.no).answered(meaning.confirms))
        elif meaning.kind == Kind.NO:
            parts.append(self._here().answered(False))
        if meaning.places:
            parts.append(claim_of(self._search, meaning.places))
        if not parts:
            raise NotGrounded("I did not ask a question of yes or no")
        return claims.all_of(parts)
