"""Tells an article from what sites show in its place."""

import re
from collections import Counter

MIN_ARTICLE = 120  # characters that are not part of any notice
_MAX_NOTICE = 3_000  # a longer text is an article, whatever it mentions
_MAX_PARKED = 1_200

_NOTICES = {
    "parked": r"(?:domain(?: name)?|\.\w{2,6}) (?:is|may be|might be) (?:available )?for sale"
    r"|buy this domain"
    r"|domain (?:name )?(?:has |is )?(?:expired|parked)|parked (?:free|domain)|domain parking"
    r"|(?:this )?account has been suspended|diese domain (?:kaufen|steht)|dominio está en venta",
    "soft_404": r"(?:page|article|story|post|content|file)"
    r"(?: you(?:'re| are| were)? \w+(?: \w+)?)? "
    r"(?:was |is |has been |could |can)?(?:n't|not|no longer) ?(?:be )?(?:found|available|exists?)"
    r"|(?:page|article)(?: you(?:'re| are| were)? \w+(?: \w+)?)? "
    r"(?:does(?:n't| not) exist|(?:has|may have|might have) (?:been )?(?:re)?moved"
    r"|has been deleted)"
    r"|(?:can't|cannot|couldn't|could not)(?: seem to)? find (?:the|that|this|what)"
    r"|error 404|(?<!\w )\b404\b|\b404\b(?! (?!error|not|page)\w)"  # but not "sold 404 bicycles"
    r"|nothing (?:was )?found|página não (?:foi )?encontrada|página no encontrada"
    r"|page (?:introuvable|non trouvée)|seite (?:wurde )?nicht gefunden|pagina non trovata"
    r"|страница не найдена|sayfa bulunamadı|halaman tidak ditemukan|الصفحة غير موجودة",
    "blocked": r"checking your browser|verify (?:that )?you are (?:a )?human"
    r"|are you a robot|captcha"
    r"|access denied|just a moment|attention required|(?:enable|turn on) javascript"
    r"|not available in your (?:country|region)|unavailable in most european",
    "paywall": r"subscribe (?:now )?to (?:continue|read|keep|unlock)|subscribers only"
    r"|for subscribers|already a subscriber|free articles?\b",
    "login_wall": r"\b(?:log|sign) ?(?:in|up)\b|\bforgot(?:ten)? (?:your )?(?:password|account)"
    r"|create (?:a |an )?(?:free |new )?account|inicia(?:r)? sesión|connectez-vous|anmelden"
    r"|faça login",
    "cookie_notice": r"(?:uses?|accept|allow|reject|manage|utiliz\w+|utilis\w+|verwende\w+|usamos)"
    r"[^.]{0,40}\bcookies|cookie (?:policy|settings|preferences|consent)|(?:accept|reject) all"
    r"|(?:value|respect) your privacy|we and our (?:\d+ )?partners|your (?:consent|privacy choices)"
    r"|before you continue|personali[sz]ed (?:ads|content|advertising)",
}
_FINDERS = {outcome: re.compile(pattern).search for outcome, pattern in _NOTICES.items()}
# Whole parts of a title. These pages often carry a long list of other stories.
_TITLES = {
    "soft_404": r"(?:oops\W* )?(?:(?:error|erreur|erro|fehler)\W*)?(?:404\W*)?(?:error\W*)?"
    r"(?:404|(?:(?:page|article|file|content) )?not found|nothing found(?: for .*)?"
    r"|(?:that|this) page (?:can't be found|does(?:n't| not) exist)|página n(?:o|ão) encontrada"
    r"|page (?:introuvable|non trouvée)|seite nicht gefunden|pagina non trovata)\W*",
    "parked": r"\S+\.\w+ (?:is|may be) for sale\W*|(?:this )?domain (?:name )?(?:is )?for sale\W*",
    "login_wall": r"(?:log|sign) ?in(?: or sign up(?: to view)?| to \w+| required)?\W*",
    "cookie_notice": r"before you continue(?: to \w+)?\W*|(?:cookie|privacy) (?:consent|settings)",
    "blocked": r"(?:just a moment|attention required|access denied)\W*",
}
_WHOLE_TITLES = {outcome: re.compile(pattern).fullmatch for outcome, pattern in _TITLES.items()}
_TITLE_PARTS = re.compile(r" [|–—·•»-] ")
_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n")


def wall(titles: list[str], text: str, visible: str) -> str | None:
    """The outcome for a page that is no article. `visible` is all its text, `text` the main one."""
    for title in titles:
        for part in _TITLE_PARTS.split(_folded(title[:300])):
            if outcome := next((o for o, is_it in _WHOLE_TITLES.items() if is_it(part)), None):
                return outcome
    if len(text) > _MAX_NOTICE:
        return None
    if len(text) < MIN_ARTICLE:
        shown = _folded(visible[:_MAX_NOTICE])
        return next((outcome for outcome, find in _FINDERS.items() if find(shown)), "no_text")
    if len(text) < _MAX_PARKED and _FINDERS["parked"](_folded(text)):
        return "parked"
    notices: Counter[str] = Counter()
    for sentence in _SENTENCES.split(_folded(text)):
        if outcome := next((o for o, find in _FINDERS.items() if find(sentence)), None):
            notices[outcome] += len(sentence)
    mostly = notices.total() > max(len(text) - MIN_ARTICLE, 0) or notices.total() > len(text) * 0.35
    return notices.most_common(1)[0][0] if mostly else None


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")
