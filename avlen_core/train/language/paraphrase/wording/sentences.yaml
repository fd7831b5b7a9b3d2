# Model-written ways to order, correct and dress up clauses. The notation is that of moves.yaml.
# {a} happens before {b}. `_ing` is "turning left", `_done` "turned left", `_noun` "a left turn".
join: |
  ( and | and | and |, and | then |, then |, then | and then |, and then )
  ( and | then |. Then |. Then, |, next |. Next, |, after that |. After that, | and after that | and afterwards |, afterwards |, and from there |. From there |. Now |, now | & | + | and finally |, finally |, lastly | and once that is done |, and when that's done, |, then you | and you |, then just | and also )
pause: |
  (, |, |, |. |. |; | |! | - |... |,| / | — |—)
terse_join: |
  (, |, |, | then |, then | and |. |; | -> | > |,| and then | - )
in_order: |
  {a} before {b_ing}
  after {a_ing}(,|,|) {b}
  {a} before (you {b}|{b_ing})
  {a}(,||) (before|before|prior to|and do that before) {b_ing}
  {a}(,||) before you {b}
  (after|after|upon|on|when you're done|once you finish) {a_ing}(,|,|) {b}
  (after|after|once|when|as soon as) you {a}(,|,|) {b}
  (after|once|once|when|as soon as) (you've|you have) {a_done}(,|,|) {b}
  having {a_done}, {b}
  (first|first,|firstly|to begin,|to start,|first of all|before anything,|step one:) {a}(, | and |. )(then|second|secondly|next|after that|later|last) {b}
  {a} first(, | and |, and )(then |only then |){b}
  (start|begin|start off) by {a_ing}(, then| and then| and|. Then) {b}
  (start|begin) with {a_noun}(, then {b}| and (end|finish) with {b_noun}| and then {b})
  {a_noun}(,|) followed by {b_noun}
  {a}(,|) followed by {b_noun}
  (after|after|following) {a_noun}(,|,|) {b}
  {a} and (finish|end) (by {b_ing}|with {b_noun})
reversed: |
  before {b_ing}(,|,|) {a}
  {b} after {a_ing}
  (before|before|before|prior to) {b_ing}(,|,|,|) (|||first ){a}
  before you {b}(,|,|,|) (||||first |you need to |make sure you |please ){a}
  before you {b}(,|) {a} first
  {b}(,|||) (after|after|after|only after|after first|but only after|right after) {a_ing}
  {b}(,|||) (after|after|once|when|as soon as|but only after) you {a}
  {b}(,|||) (after|once|once|when|as soon as) (you've|you have) {a_done}
  {b}(,|,|.|) but (first|first,|before that|before that,|before you do,|beforehand|before you do that) {a}
  {b}(,|) but {a} (first|before that|beforehand)
  {b}(,|||) (after|after|following) {a_noun}
  (don't|do not) {b} until (you've {a_done}|you have {a_done}|you {a})
  before {b_noun}, {a}
after_length: |
  (in|in|after|in about|after about) {length}(,|,|) {b}
  {b} (in|after|in about|after another) {length}

oops: |
  (, |, |, |. |... | - | | — |—|! )(<sorry>|<sorry>|<sorry>, <sorry>|<sorry> <sorry>)(, |, |, | | |. |! |: )
sorry: |
  (no|no|no no|nope|sorry|sorry|wait|no wait|wait no|oops|whoops|actually|I mean|I mean|I meant|no sorry|er|uh no)
  (or rather|rather|make that|scratch that|cancel that|forget that|ignore that|strike that|never mind that|correction|my bad|my mistake|that's wrong|hold on|hang on|on second thought|on second thoughts|better yet|I meant to say|that should be|change that to|I take that back)
retracted: |
  {wrong}<oops>{meant}
  {wrong}<oops>{meant}(|||| instead)
  I (said|told you|wrote) {wrong}(,|) but (I meant|I mean|it should be|actually) {meant}
do_not: |
  (don't|don't|don't|do not|do not|dont|never|you shouldn't|you should not|you mustn't|no need to|you don't need to|you don't want to|please don't|better not|I wouldn't|you can't|whatever happens, don't|no, don't|try not to)
refused: |
  <do_not> {wrong}(|||| here| yet| now)
  (stop|quit) {wrong_ing}
  (avoid|forget|forget about|skip|no|stop|quit|never mind|don't bother|there's no point) {wrong_ing}
negated: |
  <refused>(, |, |. |; | |, but |, just | - |! | — | and ){meant}(||||| instead)
  <refused>(, |, |. | ){meant}
  {meant}(, |, |. | and |, but | )<do_not> {wrong}
  (instead of|instead of|rather than|in place of) {wrong_ing}(,|,|) {meant}
  {meant}(,||) (instead of|instead of|rather than|without|as opposed to) {wrong_ing}
not_this: |
  (||||no, |no |nope, |sorry, |no no, )not {wrong}(, |, |, |. | |! |, but | but | - |; | — |—|: ){meant}
  (||||no, |no |nope, |sorry, |no no, )not {wrong}(, |, |, |. | |! |, but | but | - |; | — |—|: ){meant}
  {meant}(, |, |, | |. | and |! )not {wrong}
  {meant}(,||) (instead of|rather than) {wrong}
  ({wrong} is (wrong|a dead end|blocked|no good|the wrong way)|(forget|ignore|skip|avoid|never mind) (the |){wrong})(, |. |, so | and ){meant}
only_negated: |
  <refused>
  <do_not> {wrong}

opener: |
  (ok|okay|OK|alright|all right|well|so|now|right so|right then|okay so|yes|yeah|yep|sure|no|no no|nope|hmm|um|uh|er|oh|ah|hey|hi|hello|look|listen|wait|actually|sorry|oops)
  (hey|hi|hello|ok|okay|listen|dear|good|come on) (robot|robot|buddy|mate|there|friend|little guy|pal|bot|dude)
  (thanks|thank you|good question|no problem|of course|easy|good|great|nice|perfect|well done|good work|almost|nearly there|not quite|not yet|you're close|that's right|you're right|you're doing great|getting warmer|cold|excuse me|pardon me|good morning|let me see|let me think|don't worry|be careful|if you can|if you would|if possible|when you're ready|from here|from where you are|for now|this time|at this point|to get there|to find it|in that case|it's not here|not there|that's not it|not that way|you're nearly there|you're getting close|listen carefully|here's what to do|the sound is close)
  (I'm not sure but|I'm not certain, but|I don't really know, but|no idea really, but|I could be wrong but|sorry to interrupt, but|if I were you|in my opinion|my guess is|I heard it too|I know where it is)
modal: |
  (please|please|please|just|now|kindly|first|maybe|simply|quickly|slowly|carefully|pls|plz|go ahead and|try and|try to|and|then|now just|perhaps|immediately)
  (can|could|could|would|will) you( please| just| kindly| maybe| possibly|||)
  (you|you|you|u) (should|need to|have to|must|can|could|want to|gotta|might want to|ought to|had better|will need to|just|may)
  (you'll want to|you'll need to|you'd better|you're going to|you're gonna want to|you've got to|I'd|I would|I want you to|I need you to|I would like you to|I'd love it if you could|let's|we should|we need to|why not|why don't you|be sure to|make sure to|make sure you|it's best to|it would be best to|the best thing is to|the way is to|all you need to do is|time to|do me a favour and|be a dear and|feel free to|don't forget to|remember to)
  (I think|I guess|I reckon|I believe|I suggest|I suppose|maybe|probably|pretty sure|I'd say|it looks like) you (should|need to|have to|want to|could)
modal_ing: |
  (try|try|how about|what about|would you mind|do you mind|I suggest|I'd recommend|I'd try|consider|you could try|start by|you should be|I'd appreciate you|your best bet is)
hedge: |
  (I think|I guess|I believe|I reckon|maybe|probably|pretty sure|I'm sure|I'd say|actually|I bet|apparently)
closer: |
  (please|please|please|pls|plz|thanks|thank you|thx|ty|cheers|now|for me|ok|okay|robot|buddy|mate|I think|I guess|maybe|probably|quickly|slowly|carefully|if you can|if you would|if you don't mind|will you|would you|right now|right away|alright|for now|thanks a lot|good luck|lol)
afterword: |
  (you can't miss it|it's not far|you're close|you're almost there|that should do it|you'll hear it|you should see it|and listen again|then ask me again|and have a look|and look around|that's the way|it's over there|it's that way|it's down there|you're doing well|trust me|be careful|hurry up|take your time|that's where I heard it|I'm fairly sure|hope that helps|and see what you find|that's right)
  (watch out for|mind|careful with|don't hit|avoid|look out for|and look for|you'll see|you should see|there is|it's near|it's next to|it's by|it's in|it's behind|that's where you'll find|it should be close to) <any_thing>
  <any_thing> is (there|that way|over there|back there|down there|nearby|just there|in that direction)
