from collections import Counter

import pytest

from arena import Rules
from arena.game.cards import format_cards
from arena.referee.deals import Dealer
from tests.support.bots import DUEL, house, make_bot, play_match


def test_the_recipe_for_decks_and_seeds_never_changes():
    dealer = Dealer(DUEL, "1", 0)
    assert (format_cards(dealer.deck(0)[:12]), dealer.seeds(0), dealer.deal_id(0)) == (
        "3 3 1 3 4 8 5 8 2 12 8 10",
        (2048399797, 3446284802),
        "28ca8319c06b-0-0",
    )


def test_the_secret_the_table_and_the_deal_each_change_the_deck():
    decks = {Dealer(DUEL, secret, table).deck(deal) for secret in "ab" for table in (1, 11) for deal in (1, 11)}
    assert len(decks) == 8


def test_every_card_is_as_likely_on_top():
    dealer = Dealer(Rules("classic", 2), "fair", 0)
    tops = Counter(dealer.deck(deal)[0] for deal in range(5450))
    expected = {card: 250 if card == 14 else 400 for card in range(1, 15)}
    assert sum((tops[card] - n) ** 2 / n for card, n in expected.items()) < 34.5  # Chi-squared at 99.9%.


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_each_bot_plays_each_deal_from_every_seat_and_beside_every_other_equally_often(players):
    dealer, neighbours = Dealer(Rules("classic", players), "s", 0), Counter()
    for deal in range(24):
        seatings = [dealer.seating(deal, rotation) for rotation in range(players)]
        assert all(sorted(bots) == list(range(players)) for bots in zip(*seatings, strict=True))
        neighbours.update((seating[0], seating[1]) for seating in seatings)
    assert len(neighbours) == players * (players - 1)
    assert len(set(neighbours.values())) == 1


def test_the_same_seed_gives_the_same_games_however_they_are_batched_or_split(tmp_path):
    rules = Rules.of("classic", 3, ["free-draw"])
    bots = [make_bot(tmp_path, "return self.rng.choice(list(set(view.legal)))"), house("random"), house("counter")]
    together = play_match(bots, 6, rules)
    assert play_match(bots, 6, rules, in_flight=1) == together
    assert play_match(bots, range(4, 6), rules, clock="none") == together[12:]
    assert len({record.moves for record in together}) == 18


def test_no_process_sees_a_deal_twice_or_finds_anything_in_its_scratch_folder(tmp_path):
    bot = make_bot(tmp_path, "self.note(f'{os.getpid()} {found}')", "found = os.listdir(); open('memo', 'w').close()")
    records = play_match([bot, house("greedy")], 3)
    sightings = {(record.deal, note) for record in records for note in record.notes.values()}
    assert len(sightings) == 6
    assert {note.split()[1] for _, note in sightings} == {"[]"}


def test_a_bot_is_never_given_more_games_than_it_asked_for(tmp_path):
    setup = "Bot.max_games = 2; live = set(); Bot.game_over = lambda self, outcome: live.remove(self)"
    records = play_match([make_bot(tmp_path, "live.add(self); self.note(len(live))", setup), house("greedy")], 8)
    assert {note for record in records for note in record.notes.values()} == {"1", "2"}


def test_a_bot_does_not_get_the_arenas_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_DATABASE_URL", "postgresql://secret")
    bot = make_bot(tmp_path, "self.note([name for name in os.environ if name.startswith('ARENA')])")
    assert set(play_match([bot, house("greedy")], 1)[0].notes.values()) == {"['ARENA_ADDRESS']"}


def test_a_bot_is_told_the_result_of_every_game_the_last_included(tmp_path):
    log = tmp_path / "results"
    setup = (
        f"Bot.game_over = lambda self, outcome: (time.sleep(0.02), print(outcome.scores, file=open({str(log)!r}, 'a')))"
    )
    records = play_match([make_bot(tmp_path, on_import=setup), house("greedy")], 2)
    assert sorted(log.read_text().splitlines()) == sorted(str(record.scores) for record in records)
