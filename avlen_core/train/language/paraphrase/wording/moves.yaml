# Model-written ways to name a move. Each line of a rule is a pattern: (a|b) is a choice, <rule>
# draws from another rule, and {field} is filled in.
go: |
  (go|go|go|walk|walk|move|head|drive|roll|continue|proceed)
  (go|go|walk|move|travel|step|advance|come|run|scoot|wander|trundle|march|push|press|carry on)
rotate: |
  (turn|turn|turn|turn|turn|rotate|spin|swing|pivot|swivel|face|veer|bear|wheel|steer|twist|point)
  (turn|turn|look|hook|cut|curve|bend|branch|angle|peel|swerve|fork|turn yourself|turn your body)
to_side: |
  {side}
  {side}
  (to|to|to|towards|toward|off to|over to|round to|around to) (the|your) {side}
  (to|towards|on) (the|your) {side}( hand side|-hand side| side| hand|)
  ({side}|{side}wards|{side}ward|to {side}|directly {side}|immediately {side}|fully {side})
  (slightly|sharply|hard|sharp|slight|a bit|a little|a little bit|gently|all the way) ({side}|to the {side}|to your {side})
quarter: |
  (90|90|ninety|about 90|roughly ninety|45|forty five|80|a full 90)( degrees| degrees| deg|°| degree|)
  (a quarter turn|a quarter|one quarter of a turn|a right angle|once|one time)
turn_noun: |
  (a|a|a|a|the|an immediate|the first|the next|one|another) {side}( turn| turn| hand turn|-hand turn|||)
  a (sharp|hard|quick|slight|full|tight|little|90 degree|ninety degree|wide|nice) {side}( turn|)
  a (turn|turn|quarter turn|90 degree turn|rotation|sharp turn|quarter-turn) (<to_side>|{spin})
turn: |
  turn {side}
  turn <to_side>
  <rotate> <to_side>
  <rotate> <to_side>
  <go> <to_side>
  (take|take|make|make|hang|hang|do|pull|hook|bang|chuck|grab|execute|perform|give me|throw) <turn_noun>
  (take|make|hang) <turn_noun>
  (turn|turn|rotate|spin|pivot) (<quarter> <to_side>|<to_side> (by |)<quarter>|{spin}|<quarter> {spin}|{spin} (by |)<quarter>)
  (turn|turn|take a turn|face) {side} (here|there|now|right here|right now|right away|straight away|on the spot|from here|where you are|in place|immediately|from where you are)
  (try|check|search|explore|take|pick|choose|listen to) ({side}|the {side}|your {side}|the {side} side|the {side} hand side|the way to the {side}|the path on the {side})
  (keep|stay|stick) ({side}|to the {side}|to your {side})
  (turn|rotate) (so that|so|until) you (face|are facing|look) <to_side>
turn_bare: |
  {side}
  {side}
  (to|to|on|over to|towards) (the|your) {side}
  ({side} turn|<turn_noun>|hard {side}|{side} 90|90 {side}|{side} side|{side} here|{spin})
where_side: |
  (on|on|to|to|off to|over on|over to|somewhere to|somewhere on|just to|further to|more to|out to|towards|at|round to) (your|your|the) {side}( side| hand side|-hand side||||)
  ({side} of you|to the {side} of you|{side} of where you are|{side} of here|{side} from here|{side})
  (at|at about|around|towards) (your |){hour} (o'clock|o clock|oclock)
  (right|just|directly) (on|to) your {side}

around: |
  turn (around|around|around|round|about|back|back around|right around|right round|all the way around|completely around|yourself round|fully around)
  (turn|spin|swing|rotate|pivot|flip|wheel|swivel|whirl|whip) (around|round|about|back round|yourself around)
  (turn|turn|rotate|spin|pivot|turn around) (by |through |a full |about |)<half>
  (make|do|pull|take|perform|hang|execute|give me) <around_noun>
  (face|look|turn|point|turn to face|turn and face) (the other way|the opposite way|the other direction|the opposite direction|backwards|behind you|the way you came|back|in the opposite direction)
  (reverse|flip|invert) (direction|your direction|course|your heading)
  (check|look|try|search) (behind you|behind yourself|the other way|the opposite direction|the other direction)
  turn (around|round) (here|now|right now|on the spot|where you are|completely|in place)
half: |
  (180|180|one eighty|a hundred and eighty|one hundred eighty)( degrees| degrees| deg|°| degree|)
  (half a turn|half a circle|halfway round|a half turn)
around_noun: |
  a (u-turn|u turn|uturn|u-ey|180|180|one eighty|180 degree turn|half turn|full u-turn|turnaround|complete 180)
  an about(-| )(face|turn)
around_bare: |
  (around|u-turn|180|about face|about turn|behind you|behind|other way|the other way|wrong way|opposite direction|180 degrees|<around_noun>)
where_behind: |
  (|||just |right |somewhere |directly |back |way |straight |further )behind you
  (behind|in back of you|to your rear|at your rear|to your back|back there|back behind you|behind your back)
  (the other way|in the opposite direction|in the other direction|the opposite way|back the other way|at (your |)(six|6) o'clock|on your six)
astray: |
  (you're|you are) (going|heading|facing|walking|looking|headed|moving|pointing) (the wrong way|in the wrong direction|the opposite way|away from it|away from the sound)
  (you|you've|you have|you just|you already) (passed it|gone past it|went past it|overshot|overshot it|missed it|went too far|gone too far|drove past it|drove right past it)
  (wrong way|wrong way|wrong direction|too far|you missed it|oops, too far|other way)
  (that's|this is|that is|it's) (the wrong way|the wrong direction|too far)
back: |
  <go> back
  (<go> back|return|go|head) (the way|the same way|to where|where|from where|in the direction|along the way) you (came|came from|just came|came in|started|were|were before)
  <go> (backwards|backward|the other way|the opposite way|in the opposite direction|in the other direction|back the other way|in reverse)
  (backtrack|retrace your (path|route|way|steps)|double back( a bit| on yourself|)|reverse|retreat|back up|return)
back_bare: |
  (back the way you came|back the way you came|back where you came from|the way you came|back|backwards|back that way|back to where you were)

ahead: |
  (forward|forward|forward|straight|straight|ahead|straight ahead|straight on|forwards|straight forward)
  (forward|straight|onward|onwards|on|further|farther|along|dead ahead|directly ahead|fwd|right ahead|right on|in a straight line|to the front)
onward: |
  <go> <ahead>
  <go> <ahead>
  (keep|keep on|continue|carry on|just keep) (going|going|walking|moving|driving|rolling|heading on)( <ahead>| that way| this way| in that direction| the same way| as you are|||)
  (carry on|continue|proceed|advance|go on|push on|keep on|move on|move along|keep straight|stay straight|keep at it|press ahead|forge ahead)
  (<go>|keep going|continue|stay) (in the same direction|in this direction|the way you're facing|the way you are going|in the direction you're facing|the same way|on this path|on that heading|on your current course)
  (go on ahead|get going|start walking|get moving|walk on|keep to the middle)
  (hold|keep|maintain|stay) (your|this|the) (course|heading|direction)
  <go> <ahead> (for a while|for a bit|some more|a little further|a ways|from here|from there|for some time)
  (<go> (down|along|up|straight down|straight along|on down)|follow) (the|this|that) (hall|hallway|corridor|passage|path|aisle)
  (<go> (across|straight across|straight through)|cross) (the|this) room
onward_bare: |
  (forward|straight|straight ahead|go|walk|move|drive)
  (forward|forward|straight|straight|straight ahead|straight on|ahead|forwards|onward|further|dead ahead|full speed ahead|same direction|in front of you|up ahead|fwd)
straight_on: |
  <go> (forward|straight|straight ahead|ahead|straight on|forwards)
  (keep going|keep walking|keep going straight|<go> down the (hall|hallway|corridor))
where_ahead: |
  (||just |right |straight |directly |somewhere |further |up |dead )(ahead|ahead of you|in front of you|in front)
  (straight on|further on|farther along|a bit further|further down|straight down there|at (your |)(twelve|12) o'clock|the way you're facing|in the direction you are going)
on_track: |
  (don't|do not) (stop|stop yet|stop now|give up)
  (you're|you are) (going|heading|facing) (the right way|in the right direction)

unit: |
  (step|step|step|step|step|metre|meter|metre|meter|pace)
  (step|step|metre|meter|pace|square|yard|stride|tile|space|cell|block|big step|small step|full step|more step|more metre|more meter)
about: |
  (||||||||||about |roughly |around |exactly |just |only |another |another |maybe |like |approximately |a further )
counted: |
  <go> <ahead> (|||for |by )<about>{length}
  <go> (|||for )<about>{length}( <ahead>| <ahead>| more| further| or so| in front of you|||)
  take <about>{length}( <ahead>| <ahead>|||)
  (keep going|keep walking|continue|carry on|advance|move up|go on|keep straight) (for |for |)<about>{length}
  (go|move|step|walk) (forward|forward|ahead|straight) ({times}|{times}|{number}|x{digits}|{digits}x)
  (go|move|walk|take|do) (another {number}|{number} more|{number} forward|{number} ahead)
counted_bare: |
  <about>{length}( <ahead>| <ahead>| ahead| forward| more| in front||)
  (forward|forward|straight|ahead|straight on|straight ahead|fwd) (for |||)({length}|{length}|{number}|{digits})
  ({number} (forward|ahead|more|straight)|forward ({times}|x{digits}|x {digits}))
one_step: |
  (step|inch|nudge|edge|creep|shuffle) (forward|ahead)
  <go> (forward|ahead) (a bit|a little|a little bit|slightly|a tad|a touch|once)
sideways: |
  (<go>|take|step|shift|slide) <about>{length} (to the |to your |to the |to your ||over to the ){side}
  (<go>|step|shift|sidestep) (to the |to your ||){side} (for |for |by |)<about>{length}
sideways_bare: |
  <about>{length} (to the |to your |to your ){side}
  {number} to the {side}
turns: |
  (turn|turn|rotate|go) (to the |to your ||){side} {times}
  (make|take|do) {number} {side}( turns|s| turns)
far_ahead: <about>{length} (ahead|ahead of you|in front of you|straight ahead|further on|further|forward)
far_side: <about>{length} (to|to|on|off to) (your|the) {side}
far_behind: <about>{length} (behind you|back|back the way you came|behind)
backwards: |
  (<go>|take|step) <about>{length} (back|back|backwards|backward|behind you|the other way|back the way you came)
  (<go> back|<go> backwards|back up|reverse|step back|backtrack|back) (for |by |||)<about>{length}

stop: |
  (stop|stop|stop|stop|halt|wait|stay|stand|park|stand still|stop moving|finish|come to a stop|come to a halt|end) (here|there|right there|right here|where you are|now|right now|at that spot|in that spot)
  (stop|stop|stop|halt|stop moving|stop walking|stand still|come to a stop|freeze|stop the search|stay where you are|hold it right there|don't go any further|go no farther|stop and wait)
arrived: |
  (you're|you are|you'll be|you will be|you should be|we're) (there|here|at it|right there|done|at the goal|at the source|right next to it|in the right place|at the right spot|right on top of it|finished)
  (you|you've|you have|you just) (arrived|found it|got it|reached it|made it there|found the sound|reached the goal|reached your destination|got there|found the source)
  (that's|this is|that is|here's) (it|the place|the spot|the one|the source|far enough|where it is|where the sound is|the right place)
  (it's|it is|the sound is) (right here|here|right where you are|exactly here)
  (here it is|bingo, that's it|found it|arrived|destination reached)

it_is: |
  (it's|it's|it's|it is|it is|its|it was|it should be|it must be|it'll be|it might be|that's|that would be)
  (the|the|that) (sound|noise|source|goal|target|thing|place|knocking|beeping|barking|ringing|dripping|spot|way) (is|is|was|should be|must be|seems to be|lies)
  (what you're looking for is|what you want is|you'll find it|you will find it|you can find it|I heard it|I hear it|I can hear something|I heard something|I saw it|it sounds like it's|it seems to be|it came from|it's coming from|the noise came from|the sound comes from)
it_is_not: |
  (it's not|it's not|it isn't|it is not|not|it wasn't|the sound isn't|the noise is not|there's nothing|it can't be|you won't find it)
