"""The English words by which a headline keeps its distance from a claim."""

import re

import numpy as np

from rumorgraph.text.cache import Floats

_PATTERNS = {
    "debunk": r"hoax\w*|fak(?:e|es|ed|ing)|false\w*|debunk\w*|untrue|bogus|myth|prank\w*|satir\w+"
    r"|scam\w*|fabricat\w+|made up|doctored|photoshop\w*|staged|stunt|fool\w*|dup(?:e|ed|es)"
    r"|lie|lies|lied|unfounded|baseless|no (?:evidence|proof|truth)|not (?:true|real)|nope|sorry"
    r"|misleading|wrong\w*|bullshit|bs|joke|fiction\w*|fact[- ]?check\w*"
    r"|\w+n['’]t (?:true|real)|troll\w*|punk\w*|rubbish|nonsense|erroneous|inaccurate|untruth\w*"
    r"|mis(?:information|quot\w+|report\w*)|disinformation|too good to|made it (?:all )?up|spoof"
    r"|parody|exaggerat\w+|pants on fire|f[ae]lls? for|forge(?:d|ry)|phony|tall tale",
    "denial": r"den(?:y|ies|ied|ial|ying)|refut\w+|reject\w*|dismiss\w*|disput\w+|doubt\w*"
    r"|retract\w*|contradict\w*|quash\w*|shoots? down|shot down|despite|contrary|unlikely"
    r"|rebuff\w*|rebut\w*|dispel\w*|disprov\w+|squash\w*|to rest|knocks? down|cold water"
    r"|s[ck]eptic\w*|downplay\w*|apologi[sz]\w+|turns out|actually",
    "negation": r"no|not|never|nor|neither|nobody|none|cannot|\w+n['’]t",
    "report": r"report\w*|according to|sources?",
    "rumour": r"rumou?r\w*|speculat\w+|unconfirmed|unverified|hints?|suggest\w*|leak\w*",
    "alleged": r"alleg\w+|purport\w*|reputed\w*|so-called|suppos\w+|apparent\w*|suspect\w*"
    r"|accus\w+|said to|believed"
    r"|thought to|feared|seem\w*|appear\w*",
    "claim": r"claim\w*",
    "saying": r"says?|said|tells?|told|insists?|warns?",
    "modal": r"may|might|could|possibl\w+|perhaps|maybe|likely|probabl\w+|expect\w*|if|whether"
    r"|consider\w*|in talks|eye(?:s|ing)|mull\w*|predict\w*"
    r"|forecast\w*|potential\w*|poised",
    "inquiry": r"investigat\w+|prob(?:e|es|ing)|myster\w+|question\w*|verif\w+|authentic\w*",
    "certain": r"confirm\w*|official(?:ly)?|reveal\w*|admit\w*|announc\w+",
}
_CUES = {name: re.compile(rf"\b(?:{words})\b", re.I) for name, words in _PATTERNS.items()} | {
    "question": re.compile(r"\?|^\W*(?:is|are|was|were|did|does|do|has|have|will|can)\b", re.I),
    "quote": re.compile(r"(?:^|\s)['‘\"“]\w"),
    "credit": re.compile(r"(?::| [-–—]) (?:\S+ ?){1,3}$"),  # "Plant to close: minister"
    "lead_in": re.compile(r"^(?:\S+ ){0,2}\S+: "),
}


def cue_features(claim: str, passage: str) -> Floats:
    """For each cue: whether only the passage has it, whether only the claim does, and both."""
    ours, theirs = (
        np.array([bool(cue.search(text)) for cue in _CUES.values()]) for text in (passage, claim)
    )
    return np.concatenate([ours & ~theirs, theirs & ~ours, ours & theirs]).astype(np.float32)


def is_negative(text: str) -> bool:
    return any(_CUES[name].search(text) for name in ("debunk", "denial", "negation"))


def debunks(claim: str, passage: str) -> bool:
    """Whether the passage calls something fake in a word that the claim does not use itself."""
    found = {word.lower()[:4] for word in _CUES["debunk"].findall(passage)}
    return bool(found - {word.lower()[:4] for word in _CUES["debunk"].findall(claim)})
