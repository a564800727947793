"""The words and marks that signal a stance in English."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MAX_CHARACTERS = 1000
LINK, NAME = r"https?://\S+", r"@[\w.-]*\w"

_WORDS = {
    "asks_first": "^(?:who|what|when|where|why|how|is|are|was|were|do|does|did|can|could|has|have"
    "|any|anyone|which|would|will)",
    "asks": "who|what|when|where|why|how|which",
    "wants_proof": "sources?|proof|evidence|citation|links?|verif\\w+|confirmation|references?"
    "|how do (?:you|we|they) know|says who|according to whom?",
    "doubts": "really|sure|doubt\\w*|s[kc]eptic\\w*|unconfirmed|unverified|rumou?rs?|alleged\\w*"
    "|speculat\\w+|suspicious|dubious|questionable",
    "is_it_so": "is (?:this|that|it) (?:true|real|legit|confirmed|fake|correct|accurate)"
    "|are you sure|for real|debunk this",
    "negates": "no|not|never|none|nothing|nobody|neither|nor|cannot|\\w+n't|dont|doesnt|didnt|isnt"
    "|wasnt|arent|cant|wont",
    "refuses_first": "^(?:no|nope|nah|not|wrong|false|fake|actually|um+|uh+)",
    "calls_false": "fake\\w*|false\\w*|hoax\\w*|untrue|wrong|incorrect|inaccurate|debunked|myth"
    "|bogus|photoshop\\w*|doctored|fabricat\\w+|made up|misleading|misinformation|disinformation"
    "|satire|scam|staged|propaganda|disprove\\w*|refuted?|baseless|unfounded",
    "calls_lie": "lie|lies|lied|lying|liars?|bull\\w*|bs|nonsense|rubbish|crap|garbage|bollocks",
    "not_so": "(?:not|n't|never|isnt) (?:\\w+ )?(?:true|real|correct|right|accurate|happen\\w*"
    "|confirmed|the case|believe)|no (?:evidence|proof|way|such)",
    "corrects": "actually|correction|in fact|facts?|snopes|old (?:photo|picture|pic|video|news)"
    "|retract\\w*|delete this|stop spreading|denie[sd]|deny",
    "agrees_first": "^(?:yes|yeah|yep|yup|true|exactly|indeed|agreed?|correct|right|absolutely"
    "|confirmed)",
    "agrees": "yes|yeah|yep|true|exactly|indeed|agreed?|correct|absolutely|definitely|confirm\\w*",
    "reports": "breaking|update[sd]?|reports?|reported\\w*|says?|said|according|officials?|police"
    "|via|news|live|just in",
    "feels": "pray\\w*|thoughts|rip|sad|terrible|horrible|awful|omg|wow|god|hope\\w*|tragic"
    "|horrific|shame\\w*|disgust\\w+|safe",
    "jokes": "lol|lmao|haha\\w*|rofl",
    "thanks": "thanks?|thx|please|pls",
    "swears": "fuck\\w*|shit\\w*|wtf|damn|idiots?|stupid|morons?",
    "hedges": "maybe|perhaps|probably|might|seems?|think|guess|if|likely",
    "contrasts": "but|however|though|although|yet",
    "first_person": "i|me|my|we|our",
    "second_person": "you|your|u|ur",
}
_MARKS = {
    "question": r"\?",
    "ends_in_question": r"\?\W*$",
    "questions": r"\?[^?]*\?",
    "exclamation": "!",
    "hashtag": r"#\w",
    "number": r"\d",
    "quotation": '["“”]',
    "removed": r"^\[(?:deleted|removed)\]$",
    "empty": r"^\W*$",
}
_AS_WRITTEN = {
    "link": LINK,
    "repeats": r"(?:\b[RM]T |[\"“])@\w",
    "capitals": r"\b[A-Z]{4,}\b",
}


def plain(texts: pa.Array) -> pa.Array:
    """The start of each text, without links and names."""
    texts = pc.utf8_slice_codeunits(texts, 0, _MAX_CHARACTERS)
    texts = pc.replace_substring_regex(texts, f"{LINK}|{NAME}", " ")
    texts = pc.replace_substring_regex(pc.replace_substring(texts, "’", "'"), r"\s+", " ")
    return pc.utf8_trim_whitespace(texts)


def cues(texts: pa.Array) -> np.ndarray:
    """For each text, whether it has each cue, and how long it is."""
    own = pc.utf8_lower(plain(texts))
    patterns = [rf"\b(?:{words})\b" for words in _WORDS.values()] + list(_MARKS.values())
    found = [pc.match_substring_regex(own, pattern) for pattern in patterns]
    found += [pc.match_substring_regex(texts, pattern) for pattern in _AS_WRITTEN.values()]
    length = np.asarray(pc.count_substring(own, " ")) + 1
    columns = [*map(np.asarray, found), np.log(length) / 4, length <= 3, length > 40]
    return np.column_stack(columns).astype(np.float32)
