// Games as arrays for learning: the observation of arena/rl/encoding.py, and many games that step together.
#pragma once

#include "actions.hpp"
#include "house_bots.hpp"

namespace abluxxen {

using CardCells = std::array<float, JOKER>;
using SeatCells = std::array<float, MAX_SEATS>;
using Mask = std::array<int8_t, ACTIONS>;

// The fields are the parts of OBSERVATION, in its order. Seats count from the observer's own, to the left.
struct Observation {
  std::array<float, 3> rules;
  std::array<float, 5> phase;
  float deck_size, draws_left;
  CardCells hand, display, display_pairs, npc, discards, unseen, snatched;
  SeatCells seated, turn, victim, hand_sizes, laid;
  std::array<CardCells, MAX_SEATS> tops, seconds, known;
};

inline void fill(CardCells& cells, const Counts& counts) {
  for (int card = 1; card <= JOKER; ++card) cells[card - 1] = float(counts[card]);
}

inline void fill(CardCells& cells, Set set) {
  if (!set.size) return;
  cells[set.number - 1] = float(set.numbered());
  cells[JOKER - 1] = set.jokers;
}

// Writes what the seat to move knows, and which actions it has. The game must not be over.
inline void observe(const Game& game, Observation& seen, Mask& mask) {
  seen = {};
  seen.rules = {float(game.rules.duel), float(game.rules.free_draw), float(game.rules.jokers13)};
  seen.phase[int(game.phase)] = 1;
  seen.deck_size = float(game.deck.size());
  seen.draws_left = float(game.draws_left);
  for (Slot slot : game.display) {
    ++(slot.paired ? seen.display_pairs : seen.display)[slot.card - 1];
    if (slot.paired) ++seen.display_pairs[slot.paired - 1];
  }
  fill(seen.hand, game.hands[game.to_move]);
  fill(seen.npc, game.npc);
  fill(seen.discards, game.discards);
  fill(seen.unseen, game.unseen(game.to_move));
  fill(seen.snatched, game.snatched);
  for (int offset = 0, seat = game.to_move; offset < game.rules.players; ++offset, seat = game.left_of(seat)) {
    const auto& stack = game.stacks[seat];
    seen.seated[offset] = 1;
    seen.turn[offset] = float(seat == game.turn);
    seen.victim[offset] = float(game.snatched.size && seat == game.victim);
    seen.hand_sizes[offset] = float(game.hands[seat].size());
    seen.laid[offset] = float(game.laid[seat]);
    if (!stack.empty()) fill(seen.tops[offset], stack.back());
    if (stack.size() > 1) fill(seen.seconds[offset], stack[stack.size() - 2]);
    fill(seen.known[offset], offset ? game.known[seat] : game.hands[seat]);
  }
  mask = {};
  for (Move move : game.legal_moves()) mask[action_of(move)] = 1;
}

// One row of a VectorEnv: a game that is dealt again whenever it ends.
class EndlessGame {
 public:
  // With `opponents`, each seat but the `learner` is played by one of those, drawn anew for each deal.
  EndlessGame(Rules rules, uint64_t seed, int learner, std::vector<HouseBot> opponents)
      : random_(seed), deck_(rules.deck()), game_(rules, deck_), learner_(learner), opponents_(std::move(opponents)) {
    deal();
  }

  const Game& game() const { return game_; }
  const Deck& deck() const { return deck_; }
  const std::vector<uint16_t>& actions() const { return actions_; }

  void deal() {
    do {
      random_.shuffle(deck_);
      game_ = Game(game_.rules, deck_);
      actions_.clear();
      for (int seat = 0; seat < game_.rules.players && !opponents_.empty(); ++seat)
        bots_[seat] = random_.pick(opponents_);
      let_opponents_move();
    } while (game_.over());
  }

  void step(Move move) {
    make(move);
    let_opponents_move();
  }

 private:
  Random random_;
  Deck deck_;
  Game game_;
  int learner_;
  std::vector<HouseBot> opponents_;
  std::array<HouseBot, MAX_SEATS> bots_{};
  std::vector<uint16_t> actions_;

  void make(Move move) {
    game_.apply(move);
    actions_.push_back(uint16_t(action_of(move)));
  }

  void let_opponents_move() {
    while (!opponents_.empty() && !game_.over() && game_.to_move != learner_)
      make(move_of(bots_[game_.to_move], game_, random_));
  }
};

}  // namespace abluxxen
