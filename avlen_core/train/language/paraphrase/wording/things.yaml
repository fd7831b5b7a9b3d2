# Model-written names of things, and ways to steer by them. The notation is that of moves.yaml.
# A rule `name_X` is a name for the landmark X.
name_door: (closed door|front door|wooden door|shut door|entrance door|back door|main door)
name_person: (person|man|woman|guy|lady|human|child|figure|person standing there)
name_pet: (pet|dog|cat|animal|puppy|kitten|doggy)
name_sink: (sink|basin|tap|faucet|washbasin|wash basin|kitchen sink|bathroom sink)
name_toilet: (toilet|toilet|loo|lavatory|wc|toilet bowl)
name_shower: (shower|shower|shower stall|shower cubicle)
name_washing_machine: (washing machine|washer|laundry machine|dryer)
name_tv: (tv|TV|television|telly|tv set|tv screen|flat screen)
name_fireplace: (fireplace|fire|hearth|fire place|mantelpiece)
name_clock: (clock|clock|wall clock|grandfather clock)
name_computer: (computer|desk|pc|laptop|monitor|workstation|computer desk)
name_stove: (stove|oven|cooker|hob|range|stovetop)
name_fridge: (fridge|refrigerator|freezer|icebox)
name_bed: (bed|bed|double bed|mattress)
name_table: (table|table|dining table|dinner table|kitchen table)
name_vacuum: (vacuum|vacuum cleaner|hoover)
name_window: (window|window|windows)
name_sofa: (sofa|couch|settee|loveseat|sofa|couch)
name_plant: (plant|potted plant|houseplant|pot plant|flower pot|fern)
name_bookshelf: (bookshelf|bookcase|shelves|shelf|book shelf|books)
name_doorway: (door|door|door|doorway|doorway|opening|open door|archway|entrance|exit|door frame)
adjective: |
  (big|large|small|little|white|black|brown|grey|gray|blue|red|green|wooden|old|new|tall|long|dark|round|nice|glass|metal|yellow|main|empty|narrow)
the: |
  (the|the|the|the|the|the|the|that|the nearest|the <adjective>|that <adjective>|the closest|my|a)
room: |
  (kitchen|bedroom|bathroom|living room|dining room|office|study|garage|lounge|lobby|foyer|pantry|closet|basement|attic|garden|patio|balcony|porch|nursery|gym|library|laundry|utility room|den|cellar|yard|lab|workshop|reception|restroom|guest room|master bedroom|next room|other room|entryway|sitting area|dining area|terrace|deck|landing|conference room|storeroom|cafeteria|warehouse|room|house|building|spa|bar|theater|pool area)
object: |
  (stairs|stair|staircase|stairway|steps|step|railing|banister|elevator|lift|piano|mirror|painting|picture|rug|carpet|mat|lamp|chair|armchair|stool|bench|cabinet|cupboard|wardrobe|dresser|counter|island|pillar|column|statue|vase|fountain|pool|bathtub|radiator|curtain|box|bin|trash can|ladder|bike|car|printer|whiteboard|treadmill|crib|fish tank|coat rack|sign|poster|wall|corner|fence|gate|tree|chandelier|ottoman|nightstand|chest|basket|guitar|microwave|dishwasher|fan|heater|barrel|pallet|forklift|locker|cart|suitcase|umbrella|fire extinguisher|light switch|towel rack|sculpture|flag|rope|speaker|drum|toy|ball)
strange: |
  the (<room>|<room>|<object>|<object>|<object>|<adjective> <object>|<adjective> <room>)
  the (<room>|<object>|<noun>|<object> (in|of) the <room>|<room> with the <object>|(top|bottom|end|edge|foot|middle) of the (<object>|<room>)|(two|three|first|second|last) <object>)
familiar: |
  the (<name_sofa>|<name_table>|<name_bed>|<name_doorway>|<name_doorway>|<name_sink>|<name_tv>|<name_fridge>|<name_window>|<name_plant>|<name_fireplace>|<name_bookshelf>|<name_toilet>|<name_stove>|<name_computer>|<name_shower>|<name_clock>|<name_washing_machine>|<name_pet>|<name_person>)
any_thing: (<strange>|<strange>|<familiar>)

towards: |
  <go> (to|to|to|towards|toward|over to|up to|straight to|right up to|for|in the direction of|next to|close to|all the way to|across to|near) {thing}
  <go> (to|towards|toward) {thing}
  (approach|find|reach|get to|aim for|make for|head for|make your way to|navigate to|get close to|get yourself to|visit|go find|go and find|locate|meet me at|go stand by) {thing}
  (check|try|look at|look by|look near|search near|search around|check by|check out|inspect|have a look at|go check|investigate) {thing}
beside: |
  (<it_is> |<it_is> |<it_is> |)(by|near|next to|at|beside|over by|close to|right by|right next to|towards|over near) {thing}
  (it's|it is|the sound is|the noise comes from|it's coming from|that's|I think it's|you want|you're looking for|it must be) {thing}
through: |
  (<go>|pass|leave|exit|get|enter|go out|go in|walk out|head out) (through|through|through|straight through|out of|out|via|into) {thing}
  (take|use|enter|exit|go through|try) {thing}
  (leave|exit) (the|this) room (through|by|via|using) {thing}
  (through|through|out through|out|it's through|it is just through) {thing}
past: |
  (<go> (past|past|by|straight past|right past|on past|beyond|alongside)|pass|pass by|keep going past) {thing}
turn_at: |
  {turn} (at|at|by|when you reach|when you get to|once you reach|once you're at|when you are next to|as you reach) {thing}
  (at|at|when you reach|when you get to|once you reach|once you get to|on reaching) {thing}(,|,|) {turn}
turn_to: |
  (turn|rotate|swing|pivot) (towards|toward|to the side with|in the direction of) {thing}
turn_from: |
  (turn|veer|steer|swing|face|bear) away from {thing}
back_to: |
  (turn your back (on|to)|put your back to|stand with your back to|face directly away from) {thing}
on_side: |
  {thing} (on|on|on|to|to|over on|off to|that's on|that is to|at) (your|your|the) {side}(||||| side| hand side)
  the {side}(|| hand|-hand|most) {name}
other_thing: |
  not {wrong}(, |, |. |, but | )({meant}|{meant}|{thing})
  {meant}(, |, | |. )(not|not|and not|rather than|instead of) {wrong}
  (go to|head for|walk to|it's by) {wrong}<oops>({meant}|{thing})
  <do_not> (go to|head for|walk towards) {wrong}(, |. | ){meant}

# What the robot cannot place, though it is meant as guidance.
elsewhere: |
  (go|walk|head|move|continue) (to|past|into|through|towards|up|down|out of) <strange>
  (<go> (to|to|into|towards|toward|past|through|over to|out of|up|down|around|behind|under|inside|back to)|find|enter|exit|leave|approach|head for|check|try|look in|search|pass|look for|follow|climb|get to) <strange>
  (<it_is>|it's|it is) (in|in|near|by|next to|inside|under|behind|past|at|on|beside|outside|left of|to the right of|in front of) <strange>
  <go> (to|to|towards|into) (<noun>|<room>|<object>|sleep|work|London|Paris|town|John|Mary's room|room 12|room B)
  (<strange>|in <strange>|near <strange>|(wait|stop) (at|by|in|next to|in front of|near) <strange>)
  (<go>|it's|try) (north|south|east|west|upstairs|downstairs|outside|home|up|down|somewhere else|over there|next door|to the second floor|to the north)
  (turn|go|take a|make a) (left|right) (at|at|after|when you reach|when you see|once you get to) <strange>
  (at|when you reach|once you get to|after) <strange>(,|) (turn|go|take a) (left|right)
# After a turn, which gives the direction: the robot sets off, and then goes on by itself.
journey: |
  (<go>|<go>|<go> <ahead>) (to|to|into|into|towards|toward|past|past|through|through|out of|out|up|down|down|around|along|across|between|by|behind|in|over to|back to|back into|inside|onto|under|until you reach|until you see|till you get to) {thing}
  (enter|exit|leave|approach|pass|follow|cross|climb|take|head for|descend|find|make your way to|get to|use) {thing}
  <go> (upstairs|downstairs|outside|inside|out|in|up|down)
  <go> (<ahead>|past {thing}|through {thing}|down the hall|down the hallway)(,|) (keeping|with|passing|leaving) {thing} (on|to) (your|the) (left|right)
  <go> (to|through|into|past|towards|out) <strange> (on|to) (your|the) (left|right)
  (take|enter|go through|go into) the (first|second|third|last|next|far) (door|doorway|room|opening|hallway) (on|to) (your|the) (left|right)
  <go> (to the |)(left|right) of {thing}
bound_for: |
  (into|into|towards|toward|out of|onto|down|through|past|to|in|up|to face|to enter|to exit|to reach|to go into|to walk down|to get to|and face|away from|from|facing|heading for|so you face|so that you are facing|until you see|until you face|along|with your back to) <any_thing>
until: |
  (until you (see|reach|hit|get to|are at|come to|find)|to|towards|toward|into|past|through|till you reach|as far as|all the way to|out of|down) <strange>
later: |
  (stop|wait|stand|stop|turn left|turn right|take a left|take a right|turn around|go left|go right) (at|by|near|in|next to|in front of|when you reach|beside|inside|on|just past|before|once you see|between) <any_thing>
  (<journey>|<journey>|turn left|turn right|wait there|stop)
