"""The rules of The Mind. Who gets to act, and when, is decided in `clocks`."""

from themind.core.chance import bits, uniform
from themind.core.jit import compiled
from themind.core.records import (
    DECK,
    MAX_LEVEL,
    MAX_LIVES,
    MAX_STARS,
    NOBODY,
    PLAY,
    RAISE_HAND,
    SACRIFICE,
    STOP,
    WAIT,
    Game,
    Opening,
    Rules,
    Seat,
    everyone,
)

LEVELS_THAT_EARN_A_STAR = (2, 5, 8)
LEVELS_THAT_EARN_A_LIFE = (3, 6, 9)


@compiled
def set_up(game: Game, rules: Rules, opening: Opening) -> None:
    game.level, game.blind = opening.level, opening.blind
    game.lives, game.stars = opening.lives, opening.stars
    game.levels_cleared = game.mistakes = game.flawed_levels = game.cards_played = 0
    game.won = game.over = False
    new_event(game, rules, NOBODY, WAIT)
    deal(game, rules)
    if opening.hands.any():
        game.dealt = 0
        for player in everyone(rules):
            seat = game.seats[player]
            seat.hand_size = 0
            for place in range(MAX_LEVEL):
                seat.hand[place] = opening.hands[player, place]
                seat.hand_size += seat.hand[place] > 0
            game.dealt += seat.hand_size


@compiled
def allow_actions(game: Game, rules: Rules) -> None:
    """Work out what each player may do until the next event."""
    hands_up = 0
    for player in everyone(rules):
        hands_up += game.seats[player].raised
    for player in everyone(rules):
        seat = game.seats[player]
        playing = not game.focusing
        joining = hands_up > 0 and not seat.raised
        seat.may[WAIT] = True
        seat.may[PLAY] = seat.hand_size > 0 if playing else not seat.ready
        seat.may[STOP] = playing and seat.signals != 0
        seat.may[RAISE_HAND] = playing and game.stars > 0 and (seat.signals != 0 or joining)
        seat.may[SACRIFICE] = playing and bool(rules.sacrifice) and seat.hand_size > 0


@compiled
def act(game: Game, rules: Rules, player: int, action: int) -> float:
    """Carry out one legal action, and return the team's reward."""
    seat = game.seats[player]
    new_event(game, rules, player, action)
    reward = 0.0
    if game.focusing:
        get_ready(game, rules, seat)
    elif action == STOP:
        spend_signal(seat)
        lower_hands(game, rules)
        focus(game, rules)
    elif action == RAISE_HAND:
        spend_signal(seat)
        reward += move_hand(game, rules, seat)
    else:
        reward += play_card(game, rules, seat, seat.hand_size - 1 if action == SACRIFICE else 0)
    if not game.over and cards_held(game, rules) == 0:
        reward += end_level(game, rules)
    return reward


@compiled
def play_card(game: Game, rules: Rules, seat: Seat, place: int) -> float:
    card = seat.last_card = take(seat, place)
    game.last.card, game.last.gap = card, card - game.top
    if game.blind or place == 0:
        game.last.action = PLAY  # nobody could tell it from a sacrifice
    if card < game.top:
        game.disordered = True
    game.top = card
    game.cards_played += 1
    lower_hands(game, rules)
    for player in everyone(rules):
        game.seats[player].since_card = 0
    if game.blind:
        return 0.0

    skipped = False
    for player in everyone(rules):
        holder = game.seats[player]
        while holder.hand_size > 0 and holder.hand[0] < card:
            set_lowest_aside(holder)
            skipped = True
    if not skipped:
        return rules.rewards.cards / game.dealt
    focus(game, rules)
    return lose_life(game, rules)


@compiled
def move_hand(game: Game, rules: Rules, seat: Seat) -> float:
    seat.raised = not seat.raised
    for player in everyone(rules):
        if not game.seats[player].raised:
            return 0.0
    return throw_star(game, rules)


@compiled
def throw_star(game: Game, rules: Rules) -> float:
    game.stars -= 1
    game.last.star = True
    cards = 0
    for player in everyone(rules):
        if game.seats[player].hand_size > 0:
            set_lowest_aside(game.seats[player])
            cards += 1
    lower_hands(game, rules)
    focus(game, rules)
    return 0.0 if game.blind else cards * rules.rewards.cards / game.dealt


@compiled
def lose_life(game: Game, rules: Rules) -> float:
    if game.lives > 1 or not rules.practice:
        game.lives -= 1
    game.over = game.lives == 0
    game.mistakes += 1
    game.flawed_levels |= 1 << (game.level - 1 + MAX_LEVEL * game.blind)
    game.last.mistake = True
    return rules.rewards.mistake


@compiled
def end_level(game: Game, rules: Rules) -> float:
    game.last.level_ended = True
    reward = 0.0
    if game.blind:
        reward += lose_life(game, rules) if game.disordered else rules.rewards.cards
        if game.over:
            return reward

    game.levels_cleared += 1
    if game.level in LEVELS_THAT_EARN_A_STAR:
        game.stars = min(game.stars + 1, MAX_STARS)
    if game.level in LEVELS_THAT_EARN_A_LIFE:
        game.lives = min(game.lives + 1, MAX_LIVES)

    if game.level < rules.last_level:
        game.level += 1
    else:
        game.won = True
        if rules.campaign and not game.blind:
            game.level, game.blind = 1, True
        else:
            game.over = True
    if not game.over:
        deal(game, rules)
    return reward + rules.rewards.level


@compiled
def deal(game: Game, rules: Rules) -> None:
    # One bit per card that has left the deck. A hundred bits need two integers.
    low_cards = high_cards = 0
    for player in everyone(rules):
        seat = game.seats[player]
        for place in range(MAX_LEVEL):
            seat.hand[place] = 0
        seat.hand_size = seat.last_card = seat.last_discard = 0
        seat.signals = rules.max_signals
        while seat.hand_size < game.level:
            card = 1 + int(uniform(game.deals) * DECK)
            low, high = int(card < 60) << card % 60, int(card >= 60) << card % 60
            if not (low_cards & low) | (high_cards & high):
                low_cards, high_cards = low_cards | low, high_cards | high
                pick_up(seat, card)
    game.dealt = rules.players * game.level
    game.top, game.disordered = 0, False
    game.noise.state = bits(game.deals)  # two teams on the same deals start with the same luck
    lower_hands(game, rules)
    focus(game, rules)


@compiled
def focus(game: Game, rules: Rules) -> None:
    game.focusing = rules.manual_focus
    fall_into_step(game, rules)


@compiled
def get_ready(game: Game, rules: Rules, seat: Seat) -> None:
    seat.ready = True
    for player in everyone(rules):
        if not game.seats[player].ready:
            return
    game.focusing = False
    fall_into_step(game, rules)


@compiled
def fall_into_step(game: Game, rules: Rules) -> None:
    for player in everyone(rules):
        seat = game.seats[player]
        seat.ready = False
        seat.drift = seat.since_card = seat.since_focus = 0


@compiled
def lower_hands(game: Game, rules: Rules) -> None:
    for player in everyone(rules):
        game.seats[player].raised = False


@compiled
def spend_signal(seat: Seat) -> None:
    if seat.signals > 0:
        seat.signals -= 1


@compiled
def cards_held(game: Game, rules: Rules) -> int:
    cards = 0
    for player in everyone(rules):
        cards += game.seats[player].hand_size
    return cards


@compiled
def pick_up(seat: Seat, card: int) -> None:
    place = seat.hand_size
    while place > 0 and seat.hand[place - 1] > card:
        seat.hand[place] = seat.hand[place - 1]
        place -= 1
    seat.hand[place] = card
    seat.hand_size += 1


@compiled
def take(seat: Seat, place: int) -> int:
    card = seat.hand[place]
    seat.hand_size -= 1
    for later in range(place, seat.hand_size):
        seat.hand[later] = seat.hand[later + 1]
    seat.hand[seat.hand_size] = 0
    return card


@compiled
def set_lowest_aside(seat: Seat) -> None:
    seat.last_discard = take(seat, 0)
    seat.set_aside += 1


@compiled
def new_event(game: Game, rules: Rules, actor: int, action: int) -> None:
    event = game.last
    event.actor, event.action, event.face_down = actor, action, game.blind
    event.card = event.gap = 0
    event.mistake = event.star = event.level_ended = False
    for player in everyone(rules):
        game.seats[player].set_aside = 0
