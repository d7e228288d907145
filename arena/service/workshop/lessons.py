"""The lesson of each step: one idea, a position that shows it, and a few lines for the starter's `worth`."""

from dataclasses import dataclass
from textwrap import indent

from arena.game.engine import Game
from arena.game.positions import position
from arena.lab.starters import first_text
from arena.messages import Message


@dataclass(frozen=True)
class Lesson:
    title: Message
    text: Message
    """It is Markdown."""
    hands: tuple[str, str]
    stacks: tuple[str, str]
    better: str
    """The move that the lines make seat 0 choose."""
    code: str
    earlier_moves: tuple[str, ...] = ()
    """Seat 1 begins with these."""
    display: str | None = None

    def game(self) -> Game:
        game = position(self.hands, self.stacks, display=self.display, turn=int(bool(self.earlier_moves)))
        for move in self.earlier_moves:
            game.apply(move)
        return game


LESSONS = {
    "random": Lesson(
        Message("Collect what you have"),
        Message(
            "A turn lays one number, however many cards of it you hold. So a card that joins a group in your hand "
            "costs nothing to lay, and a new number costs a whole turn. Here your 4 was snatched, and you must draw. "
            "Another 9 is a free point."
        ),
        hands=("2 2 9 9 9 12", "1 3 6 8 8 10 11"),
        stacks=("4", ""),
        earlier_moves=("play 6", "take"),
        display="1 3 5 7 9 13",
        better="draw 9",
        code="""\
if move.kind in ("draw", "grab"):
    for card in move.cards:
        points += 9 if card == JOKER else 2 * view.hand.count(card)
if move.kind == "take":
    fits = view.snatched.value in view.hand or view.snatched.jokers
    points += 2 if fits else -2
""",
    ),
    "greedy": Lesson(
        Message("Snatch"),
        Message(
            "A set snatches an opponent's top set if it is as large and higher. The opponent loses those points and "
            "gets more cards, which count against them. `greedy` never looks at your stack. Here the two 8s are "
            "better than the three 3s."
        ),
        hands=("3 3 3 8 8 11 12", "1 2 4 4 7 10 13"),
        stacks=("", "5 5"),
        better="play 8 8",
        code="""\
for seat in view.opponents:
    top = view.tops[seat]
    if move.kind == "play" and top and view.rules.beats(move.cards, top):
        points += 3 * len(top)
""",
    ),
    "rusher": Lesson(
        Message("Keep groups whole"),
        Message(
            "`rusher` goes out in as few turns as it can, so every turn of yours counts. Splitting a group leaves the "
            "rest for another turn. Here a single 10 would snatch the 6, but so does the 7, which is alone anyway."
        ),
        hands=("7 10 10 10 12 12", "2 2 4 4 4 9 13"),
        stacks=("", "6"),
        better="play 7",
        code="""\
if move.kind == "play":
    number = move.cards[0]
    left_behind = view.hand.count(number) - move.cards.count(number)
    points -= 9 * left_behind
""",
    ),
    "counter": Lesson(
        Message("Begin with bait"),
        Message(
            "`counter` snatches whenever it pays. Let it have a low single card: you lose little, and draw one that "
            "may fit better. Meanwhile your large groups grow. Lay those when an opponent's hand is getting short."
        ),
        hands=("2 6 6 6 11 11 11 11", "1 3 3 5 8 8 9 12 13"),
        stacks=("", ""),
        better="play 2",
        code="""\
shortest = min(view.hand_sizes[seat] for seat in view.opponents)
if move.kind == "play" and shortest > 5:
    points -= 2 * len(move.cards) + 0.15 * move.cards[0]
""",
    ),
    "apprentice": Lesson(
        Message("Trade cards with the display"),
        Message(
            "When your set is snatched and left, you may discard it and draw as many cards. Taking it back costs a "
            "turn to lay it again. Here the display has a 7 and a 12, which join your groups."
        ),
        hands=("7 7 7 12 12", "1 4 9 9 10 11 13"),
        stacks=("3 3", ""),
        earlier_moves=("play 9 9", "leave"),
        display="1 2 5 7 8 12",
        better="discard",
        code="""\
if move.kind == "discard":
    fitting = sum(slot[0] in view.hand for slot in view.display)
    worth_it = fitting + 1 >= len(view.snatched)
    points += 2 if worth_it and not view.snatched.jokers else -2
""",
    ),
    "journeyman": Lesson(
        Message("Go out only to win"),
        Message(
            "Your last card ends the game, also when you are behind. Each card that you lay gains two points: one in "
            "your stack, and one less in your hand. Here going out loses 5 to 7. Playing on leaves you a chance."
        ),
        hands=("8 8", "2 11"),
        stacks=("4 4 4", "6 6 6 6 6 | 13 13 13 13"),
        better="play 8",
        code="""\
if move.kind == "play" and move.cards == view.hand:
    mine = view.scores[view.seat] + 2 * len(view.hand)
    if mine < max(view.scores[seat] for seat in view.opponents):
        points -= 100
""",
    ),
    "master": Lesson(
        Message("Look ahead"),
        Message(
            "Rules of thumb miss what happens next. `playouts` deals the unseen cards at random, plays a move to the "
            "end of the game many times, and tells you how it went. Here it finds that the joker must go now, since "
            "the opponent is about to go out. Try it earlier in the game, and for draws too."
        ),
        hands=("3 3 11 11 11 X", "5"),
        stacks=("10 10 | 6 6 6 6", "1 1 1 1 1 1 | 8 8 8 8 8"),
        better="play 11 11 11 X",
        code="""\
if move.kind == "play" and len(view.hand) <= 6:
    from arena import playouts
    tried = playouts(view, self.rng, count=100, moves=[move])
    points += 5 * tried[move].margin
""",
    ),
    "champion": Lesson(
        Message("Count what is left"),
        Message(
            "`view.unseen` has the cards that you cannot place, so it tells you the odds of a draw from the deck. Here "
            "nothing in the display fits your hand, and about half of the unseen cards do. The champion is a neural "
            "network, and to beat it you will need more than rules: read Learning in the manual."
        ),
        hands=("1 1 3 5 7 9 9 11 13", "2 4 6 8 8 10 12"),
        stacks=("4", ""),
        earlier_moves=("play 6", "take"),
        display="2 4 6 8 10 12",
        better="draw deck",
        code="""\
if move.text == "draw deck":
    fitting = [card for card in view.unseen if card in view.hand]
    points += 3 * len(fitting) / len(view.unseen)
""",
    ),
}


def after_lessons(*steps: str) -> str:
    """Return the workshop's first bot with the lines of these steps' lessons, as the editor puts them in."""
    numbered = (f"# Step {list(LESSONS).index(step) + 1}\n{LESSONS[step].code}" for step in steps)
    lines = "".join(indent(code, 8 * " ") + "\n" for code in numbered)
    return first_text("python").replace("        return points", f"{lines}        return points")
