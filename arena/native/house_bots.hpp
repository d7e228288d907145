// All the house bots, by number.
#pragma once

#include <optional>

#include "search_bot.hpp"
#include "valuation.hpp"

namespace abluxxen {

// By TableKind. Python loads them before it asks the champion for anything.
inline std::array<std::optional<Network>, 3> champion_networks;

inline const Network& champion_for(Rules rules) { return champion_networks[int(kind_of(rules))].value(); }

// The order is that of HOUSE_BOTS in library.py.
enum class HouseBot : uint8_t { random, greedy, baiter, counter, rusher, search, champion };

inline Move move_of(HouseBot bot, const Game& game, Random& random) {
  switch (bot) {
    case HouseBot::greedy:
      return greedy(game);
    case HouseBot::baiter:
      return baiter(game);
    case HouseBot::counter:
      return Counter(game).choose();
    case HouseBot::rusher:
      return rusher(game);
    case HouseBot::search:
      return search(game, random);
    case HouseBot::champion:
      return Valuation(champion_for(game.rules), game).best().move;
    default:
      return random.pick(game.legal_moves());
  }
}

}  // namespace abluxxen
