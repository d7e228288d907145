// The house bot `search` of arena/bots/search.py, at full effort, and the quick rules by which it plays games out.
#pragma once

#include <cmath>

#include "quick_bots.hpp"

namespace abluxxen {

// Picks the set that `habit` lays, by weighing each group's size, its number and what it would snatch.
inline Move usual_set(const Game& game) {
  const Counts& hand = game.hands[game.to_move];
  if (count_groups(hand) <= 1) return going_out(hand);
  List<Set, MAX_SEATS> tops;
  for (int seat = 0; seat < game.rules.players; ++seat)
    if (seat != game.to_move && !game.stacks[seat].empty()) tops.push(game.stacks[seat].back());
  const double weight_per_card = shortest_other_hand(game) <= 4 ? 3.0 : 0.8;
  Move best{};
  double highest = -99;
  auto consider = [&](int number, int jokers, double merit) {
    if (merit > highest) std::tie(best, highest) = std::make_pair(Move::play(number, hand[number], jokers), merit);
  };
  for (int number = 1; number < JOKER; ++number) {
    const int held = hand[number];
    if (!held) continue;
    const double without_snatch = weight_per_card * held + (held == 1 ? 1 - number / 10.0 : -number / 5.5);
    double merit = without_snatch;
    for (Set top : tops) {
      const int missing = top.size - held;
      if (top.number >= number || missing < 0 || missing > hand[JOKER]) continue;
      const double snatch = 1.8 * top.size + 1 - 1.3 * missing;
      if (missing) {
        consider(number, missing, without_snatch + snatch);
      } else {
        merit += snatch;
      }
    }
    consider(number, 0, merit);
  }
  return best;
}

// Picks a move by a quick rule that reads only what the seat to move knows.
inline Move habit(const Game& game) {
  const Counts& hand = game.hands[game.to_move];
  if (game.phase == Phase::play) return usual_set(game);
  if (game.phase == Phase::take_or_leave) return take_if(game.snatched.jokers || hand[game.snatched.number]);
  if (game.phase == Phase::reclaim_or_discard) return reclaim_if(game.snatched.jokers);
  const Moves moves = game.legal_moves();
  Move best = moves.back();
  int highest = 1;
  for (Move move : moves)
    if (const int value = usefulness(hand, move); value >= highest)
      std::tie(best, highest) = std::make_pair(move, value);
  return best;
}

// Guesses an opponent's move. It lays its largest group, unless it is `alert` and one of its groups snatches.
inline Move guess(const Game& game, bool alert) {
  const Counts& hand = game.hands[game.to_move];
  if (game.phase == Phase::reclaim_or_discard && game.snatched.size >= 3) return reclaim_if(true);
  if (game.phase != Phase::play || count_groups(hand) <= 1) return habit(game);
  for (int seat = 0; alert && seat < game.rules.players; ++seat) {
    if (seat == game.to_move || game.stacks[seat].empty()) continue;
    const Set top = game.stacks[seat].back();
    for (int number = top.number + 1; top.size > 1 && number < JOKER; ++number)
      if (hand[number] == top.size) return Move::play(number, top.size);
  }
  const int number = largest_group(hand);
  return Move::play(number, hand[number]);
}

inline void play_out_by_habit(Game& game, int seat, bool alert) {
  while (!game.over()) game.apply(game.to_move == seat ? habit(game) : guess(game, alert));
}

inline bool is_likely(const Game& game, Move move) {
  const Counts& hand = game.hands[game.to_move];
  const Set set = move.set;
  if (move.kind == Kind::draw) return move.slot.paired || move.slot.card == JOKER || hand[move.slot.card];
  if (move.kind != Kind::play || set.size == hand.size()) return true;
  return (!set.jokers && set.size == hand[set.number]) || cards_snatched_by(game, set);
}

inline double squashed_lead(const Game& game, int seat) {
  constexpr double CLEAR_LEAD = 8;
  double sum = 0;
  for (int other = game.left_of(seat); other != seat; other = game.left_of(other))
    sum += std::tanh((game.score(seat) - game.score(other)) / CLEAR_LEAD);
  return sum / (game.rules.players - 1);
}

inline Move search(const Game& game, Random& random) {
  constexpr double PLAYOUTS = 100, HEAD_START = 2;
  struct Candidate {
    Move move;
    double total;
  };
  const View view(game);
  std::vector<Candidate> candidates{{habit(game), HEAD_START}};
  for (Move move : game.legal_moves())
    if (is_likely(game, move) && !(move == candidates[0].move)) candidates.push_back({move, 0});
  const auto moves = double(candidates.size());
  const double playouts = PLAYOUTS * std::min((moves + 2) / 8, 1.0), rounds = std::ceil(std::log2(moves));
  while (candidates.size() > 1) {
    const long worlds = std::max(std::lround(playouts / rounds / double(candidates.size())), 1L);
    for (long number = 0; number < worlds; ++number) {
      const Game world = view.sample(random);
      for (Candidate& candidate : candidates) {
        Game future = world;
        future.apply(candidate.move);
        play_out_by_habit(future, view.seat(), number % 2);
        candidate.total += squashed_lead(future, view.seat());
      }
    }
    std::stable_sort(candidates.begin(), candidates.end(), [](auto& a, auto& b) { return a.total > b.total; });
    candidates.resize((candidates.size() + 1) / 2);
  }
  return candidates[0].move;
}

}  // namespace abluxxen
