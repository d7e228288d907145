"""Writing a game into the messages for one seat."""

from arena.game.engine import Game
from arena.game.outcome import Outcome
from arena.referee.clock import TimeControl
from arena.v1.bot_pb2 import ToBot


class Briefing:
    """What one process has been told about one game."""

    def __init__(self, game: Game, number: int, seat: int) -> None:
        self._game, self._number, self._seat = game, number, seat
        self._events_told = 0

    def start(self, message: ToBot, seed: int, control: TimeControl | None) -> None:
        rules = self._game.rules
        start = message.starts.add(
            game=self._number,
            rules=rules.name,
            options=rules.options,
            players=rules.players,
            seat=self._seat,
            seed=seed,
        )
        if control:
            start.bank, start.increment = control.bank, control.increment

    def decision(self, message: ToBot, decision_id: int, time_left: float) -> None:
        facts = self._game.facts(self._seat)
        message.decisions.add(
            id=decision_id,
            game=self._number,
            legal=[move.text for move in self._game.legal_moves()],
            phase=facts.phase,
            events=self._news(),
            time_left=time_left,
            turn=facts.turn,
            hand=facts.hand,
            hand_sizes=facts.hand_sizes,
            stack_heights=facts.stack_heights,
            set_sizes=facts.set_sizes,
            set_cards=facts.set_cards,
            display=facts.display,
            display_pairs=facts.display_pairs,
            deck_size=facts.deck_size,
            npc=facts.npc,
            discards=facts.discards,
            snatched=facts.snatched,
            victim=facts.victim,
            draws_left=facts.draws_left,
        )

    def end(self, message: ToBot, outcome: Outcome) -> None:
        message.ends.add(game=self._number, scores=outcome.scores, places=outcome.places, events=self._news())

    def _news(self) -> list[str]:
        news = self._game.events_seen(self._seat, self._events_told)
        self._events_told += len(news)
        return news
