"""Reading a decision out of what a language model wrote. Where it is in doubt, it gives none."""

import re
import unicodedata

from themind import PLAY, RAISE_HAND, SACRIFICE, STOP, WAIT

CUT_OFF = "[cut off]"  # ends a reply that ran out of tokens
LAST_CHARACTERS = 4000  # the answer ends a reply, however long the reasoning

_VERBS = {
    PLAY: r"play(?:ing)?",
    STOP: r"stop",
    RAISE_HAND: r"(?:raise|lower)(?: ?(?:my |a |your )?hand)?",
    SACRIFICE: r"sacrifice",
}
_WAITING = r"wait|pass|hold|none|(?:do )?nothing"
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_UNIT = r"(?:counts?|ticks?|beats?|steps?|seconds?)"
# Not the start of a range, a sum or a longer number.
_NUMBER = r"(?<![\w.-])(\d{1,9}(?:\.\d+)?)(?![\w%]|[.,]\d| *(?:[-+/x]|to|or) *\d)"
_SLOT = r" *[:=>]\s*"
_LABELLED_ACTION = re.compile(rf"(?<!/)\b(?:action|move){_SLOT}([a-z][^\n,;}}<]*)")
_LABELLED_WAIT = re.compile(rf"(?<!/)\b(?:wait|delay|counts?)(?: ?(?:time|counts?))?{_SLOT}(?=\S)")
_WAIT_IN_PROSE = re.compile(
    rf"\b(?:wait(?:ing)?(?: for| of| is)?|after|at count|count(?:ing)? to) (?:about )?{_NUMBER}"
    rf"|{_NUMBER} {_UNIT}"
)
_REMARK = re.compile(r'"(?!action"|move"|wait|delay|count)\w+"\s*:\s*"(?:[^"\\]|\\.)*"')
_AT_ONCE = re.compile(r"\b(?:immediately|(?<!for )now$|at once|right away)")
_DOUBT = re.compile(r"\b(?:not|never|cannot|dont|wont|cant|shouldnt|if|or|played|partner)\b|\?")


def read_reply(reply: str, card: int | None = None) -> tuple[int, int] | None:
    """The last (action, counts to wait) that it states, as JSON, as labelled lines or in prose.

    `card` is the seat's lowest, since "play 37" may name that instead of a wait.
    """
    text = _plain(reply)
    if reply.endswith(CUT_OFF) or "<think" in text:
        return None
    if labels := list(_LABELLED_ACTION.finditer(text)):
        return _labelled(text, labels)
    if bare := re.fullmatch(rf"\W*([a-z ]+?)[ ,:]+{_NUMBER}\W*", text.rpartition("\n")[2]):
        words, number = bare.groups()
        action = _action(words, whole=True)
        if action is not None and action != WAIT:
            names_card = action == PLAY and float(number) == card and "," not in bare[0]
            return None if names_card else (action, round(float(number)))
    return _prose(text)


def _plain(reply: str) -> str:
    """Without the model's thinking, and without quotes, Markdown and LaTeX."""
    text = re.split(r"</think(?:ing)?>", reply.lower())[-1]
    if "<think" in text:
        return "<think"
    text = unicodedata.normalize("NFKC", text[-LAST_CHARACTERS:])
    if '"action"' in text:  # what its other fields say is no part of the answer
        text = _REMARK.sub("", text)
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", text).replace("_", " ")
    text = re.sub(r"\\text\w*\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\\boxed|```\w*|[\\\"'\u2018\u2019\u201c\u201d*`$#]", "", text)
    text = re.sub(
        rf"(?<![\w-])(?<!ty )({'|'.join(_WORDS)})(?= {_UNIT})",
        lambda word: str(_WORDS.index(word[0])),
        text,
    )
    return re.sub(r"[^\S\n]+", " ", text).strip()


def _action(words: str, whole: bool = False) -> int | None:
    named = {action for action, verb in _VERBS.items() if re.search(rf"\b{verb}\b", words)}
    if whole:
        named = {action for action in named if re.fullmatch(_VERBS[action], words)}
    if not named and re.match(rf"(?:{_WAITING})\b", words):
        return WAIT
    return named.pop() if len(named) == 1 and not _DOUBT.search(words) else None


def _labelled(text: str, labels: list[re.Match[str]]) -> tuple[int, int] | None:
    last = labels[-1]
    action = _action(last[1])
    if action is None:
        return None
    if action == WAIT:
        return WAIT, 0
    # Its wait is in the same object, or else follows it, or else comes just before a lone action.
    opened = text.rfind("{", 0, last.start())
    in_object = opened > text.rfind("}", 0, last.start())
    near = text[opened:].partition("}")[0] if in_object else text[last.start() :]
    label = _LABELLED_WAIT.search(near)
    if not label and not in_object and len(labels) == 1:
        earlier = list(_LABELLED_WAIT.finditer(text))
        label = earlier[-1] if earlier else None
    if not label:
        return _with_wait(action, near.partition("\n")[0])
    number = re.match(_NUMBER, label.string[label.end() :])
    return (action, round(float(number[1]))) if number else None


def _prose(text: str) -> tuple[int, int] | None:
    """Only the last sentence that names an action counts."""
    sentences = re.split(r"(?<=[.!?])\s+|\n", text)
    for sentence in reversed(sentences):
        if any(re.search(rf"\b{verb}\b", sentence) for verb in _VERBS.values()):
            action = _action(sentence)
            return None if action is None else _with_wait(action, sentence)
    return (WAIT, 0) if re.fullmatch(rf"(?:i (?:will )?|ill )?(?:{_WAITING})\W*", text) else None


def _with_wait(action: int, sentence: str) -> tuple[int, int] | None:
    if re.search(r"\d *(?:-|to) *\d", sentence):
        return None
    waits = {round(float(found[1] or found[2])) for found in _WAIT_IN_PROSE.finditer(sentence)}
    if not waits and _AT_ONCE.search(sentence.rstrip(".! ")):
        waits = {0}
    return (action, waits.pop()) if len(waits) == 1 else None
