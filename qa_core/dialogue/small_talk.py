"""The parts of a message that ask nothing."""

from qa_core.patterns import Pattern
from qa_core.text import WORD, sentence_spans, words

_GREETING = Pattern(
    r"^\W*(?:(?:hi+|hello|hey+|hiya|howdy|yo|(?:good )?morning(?=\W*[,!]| all| team| every)"
    r"|good (?:morning|afternoon|evening))\b"
    r"(?:[ ,]+(?:all|team|there|folks|everyone|everybody|guys|friends|y'?all|bot)\b)?"
    r"|(?:ok(?:ay)?|great|cool|thanks|thank you|got it|sorry|btw)(?= ?[,.!:])"
    r"|(?:quick|silly|dumb|random|one more|another|new|different|unrelated) (?:question|q)\b(?= ?[,.!:—–-]))"
    r"[^\p{L}\p{N}]*",
    ignore_case=True,
)
_SIGN_OFF = Pattern(
    r"(?<=[.?!,])\s+(?:(?:many )?thanks|thank you|thx|ty|tia|cheers)(?: in advance| a lot| so much| all)?\W*$",
    ignore_case=True,
)
_ASKING = Pattern(
    r"(?:(?:so|and|but|also),? )?"
    r"(?:who|what|when|where|why|which|how|is|are|do|does|did|can|could|should|will|would)\b",
    ignore_case=True,
)
_NEVER_MIND = Pattern("never mind", ignore_case=True)
_RUN_ON = Pattern(r"(?<=\w{3}[.!?])\s+")  # a sentence typed without a capital
_PLEASANTRIES = frozenset(
    words(
        """thanks thank thankyou thx ty tysm cheers appreciate appreciated ok okay k kk great cool nice perfect awesome
        excellent brilliant amazing good fine sure yes yep yeah yup no nope nah hi hello hey morning afternoon evening
        bye goodbye lol haha noted understood gotcha got worked works fixed solved sorted helps helped helpful sense
        nvm nevermind welcome done will"""
    )
)
_FILLERS = frozenset(
    words(
        """a ah again all alright and bot do everyone exactly for folks help i info is it just ll lot m makes many me
        much my needed now oh problem really s see so sounds super team that the there this to too trick try
        very was what worries you your re did looks"""
    )
)


def is_small_talk(text: str) -> bool:
    """Thanks, a greeting or an acknowledgement, with no question in it."""
    said = set(words(_NEVER_MIND.sub("nvm", text)))
    asks = "?" in text or (bool(_ASKING.match(text)) and "do" not in said)
    return not said or (not asks and said <= _PLEASANTRIES | _FILLERS and bool(said & _PLEASANTRIES))


def without_pleasantries(text: str) -> str:
    while (rest := _SIGN_OFF.sub("", _GREETING.sub("", text))) != text and WORD.search(rest):
        text = rest
    return text


def question_alone(text: str) -> str | None:
    """The sentences that ask, if others only give background."""
    sentences = [part for start, end in sentence_spans(text) for part in _RUN_ON.split(text[start:end])]
    asking = [sentence for sentence in sentences if "?" in sentence or _ASKING.match(sentence)]
    return " ".join(asking) if 0 < len(asking) < len(sentences) else None
