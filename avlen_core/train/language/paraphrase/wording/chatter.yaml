# Model-written text that gives no direction. The notation is that of moves.yaml.
noun: |
  (pizza|coffee|tea|book|phone|dinner|movie|song|weather|game|homework|meeting|email|money|job|holiday|birthday|train|flight|ticket|party|news|recipe|cake|soup|salad|bread|cheese|apple|banana|wine|beer|water|juice|sugar|shirt|shoe|jacket|wallet|watch|camera|battery|password|software|report|project|budget|contract|lesson|exam|poem|story|joke|letter|photo|video)
  (sky|sun|moon|ocean|river|mountain|forest|city|country|planet|universe|summer|winter|rain|snow|wind|horse|bird|fish|elephant|tiger|spider|flower|football|tennis|chess|election|government|economy|market|science|history|language|religion|medicine|headache|dream|idea|problem|answer|question|price|tax|engine|rocket|internet|website|volume|alarm|temperature|calendar|package|order|invoice|team|concert|museum|hospital|school|airport|restaurant)
someone: |
  (I|I|I|we|they|he|she|you|my mother|my friend|the neighbour|everybody|nobody|the kids|our teacher|the doctor|people|my boss|the president|someone|his brother)
quality: |
  (nice|blue|cold|old|great|strange|terrible|expensive|funny|boring|delicious|broken|late|loud|quiet|beautiful|hard|easy|important|ready|wrong|fine|new|huge|tired|happy|hungry|busy|dirty|comfortable|ugly|amazing|annoying|free|missing)
did: |
  (like|love|hate|had|bought|want|made|lost|need|saw|sold|forgot|found|ate|broke|cleaned|ordered|finished|remember|watched|wrote|paid for|talked about|will get|am thinking about|prefer|painted|borrowed|fixed|dropped|can't stand|never liked|used to have)
when: |
  (|||| today| yesterday| tomorrow| last week| this morning| tonight| on Monday| again| right now| in 1999| every day| at five| two days ago| for three hours| next year)
topic: |
  (the|the|a|my|your|this|that|some|our|two|three) (<noun>|<noun>|<noun>|<quality> <noun>|<object>)
unsure: |
  I (don't|do not|really don't|dont|honestly don't|wouldn't) (know|know|know where it is|know the way|know which way|have a clue|have any idea|remember|understand|care|hear it|hear anything|see it|know what you mean|know where you are|know what that is)
  (no|I have no|I've got no|absolutely no|I haven't got a|not a|haven't the foggiest) (idea|idea|clue)
  (I'm |I am ||)(not sure|not certain|unsure|lost too|confused|as lost as you|not from here|new here|clueless|stumped|busy|on the phone|in a meeting|not home)
  I (can't|cannot|couldn't|won't) (help|help you|say|tell|tell you|hear it|see you|see anything|remember|answer that|talk now)
  (idk|dunno mate|who knows|no clue|search me|you tell me|god knows|hard to say|not sure really|pass|skip|no comment|never mind|forget it|whatever|good luck|no answer|nothing|none|unknown|n/a|could be anywhere|anywhere|somewhere|it depends|any way you like|up to you|you decide|figure it out|find it yourself|you're on your own|do what you want|use your ears|just listen)
  (ask|try asking|go ask|go and ask) (someone else|me later|again later|my wife|your owner|google|another person)
  (one moment|just a second|give me a minute|hold on|hang on|wait a sec|let me check|let me think about it|be right back|one sec|just a minute)
  (I don't know|not sure|I can't tell|no idea) (if|whether) it's (left or right|right or left|ahead or behind|on the left|on the right|behind you)
  (left or right|right or left|is it left or right|either left or right|which way is left|did you turn left|why did you turn right|why did you stop|where are you going|can you turn at all)
greeting: |
  (hello|hi|hey|good morning|good night|good evening|thanks|thank you|goodbye|bye|see you|yes|no|maybe|okay|ok|sure|nope|yeah|cool|nice|wow|oops|sorry|please|help|welcome|well done|good job|haha|hmm|uh|um|oh|ugh|what|huh|pardon|excuse me|test|testing|alright|all right|shut up|be quiet|go away)( there| robot| buddy| everyone|||||)
chat: |
  <unsure>
  <unsure>
  (sorry|well|hmm|oh|um|honestly|no|ah|I'm sorry)(,|,|) <unsure>
  <unsure>(, |. | )(sorry|<unsure>|mate|I'm afraid|good luck)
  <greeting>
  <someone> <did> <topic><when>
  <someone> <did> <topic>( and| but| because| so) <someone> <did> <topic>
  (<topic>|<topic>|<familiar>|<strange>) (is|was|looks|seems|isn't|will be|smells|sounds) (|very |so |too |really )<quality><when>
  (I am|I'm|you are|you're|we are|it's|that's|this is|she was) (|very |so |too |a bit |not )(<quality>|a <quality> (robot|<noun>))<when>
  (what|how|where|who|when|why|how much|how old|how far|how big) (is|was|are|'s) (<topic>|the weather|the time|your name|the date|the score|the meaning of life|the capital of (France|Japan|Kenya))( like|||)<when>
  (what's|whats|how's|where's|who's) (<topic>|the weather|the weather|the time|your name|up|that|going on|for dinner|new|that noise)( like|||)<when>
  (do you|did you|can you|could you|would you|will you|have you|should I) (like|know|see|hear|have|want|buy|fix|explain|bring|cook|remember|recommend) (<topic>|me|that)<when>
  (who|what|where|how|why) (are you|made you|are you doing|do you want|are you looking for|did you hear|is that|do you work|time is it|should I say|do you mean|was the question|sound|noise)
  (tell|sing|read|give|bring|get|show|buy|make|send|write|find|teach|cook) (me|us|him) <topic>
  (open|close|play|call|order|buy|clean|wash|fix|cancel|delete|print|check|book|set|start|pause|translate|calculate|eat|paint|charge|update|ignore|forget|repeat|describe) <topic><when>
  (<noun>|<noun> <noun>|<quality> <noun>|<noun> and <noun>|<noun>, <noun>, <noun>|<quality>)
  (dance|jump|fly|sing|sit|sleep|smile|wave|clap|swim|do a backflip|roll over|play dead|say hello|speak up|reboot|shut down|calm down|cheer up|grow up|wake up|raise your (left|right) (arm|hand))( please| now| for me| twice|||)
  <other_sense>
  <other_sense>
  <other_sense>
  <foreign>
  <foreign>
  <foreign>(, | )<foreign>
other_sense: |
  (<someone>|<someone>) (left|has left|just left|already left) (<topic>|<topic> (at home|in the car|behind|outside|on <familiar>)|early|home|town|a message|the company|for work)<when>
  (there's|there is|we have|I have|is there|there are) (no|some|any|one|not much|two|a little) (<noun>|time|food) left
  (<someone> (was|were|is|are|might be)|that's|that is|you're|that sounds|that seems|it's not|is that) (|quite |so |probably |exactly |not |always )right( about <topic>| about that|||)
  (<topic> is|that's|this is not|I picked|what is|is this) the right (<noun>|one|answer|size|thing to do|time|choice)
  (human rights|civil rights|all rights reserved|the right to (remain silent|speak|work)|right and wrong|serves you right|left wing politics|the far right party|leftovers|copyright|I'm (left|right) handed|my (left|right) (arm|knee|eye|foot|ear) (hurts|is sore|itches))( are important| again|||)
  turn (on|off|up|down) (<topic>|the light|the lamp|the radio|the tv|the heating|the volume|the sound|the fan)
  turn (<topic>|the light|the radio|the tv|the heating|the volume|it|yourself) (on|off|up|down)
  (it's (my|his|her|our) turn|wait your turn|whose turn is it|it turned out <quality>|turn the page|<someone> turned (forty|red|it down)|take turns|turn it into <topic>)
  (<someone> (look|looks|looked) forward to <topic>|forward (me |)<topic>|fast forward <topic>|<topic> is straightforward|plan ahead|<someone> is ahead of schedule|get it straight|keep a straight face|three days straight)
  (I'll be back|welcome back|call me back|give <topic> back|back up <topic>|back in my day|I have back pain|<someone> came back<when>|pay me back|<someone> is behind on <topic>|see you around|it costs around ten dollars)
  (stop (talking|asking|asking me|bothering me|the music|complaining|that noise|crying)|<someone> can't stop (laughing|eating|thinking)|where is the (bus|next) stop|the (rain|music) stopped|non stop <noun>)
  (<someone> (went|go|goes|walked|moved|drove) (to school|to work|shopping|to Paris|to the gym|on holiday|to bed|house)<when>|how is it going|go team|go figure|let it go|keep the change|keep calm|take care|take a break|take a photo|make a wish|step by step|a step in the process|one step at a time)
  (one|two|three|four|five|ten|7|12|100) (<noun>|apples|people|o'clock|dollars|years old|minutes|percent|times (two|six|9)|plus (three|five|8)|metres of (cloth|rope|snow))
foreign: |
  (tourne|tournez|va|allez|prends|prenez|c'est) (à gauche|à droite|tout droit|derrière toi|vers la porte|la première à droite)
  (avance de deux pas|fais demi-tour|arrête-toi ici|aucune idée|bonjour|merci beaucoup|continuez tout droit|où est la gare|il fait beau aujourd'hui|je suis désolé)
  (geh|gehe|gehen Sie|fahr|dreh dich|bitte|biege|es ist) (nach links|nach rechts|links ab|rechts ab|geradeaus|zurück|um|hinter dir|drei Schritte vor|zur Tür)
  (keine Ahnung|ich weiß es nicht|guten Morgen|bleib stehen|wie geht es dir|das Wetter ist schön|links|rechts|danke schön)
  (gira|gire|ve|dobla|vaya|camina|está|sigue) (a la izquierda|a la derecha|derecho|todo recto|hacia adelante|dos pasos|detrás de ti|hacia la puerta)
  (no lo sé|hola amigo|date la vuelta|para aquí|buenos días|qué hora es|muchas gracias|izquierda|derecha|dónde está el baño)
  (gira|vai|svolta|prosegui|è) (a sinistra|a destra|dritto|avanti|indietro|dietro di te|verso la cucina)
  (vire|vá|siga|ande|fica) (à direita|para a esquerda|em frente|para trás|dois passos|até a porta)
  (ga|sla|draai|loop) (naar links|naar rechts|rechtsaf|rechtdoor|om|terug|twee stappen vooruit)
  (sväng|gå|drej|snu|ta till) (vänster|höger|til venstre|til høyre|rakt fram|tillbaka)
  (skręć w lewo|idź prosto|nie wiem|zawróć|zahni doleva|jdi rovně|sola dön|sağa dön|düz git|bilmiyorum|käänny vasemmalle|mene suoraan|fordulj balra|belok kiri|jalan terus|rẽ trái|đi thẳng|geuka kushoto|kumanan ka|baayen mudo|seedhe jao|migi ni magatte|wo bu zhidao|lorem ipsum dolor sit amet)
  (поверни|иди|поверните|идите|йди) (направо|влево|прямо|назад|вперёд|ліворуч|к двери)
  (я не знаю|привет|στρίψε αριστερά|πήγαινε ευθεία|δεν ξέρω|פנה ימינה|לך ישר|اذهب إلى الأمام|انعطف يمينا|لا أعرف|बाएं मुड़ो|सीधे जाओ|เลี้ยวซ้าย|왼쪽으로 가세요|직진하세요)
  (左转|向右转|一直走|我不知道|往左走三步|在你后面|你好|左に曲がって|まっすぐ進んで|わかりません|後ろです|こんにちは)
