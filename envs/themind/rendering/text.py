"""The table as text."""

from collections.abc import Iterable, Sequence

from themind.events import Event, Table

_DEEDS = {
    "stop": "calls a stop",
    "raise": "raises a hand",
    "lower": "lowers their hand",
    "star": "raises the last hand: a star is thrown",
    "ready": "is ready",
}


def draw(events: Sequence[Event]) -> str:
    """The table after the latest event. A deal is told together with what led to it."""
    table = events[-1].table
    news = events[-2:] if events[-1].kind == "deal" else events[-1:]
    hidden = table.blind and not table.turned_over
    lines = [
        *map(tell, news),
        f"{title(table)}   lives {table.lives}   stars {table.stars}"
        + ("   focusing" if table.focusing else ""),
        f"  pile       {_cards('##' for _ in table.pile) if hidden else _cards(table.pile)}",
        f"  set aside  {_cards(table.discards)}",
    ]
    for seat, (hand, raised) in enumerate(zip(table.hands, table.raised, strict=True)):
        lines.append(f"  player_{seat}   {_cards(hand)}{'   (hand up)' if raised else ''}")
    return "\n".join(lines)


def title(table: Table) -> str:
    return f"{'Blind level' if table.blind else 'Level'} {table.level}"


def tell(event: Event) -> str:
    table = event.table
    if event.kind == "deal":
        return f"{title(table)} is dealt."
    card = "plays face down" if table.blind else f"plays {event.card}"
    story = f"After {event.count} counts, player_{event.seat} {_DEEDS.get(event.kind, card)}."
    if event.set_aside:
        story += f" Set aside: {_cards(card for _, card in event.set_aside)}."
    if table.turned_over:
        story += f" The pile is turned over: {_cards(table.pile)}."
    if event.mistake:
        story += " A mistake!"
    if table.over:
        story += " The game is won." if table.won else " The game is lost."
    return story


def _cards(cards: Iterable[object]) -> str:
    return " ".join(map(str, cards)) or "-"
