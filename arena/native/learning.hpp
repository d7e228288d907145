// Games as arrays for learning: the observation of arena/rl/encoding.py, and many games that step together.
#pragma once

#include <cstring>
#include <string_view>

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

// Writes what `observer` knows. A card that is FACE_DOWN counts only towards the size of a hand.
inline void observe(const Game& game, int observer, const Counts& unseen, Observation& seen) {
  seen = {};
  seen.rules = {float(game.rules.duel), float(game.rules.free_draw), float(game.rules.jokers13)};
  if (!game.over()) seen.phase[int(game.phase)] = 1;
  seen.deck_size = float(game.deck.size());
  seen.draws_left = float(game.draws_left);
  for (Slot slot : game.display) {
    if (slot.card == FACE_DOWN) continue;
    ++(slot.paired ? seen.display_pairs : seen.display)[slot.card - 1];
    if (slot.paired) ++seen.display_pairs[slot.paired - 1];
  }
  fill(seen.hand, game.hands[observer]);
  fill(seen.npc, game.npc);
  fill(seen.discards, game.discards);
  fill(seen.unseen, unseen);
  fill(seen.snatched, game.snatched);
  for (int offset = 0, seat = observer; offset < game.rules.players; ++offset, seat = game.left_of(seat)) {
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
}

// Writes what the seat to move knows, and which actions it has. The game must not be over.
inline void observe(const Game& game, Observation& seen, Mask& mask) {
  observe(game, game.to_move, game.unseen(game.to_move), seen);
  mask = {};
  for (Move move : game.legal_moves()) mask[action_of(move)] = 1;
}

// The arrays of AfterMoves in arena/rl/positions_after.py, as they are being filled.
struct AfterMoves {
  Observation* observations;
  int64_t *rows, *actions;
  int64_t capacity, count = 0;

  // Adds what the seat to move would know after each of its moves, before any card is turned up.
  void add(const Game& game, int64_t row) {
    const Game table = face_down(game, game.to_move);
    const Counts unseen = game.unseen(game.to_move);
    List<int, MAX_MOVES> legal;
    for (Move move : game.legal_moves()) legal.push(action_of(move));
    std::sort(legal.begin(), legal.end());
    for (int action : legal) {
      const int64_t entry = count++;
      if (entry >= capacity) continue;
      Game after = table;
      after.apply(MOVE_OF_ACTION[action]);
      observe(after, game.to_move, unseen, observations[entry]);
      rows[entry] = row;
      actions[entry] = action;
    }
  }
};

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

  // Appends all that has changed since the row was made.
  void save(std::string& bytes) const {
    const size_t moves = actions_.size();
    auto write = [&](const void* from, size_t size) { bytes.append(static_cast<const char*>(from), size); };
    write(&random_, sizeof random_);
    write(deck_.begin(), deck_.size());
    write(&bots_, sizeof bots_);
    write(&moves, sizeof moves);
    for (uint16_t action : actions_) write(&action, sizeof action);
  }

  // Takes what `save` wrote off the front of `bytes`, and goes on from there.
  void restore(std::string_view& bytes) {
    size_t moves = 0;
    auto read = [&](void* to, size_t size) {
      if (bytes.size() < size) throw std::invalid_argument("it ends too soon");
      std::memcpy(to, bytes.data(), size);
      bytes.remove_prefix(size);
    };
    read(&random_, sizeof random_);
    read(deck_.begin(), deck_.size());
    read(&bots_, sizeof bots_);
    read(&moves, sizeof moves);
    game_ = Game(game_.rules, deck_);
    for (actions_.clear(); actions_.size() < moves;) {
      uint16_t action = 0;
      read(&action, sizeof action);
      if (!is_legal_action(game_, action)) throw std::invalid_argument("a move is illegal");
      make(MOVE_OF_ACTION[action]);
    }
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
