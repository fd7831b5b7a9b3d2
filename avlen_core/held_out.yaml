# Model-written instructions for scoring πl in an empty room. Training skips every one of them.
# F is forward, L left, R right, B about (two like turns) and S stop. F+ is one or more, F* any
# number, S? a stop or none, and "" no move at all.
format: 1
instructions:
  paraphrase:
    Hang a left here.: L
    Swing round to your right.: R
    You'll want to go left from there.: L F*
    Take the right.: R F*
    Veer off to the left.: L F*
    Pivot to your right-hand side.: R
    The sound's coming from your left.: L F*
    It's over on the right.: R F*
    Look to your left.: L
    Give me a quarter turn clockwise.: R
    Rotate a quarter turn counterclockwise.: L
    Make a sharp right.: R
    Bear left now.: L F*
    I'd go right if I were you.: R F*
    Your best bet is to the left.: L F*
    Try the right side.: R F*
    Head off to the left.: L F*
    Cut right.: R F*
    It is at your three o'clock.: R F*
    The thing you want is at nine o'clock.: L F*
    It's right behind you.: B F*
    You've gone too far, turn back.: B F*
    You walked straight past it, go back.: B F*
    Do a one-eighty.: B
    Spin all the way round so you face the other way.: B
    Head back where you came from.: B F+
    Retrace your steps.: B F+
    You're facing the wrong way.: B F*
    Wrong direction, it's the opposite way.: B F*
    Double back.: B F*
    The noise is somewhere at your back.: B F*
    Flip around.: B
    Pull a U-turn.: B
    Just keep on going.: F+
    Carry on the way you're heading.: F+
    It's dead ahead.: F+
    It's right in front of you, keep walking.: F+
    Straight on, you're doing fine.: F+
    Press on.: F+
    Stay on this course.: F+
    Roll forwards.: F+
    Proceed ahead.: F+
    Go right ahead.: F+
    Further on in the same direction.: F+
    Onwards!: F+
    Keep heading that way.: F+
    You've made it.: S
    That's the spot, stop.: S
    Stop right where you are.: S
    Hold it there.: S
    You found it!: S
    This is it, you can stop.: S
    Go no further, you're at the source.: S
    Stay put, you have reached it.: S
    Swing left and carry on straight.: L F+
    Hang a right and keep rolling.: R F+
    Turn yourself around and head straight.: B F+
    Turn right and follow the corridor.: R F+
    Go left down the hallway.: L F*
    Take a right, it's just along there.: R F*
  order:
    Before you turn right, take a step forward.: F R
    Before going forward two steps, turn left.: L F F
    Turn left, but first go forward two steps.: F F L
    Go three steps ahead after you turn right.: R F F F
    After turning left, walk two steps.: L F F
    After you've gone two metres, turn right.: F F R
    Turn right once you have taken three steps.: F F F R
    Once you've turned around, go one step.: B F
    Turn left after two steps.: F F L
    Take two steps before you turn right.: F F R
    Turn around before walking three paces.: B F F F
    Before you stop, go forward one step.: F S
    Stop after two more steps.: F F S
    First turn right, second go two steps, third turn left.: R F F L
    Start by turning left, then take one step.: L F
    Begin with two steps forward and finish with a right turn.: F F R
    In three metres, turn left.: F F F L
    A right turn, followed by two steps.: R F F
    Turn right and after that turn right again.: R R
    Go one step, turn left, go one step, turn right.: F L F R
    Left, then right.: L R
    Right, forward two, left.: R F F L
    Before turning around, move ahead one metre.: F B
    Prior to turning left, advance two steps.: F F L
    When you've walked four steps, make a right.: F F F F R
    Walk two steps, but turn right first.: R F F
    Having turned left, go three steps.: L F F F
    Turn left, go forward two steps, and then stop.: L F F S
    Go straight for a bit and then hang a left.: F+ L
    Go forward, after first turning to the right.: R F+
    Turn right after going forward.: F+ R
    Before you head straight on, face left.: L F+
    Two steps forward, a left, and one more step.: F F L F
    Spin around, take two steps, turn left and stop.: B F F L S
    Turn to the left and afterwards walk three metres.: L F F F
    Take a step and, once that's done, turn right.: F R
    Before anything else turn around, then go two steps.: B F F
    Make a left after you make a right.: R L
    Make a left before you make a right.: L R
    Stop once you have turned left and walked two steps.: L F F S
  count:
    It's three steps in front of you.: F F F S?
    Four paces straight on.: F F F F
    Move up a couple of steps.: F F
    Just one more step.: F
    Go forward 5 m.: F F F F F
    Drive 2m ahead.: F F
    Six steps, straight ahead.: F F F F F F
    Advance by three metres.: F F F
    Step forward twice.: F F
    Go forward three times.: F F F
    Take a single pace forward.: F
    Walk seven steps.: F F F F F F F
    Forward 8 meters.: F F F F F F F F
    Another two metres or so.: F F
    Roughly four metres further.: F F F F
    Turn right twice.: B
    Turn left two times.: B
    Two steps to your left.: L F F
    Go three metres to the right.: R F F F
    One step to the right.: R F
    It's about two metres behind you.: B F F S?
    Go back three steps.: B F F F
    Turn 90 degrees to your right.: R
    Rotate left by ninety degrees.: L
    Turn through 180 degrees and go 2 steps.: B F F
    Go 3 steps, turn left, go 2 more.: F F F L F F
    Two forward, right, three forward.: F F R F F F
    Walk five paces and stop.: F F F F F S
    Right, then four steps.: R F F F F
    Move one metre, turn left, then move one metre.: F L F
    Keep going for three more steps.: F F F
    Left and 3 metres straight.: L F F F
    Forward x2: F F
    Take two big steps ahead.: F F
    Go on for about five metres, then turn right.: F F F F F R
    Ten steps forward.: F F F F F F F F F F
    Go left for two metres.: L F F
    Head right for 4 steps.: R F F F F
    Three steps ahead and one to the left.: F F F L F
    Take a few steps forward.: F+
  correction:
    Not right, left.: L
    No, not left. Go right.: R F*
    Turn left, sorry, I mean right.: R
    Turn right, no wait, left.: L
    Go right, not left.: R F*
    Left, not right!: L
    Don't turn left, turn right.: R
    Don't turn, just go straight.: F+
    Do not go forward, turn around.: B
    Don't stop, keep going.: F+
    Don't go right, go straight on.: F+
    Instead of turning left, turn right.: R
    Turn left instead of right.: L
    Rather than going straight, take a left.: L
    Go straight rather than turning right.: F+
    Take three steps, actually make that two.: F F
    Two steps, no, four steps.: F F F F
    Not two steps, three steps.: F F F
    Go forward one step, not two.: F
    Turn right. Scratch that, turn around.: B
    Turn around, oops, I meant turn left.: L
    It isn't on your left, it's on your right.: R F*
    It's not ahead of you, it's behind you.: B F*
    It's not behind you, keep going forward.: F+
    Never mind the left, go right.: R F*
    Forget turning right, walk two steps ahead.: F F
    Left. No! Right.: R
    Right... er, I mean left.: L
    Avoid the right and head left.: L F*
    Whatever you do don't turn left, go forward.: F+
    I said left but I meant right.: R
    Go left, or rather right.: R F*
    Turn right, my mistake, turn left and go two steps.: L F F
    Not left, turn right and take one step.: R F
    Go two steps and turn left, sorry, right.: F F R
    Don't keep going, stop here.: S
    Stop, no, go on one more step.: F
    No need to turn around, just take a right.: R
    You shouldn't go left, you should go right.: R F*
    Turn left, on second thoughts go straight.: F+
    Don't turn left.: ""
    Do not go straight ahead.: ""
    It's not to your right.: ""
  manner:
    Could you please turn to your left?: L
    Would you mind turning right?: R
    Please go forward two steps, thank you.: F F
    Hi robot, turn around for me please.: B
    If you don't mind, take a left.: L
    I'd like you to walk three steps ahead.: F F F
    Kindly proceed straight ahead.: F+
    Sorry to bother you, but could you turn right?: R
    Okay buddy, you need to go left.: L F*
    Um, I think you should turn right.: R
    Maybe try going left?: L F*
    Alright, turn left.: L
    Right, so, turn left.: L
    All right, go forward two steps.: F F
    That's right, keep going.: F+
    Turn left right now.: L
    Good job! Now turn right.: R
    Thanks for asking. Go straight for two metres.: F F
    Let's turn around, shall we?: B
    How about a right turn?: R
    Why don't you turn left?: L
    TURN RIGHT AND GO TWO STEPS: R F F
    GO LEFT NOW!!!: L F*
    Turn Around And Walk One Step: B F
    STOP THERE PLEASE: S
    turn left go two steps turn right: L F F R
    go forward three steps then left then stop: F F F L S
    right then straight: R F+
    two steps then turn around: F F B
    turn right,go 2 steps,turn left: R F F L
    left -> forward 2 -> right: L F F R
    "  turn   left   then   one   step  ": L F
    trun left please: L
    turn rigth now: R
    turn lfet and go two steps: L F F
    go foward two steps: F F
    go forwrad 3 steps: F F F
    tunr around: B
    turn arond and walk one step: B F
    go stright ahead: F+
    keep giong: F+
    take a rihgt: R
    take a lefft: L
    turn righ then stop: R S
    turn lef and walk 2 stpes: L F F
    walk thre steps: F F F
    its behnd you: B F*
    stpo here: S
    pls go rite: R F*
    u need to turn left: L
    go fwd 2 steps: F F
    dont go left go right: R F*
    turnleft: L
    mvoe forward one step thx: F
    go striaght then turn rigt: F+ R
  unknown place:
    Turn left and head for the staircase.: L F*
    Turn right and go into the kitchen.: R F*
    Turn around and leave the bedroom.: B F*
    Take a left, then walk past the piano.: L F*
    Turn right, it's next to the big mirror.: R F*
    Make a right towards the garage.: R F*
    Turn left and go to the sofa.: L F*
    Go two steps and look for the fridge.: F F
    Walk straight ahead until you see the stairs.: F+
    Turn around, the bathroom is back there.: B F*
    Go to the piano.: ""
    Head for the kitchen.: ""
    It's next to the aquarium.: ""
    Walk over to the couch, please.: ""
    Find the fridge.: ""
    It's in the upstairs bathroom.: ""
    Go past the bookshelf.: ""
    Make your way over to the bed.: ""
    The sound is coming from the garage.: ""
    Drive up to the television.: ""
    Go through the archway.: ""
    It's by the washing machine.: ""
    Try the laundry room.: ""
    Head towards the red bicycle.: ""
    Check near the fireplace.: ""
  no instruction:
    I haven't the faintest idea.: ""
    Sorry, I can't help you with that.: ""
    Beats me.: ""
    Dunno.: ""
    I didn't hear anything.: ""
    Your guess is as good as mine.: ""
    I'm busy, ask somebody else.: ""
    Hang on, let me think.: ""
    What did you say?: ""
    What's the weather going to be like tomorrow?: ""
    Who won the match last night?: ""
    How are you today?: ""
    What is the capital of Peru?: ""
    Play some jazz.: ""
    Set a timer for ten minutes.: ""
    Turn on the lights.: ""
    Turn the music down.: ""
    Make me a sandwich.: ""
    You're a cute little robot.: ""
    I left my keys at work.: ""
    You are absolutely right.: ""
    There's no milk left.: ""
    Everyone has the right to vote.: ""
    I'm looking forward to the weekend.: ""
    My back hurts.: ""
    The bus stop is closed on Sundays.: ""
    It's your turn to cook.: ""
    Two plus two is four.: ""
    The quick brown fox jumps over the lazy dog.: ""
    Prices went up by three percent.: ""
    lol: ""
    hmmmm: ""
    jkl;jkl; sdf: ""
    "?!?!": ""
    "42": ""
    👍: ""
    <b>hello</b>: ""
    Tournez à gauche, s'il vous plaît.: ""
    Je ne sais pas.: ""
    Biegen Sie rechts ab.: ""
    Geh zwei Schritte geradeaus.: ""
    Gira a la derecha y sigue recto.: ""
    No tengo ni idea.: ""
    Vai sempre dritto.: ""
    Vire à esquerda.: ""
    Sla linksaf bij de deur.: ""
    Skręć w prawo.: ""
    Поверни налево.: ""
    右に曲がってください: ""
    向前走两步: ""
    انعطف يسارا: ""
