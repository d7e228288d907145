// What the champion thinks of each move of a game, and of the cards that were turned up.
#pragma once

#include "actions.hpp"
#include "house_bots.hpp"

namespace abluxxen {

using BySeat = std::array<float, MAX_SEATS>;

// Python reads it as two 32-bit integers and then floats.
struct Judgement {
  int32_t seat, best_action;
  float chance;
  BySeat gifts;  // How much of that chance the move played has given to each seat.
  BySeat luck;   // What the cards that it turned up were worth to each seat. Only this depends on hidden cards.
};

// Calls `add` with each opponent of `seat`, and by how much the seat's chance is higher in `one` on its account.
template <class Add>
void compare(Rules rules, int seat, const Forecast& one, const Forecast& other, Add add) {
  for (int place = 0; place < PLACES; ++place)
    if (const int opponent = seat_in_place(rules, seat, place); opponent >= 0)
      add(opponent, (one.chances[place] - other.chances[place]) / float(rules.players - 1));
}

inline Judgement judge(const Game& game, std::optional<Move> played) {
  Valuation champion(champion_for(game.rules), game);
  const Valuation::Choice best = champion.best();
  Judgement judgement{game.to_move, action_of(best.move), mean_of(best.forecast, game.rules).chance, {}, {}};
  if (played && !(*played == best.move))
    compare(game.rules, game.to_move, best.forecast, champion.after(*played),
            [&](int opponent, float lost) { judgement.gifts[opponent] = lost; });
  return judgement;
}

// Adds how much better `actual` looks to `seat` than the games that `reshuffled` returns. The real shuffle is one like
// those, so this is 0 on average, however wrong the network may be.
template <class Reshuffled>
void add_luck(const Game& actual, int seat, Reshuffled reshuffled, BySeat& luck) {
  constexpr int SHUFFLES = 6;
  auto forecast = [&](const Game& game) { return Valuation(champion_for(game.rules), game, seat).now(); };
  const Forecast real = forecast(actual);
  for (int shuffle = 0; shuffle < SHUFFLES; ++shuffle) {
    compare(actual.rules, seat, real, forecast(reshuffled()), [&](int opponent, float gained) {
      luck[seat] += gained / SHUFFLES;
      luck[opponent] -= gained / SHUFFLES;
    });
  }
}

// Judges each move, up to the first that is illegal. The luck of the deal is counted with the first.
// Unless `only_seat` is negative, the other seats' moves and all luck are left at 0, which is several times quicker.
inline std::vector<Judgement> judge_game(Rules rules, Deck deck, const uint16_t* actions, int count, int only_seat) {
  uint64_t seed = 0;
  for (uint8_t card : deck) seed = 31 * seed + card;
  Random random(seed);
  Game game(rules, deck);
  auto dealt_again = [&] {
    random.shuffle(deck);
    return Game(rules, deck);
  };
  std::vector<Judgement> judgements;
  for (int index = 0; index < count && is_legal_action(game, actions[index]); ++index) {
    const Move move = MOVE_OF_ACTION[actions[index]];
    if (only_seat >= 0) {
      const Judgement unjudged{game.to_move, actions[index], 0, {}, {}};
      judgements.push_back(game.to_move == only_seat ? judge(game, move) : unjudged);
      game.apply(move);
      continue;
    }
    const Game before = game;
    auto with_other_cards = [&] {
      Game other = before;
      random.shuffle(other.deck);
      other.apply(move);
      return other;
    };
    BySeat& luck = judgements.emplace_back(judge(game, move)).luck;
    for (int seat = 0; !index && seat < rules.players; ++seat) add_luck(game, seat, dealt_again, luck);
    game.apply(move);
    if (game.deck.size() < before.deck.size()) add_luck(game, before.to_move, with_other_cards, luck);
  }
  return judgements;
}

}  // namespace abluxxen
