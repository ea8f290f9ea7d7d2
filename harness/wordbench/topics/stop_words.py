"""English function words, which belong to no topic."""

_KINDS = (
    "a an the this that these those each every either neither some any no none all both few many",
    "much more most less least other others another such own same several enough",
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his",
    "himself she her hers herself it its itself they them their theirs themselves one ones",
    "someone something anyone anything everyone everything nobody nothing",
    "who whom whose which what whatever when where why how whether",
    "am is are was were be been being have has had having do does did doing done",
    "can cannot could may might must shall should will would get gets got",
    "about above across after against along among around as at before behind below between beyond",
    "by despite down during except for from in into like near of off on onto out over per since",
    "through throughout to toward towards under until up upon via with within without",
    "and or but nor so yet if because although though unless while whereas than then",
    "not also too very just only even still already again ever never always often sometimes",
    "here there now once however therefore thus rather quite almost perhaps else etc yes",
    "i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's",
    "she'd she'll it's they're they've they'd they'll that's there's what's who's let's",
    "isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't can't couldn't won't",
    "wouldn't shouldn't",
    "s t d m ll re ve don doesn didn isn",  # what is left of contractions when cut at apostrophes
)

ENGLISH = frozenset(word for kind in _KINDS for word in kind.split())
