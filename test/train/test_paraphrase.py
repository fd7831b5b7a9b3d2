import re

import numpy as np

from avlen_core.agent.default.follower import Reply
from avlen_core.choices import MAX_INSTRUCTION_CHARACTERS
from avlen_core.held_out import cases, is_held_out
from avlen_core.train.default import follower
from avlen_core.train.engine.trainer import Job, Trainer
from avlen_core.train.language.grammar import Grammar, Instruction
from avlen_core.train.language.paraphrase import wording
from avlen_core.train.language.paraphrase.sentences import Phrase, sentence


def test_every_rule_expands_fully(rng):
    for name, patterns in wording.rules().items():
        fields = dict.fromkeys(re.findall(r"{(\w+)}", str(wording.rules())), "x")
        texts = [wording.say(name, rng, **fields) for _ in range(3 * len(patterns))]
        assert not [text for text in texts if re.search(r"[(){}|]|<\w+>", text)]


def test_programs_end_once_and_fit_the_limit(rng):
    said = [Grammar(rng, loose=True).program() for _ in range(1000)]
    ends = (Reply.STOP, Reply.DONE)
    assert all(
        [x in ends for x in s.replies] == [False] * (len(s.replies) - 1) + [True] for s in said
    )
    assert np.mean([len(s.text) <= MAX_INSTRUCTION_CHARACTERS for s in said]) > 0.99
    assert len({s.text.lower() for s in said}) > 900


def test_clauses_come_in_either_order(rng):
    texts = [sentence([Phrase("go 1111"), Phrase("go 2222")], rng).lower() for _ in range(300)]
    turned = [text for text in texts if 0 <= text.find("2222") < text.find("1111")]
    marked = [
        x
        for x in turned
        if re.search("before|after|once|when|prior|until|first|as soon|following", x)
    ]
    assert len(turned) > 30 and len(marked) > 0.85 * len(turned)


def test_training_skips_what_is_held_out(checkpoint, tmp_path, monkeypatch):
    assert is_held_out("HANG a left, here") and not is_held_out("hang a left")
    texts = iter([case.text for case in cases()[:20]] + ["hang a left"] * 1000)
    monkeypatch.setattr(Grammar, "program", lambda _: Instruction(next(texts), [Reply.DONE], [0]))
    trainer = Trainer(Job("follower", tmp_path, 1, lambda: None), checkpoint.model.follower)
    batches = follower.grammar_examples(trainer, checkpoint.model)
    seen = {example.instruction.text for _ in range(10) for example in next(batches)}
    assert "hang a left" in seen and not any(map(is_held_out, seen))
