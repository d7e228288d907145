// The network's opinion of moves. It values the position after each, before any card is turned up.
#pragma once

#include <cmath>

#include "network.hpp"

namespace abluxxen {

// The network's second output for an opponent is the change of the lead over it until the end, in this many points.
constexpr float POINTS_PER_OUTPUT = 16;

// How a game will probably end for one seat. It has 0 for the places that are empty.
struct Forecast {
  std::array<float, PLACES> chances{};  // Of finishing above each opponent. A shared place counts as half.
  std::array<float, PLACES> leads{};    // In points.
};

// A forecast as the mean over the opponents.
struct Value {
  float chance = 0, margin = 0;

  // Moves are chosen by this. The margin steadies the choice, and keeps the play sound when the game is decided.
  float merit() const { return chance + margin * 0.005F; }
};

inline Value mean_of(const Forecast& forecast, Rules rules) {
  Value value;
  for (int place = 0; place < PLACES; ++place) {
    value.chance += forecast.chances[place] / float(rules.players - 1);
    value.margin += forecast.leads[place] / float(rules.players - 1);
  }
  return value;
}

// Returns the result of a game that is over, as a forecast for `seat`.
inline Forecast result_of(const Game& game, int seat) {
  Forecast result;
  auto standing = [&](int of) { return std::make_pair(game.score(of), -game.hands[of].size()); };
  for (int place = 0; place < PLACES; ++place) {
    const int other = seat_in_place(game.rules, seat, place);
    if (other < 0) continue;
    result.chances[place] = float(int(standing(seat) > standing(other)) + int(standing(seat) >= standing(other))) / 2;
    result.leads[place] = float(game.score(seat) - game.score(other));
  }
  return result;
}

// Returns whether the move spends a joker where a card of the set's own number would do. That is never considered.
inline bool wastes_a_joker(const Game& game, Move move) {
  const Set set = move.set;
  return set.jokers && set.number != JOKER && set.numbered() < game.hands[game.to_move][set.number];
}

// Values a position and its moves by what one seat knows, which is the seat to move unless another is given.
class Valuation {
 public:
  struct Choice {
    Move move;
    Forecast forecast;
  };

  Valuation(const Network& network, const Game& game) : Valuation(network, game, game.to_move) {}
  Valuation(const Network& network, const Game& game, int seat) : knowledge_(game, seat), runner_(network) {}

  const Knowledge& knowledge() const { return knowledge_; }
  Forecast after(Move move) { return after(knowledge_.table(), move); }
  Choice best() { return best_in(knowledge_.table()); }

  Forecast now() {
    const Game& table = knowledge_.table();
    return !table.over() && table.to_move == knowledge_.seat() ? best().forecast : forecast_of(table);
  }

  // Returns whether the network is asked about this position. A grab and a `take` are looked through instead.
  static bool is_for_the_network(const Game& game, int seat) {
    const bool turn_goes_on = game.to_move == seat && (game.phase == Phase::grab || game.phase == Phase::take_or_leave);
    return !game.over() && !turn_goes_on;
  }

 private:
  Knowledge knowledge_;
  NetworkRunner runner_;
  Inputs inputs_{};

  Choice best_in(const Game& game) {
    Choice best{};
    float highest = -HUGE_VALF;
    for (Move move : game.legal_moves()) {
      if (wastes_a_joker(game, move)) continue;
      const Forecast forecast = after(game, move);
      if (const float merit = mean_of(forecast, game.rules).merit(); merit > highest) {
        best = {move, forecast};
        highest = merit;
      }
    }
    return best;
  }

  Forecast after(Game game, Move move) {
    game.apply(move);
    return forecast_of(game);
  }

  Forecast forecast_of(const Game& game) {
    const int seat = knowledge_.seat();
    if (game.over()) return result_of(game, seat);
    if (!is_for_the_network(game, seat)) return best_in(game).forecast;
    knowledge_.describe(game, inputs_);
    const Outputs outputs = runner_.run(inputs_);
    Forecast forecast;
    for (int place = 0; place < PLACES; ++place) {
      const int other = knowledge_.opponent(place);
      if (other < 0) continue;
      forecast.chances[place] = 1 / (1 + std::exp(-outputs[place]));
      forecast.leads[place] = float(game.score(seat) - game.score(other)) + POINTS_PER_OUTPUT * outputs[PLACES + place];
    }
    return forecast;
  }
};

}  // namespace abluxxen
