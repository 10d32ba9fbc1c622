"""One seat's game in words. It is written from that seat's observations, so it hides no less."""

from collections.abc import Iterable
from typing import Any

from themind import ACTIONS, PLAY, RAISE_HAND, SACRIFICE, STOP, WAIT, decode
from themind.decoding import Decoded

RULES = """\
You are one of {players} players of The Mind, a cooperative card game. You cannot talk.

Rules
- The cards are numbered 1 to 100. In level L each player is dealt L secret cards.
- The team must play all its cards onto one pile, in ascending order. There are no turns. You \
always play your lowest card.
- Playing a card while someone holds a lower one is a mistake. The team loses a life, all lower \
cards are set aside, and the level goes on. With no lives left the game is lost.
- When every player has raised a hand, a star is spent and each sets aside their lowest card. A \
card, a stop or a star takes all hands down. A stop does nothing else, but everyone sees it. Stops \
and hand moves are signals, and may be limited in each level.
- Levels 2, 5 and 8 earn a star. Levels 3, 6 and 9 earn a life.
- In a blind level, cards are played face down. At its end, a pile that is out of order costs one \
life.
- The score is the number of levels cleared.

Time
- After every event, each player secretly chooses an action and how many counts to wait before it.
- Everyone counts at their own speed, which you do not know, and not quite evenly.
- Only the action whose wait ends first happens. Then everyone chooses again, counting from 0.
- Waiting ends at {patience} counts: whoever is still waiting then plays a card."""

MEANINGS = {
    WAIT: "do nothing until waiting ends",
    PLAY: "play your lowest card",
    STOP: "call a stop",
    RAISE_HAND: "raise your hand for a star, or lower it if it is up",
    SACRIFICE: "play your highest card",
}


class TextView:
    """Show it a seat's observation at the start of every silence, as `decision_env` gives them.

    It tells the last `history` events, which by default is the whole of nearly any game.
    """

    def __init__(self, history: int = 500) -> None:
        if history < 1:
            raise ValueError(f"history must be at least 1, not {history}")
        self.history, self.now = history, Decoded()
        self._story: list[str] = []

    def see(self, observation: Any) -> None:
        before, self.now = self.now, decode(observation)
        if self.now.last_action is None or not before:
            self._story = [_deal(self.now)]
        else:
            self._story.append(_event(before, self.now))

    def prompt(self) -> str:
        """What changes least comes first, so that a server can reuse its work on the last one."""
        if not self.now:
            raise ValueError("there is no game yet: call see(observation) first")
        left_out = ["(Earlier events are left out.)"] if len(self._story) > self.history else []
        parts = (
            [RULES.format(players=self.now.players, patience=self.now.patience)],
            ["The game so far", *left_out, *self._story[-self.history :]],
            ["Now", *_table(self.now)],
            ["Your choice", *_question(self.now)],
        )
        return "\n\n".join(map("\n".join, parts))


def _who(view: Decoded, seat: int) -> str:
    return "You" if seat == 0 else "Your partner" if view.players == 2 else f"Partner {seat}"


def _cards(cards: Iterable[int]) -> str:
    return ", ".join(map(str, cards)) or "none"


def _level(view: Decoded) -> str:
    return f"{'Blind level' if view.blind else 'Level'} {view.level}"


def _deal(view: Decoded) -> str:
    return f"{_level(view)} was dealt. Your cards: {_cards(view.hand)}."


def _event(before: Decoded, now: Decoded) -> str:
    deed = _deed(before, now)
    words = [f"{_who(now, now.last_actor)} {deed} after {now.last_felt:.0f} of your counts."]
    if now.last_mistake:
        words.append("The pile was out of order." if before.blind else "That was a mistake.")
    if now.last_ended_level:
        return " ".join([*words, "The level was cleared.\n"]) + _deal(now)
    for seat, card in enumerate(now.discards):
        played = seat == now.last_actor and now.last_action in (PLAY, SACRIFICE)
        lost = before.hand_sizes[seat] - now.hand_sizes[seat] - played
        if lost > 0:
            which = f"{lost} cards, the highest {card}" if lost > 1 else card
            words.append(f"{_who(now, seat)} set aside {which}.")
    return " ".join(words)


def _deed(before: Decoded, now: Decoded) -> str:
    if before.focusing:
        return "got ready"
    if now.last_action == STOP:
        return "called a stop"
    if now.last_star:
        return "raised the last hand, which spent a star,"
    if now.last_action == RAISE_HAND:
        return "lowered a hand" if before.raised[now.last_actor] else "raised a hand"
    if not before.blind:
        return f"played {now.last_card}"
    own = now.last_actor == 0 and now.own_last_card
    return f"played {own or 'a card'} face down"


def _table(view: Decoded) -> list[str]:
    pile = "The pile is face down." if view.blind else f"Top of the pile: {view.top or 'empty'}."
    lines = [f"{_level(view)}. Lives: {view.lives}. Stars: {view.stars}. {pile}"]
    for seat, signals in enumerate(view.signals_left):
        cards = f"cards held: {view.hand_sizes[seat]}" if seat else f"cards: {_cards(view.hand)}"
        limit = "unlimited" if signals is None else signals
        raised = "; hand raised" if view.raised[seat] else ""
        lines.append(f"{_who(view, seat)}: {cards}; signals left: {limit}{raised}.")
    if view.since_card >= 0.5:
        lines.append(f"Counts since the last card, stop or star: {view.since_card:.0f}.")
    return lines


def _question(view: Decoded) -> list[str]:
    meanings = MEANINGS | {PLAY: "show that you are ready"} if view.focusing else MEANINGS
    # It has no example, which a weak model would copy and so seem to have answered.
    return [
        *(f'- "{ACTIONS[action]}": {meanings[action]}' for action in (*view.may[1:], WAIT)),
        'End your reply with one JSON object that has two keys: "action", one of the above, and '
        f'"wait", the whole number of counts to wait before it, from 0 to {view.patience}.',
    ]
