// A bot that speaks JSON lines on stdin and stdout.
// Use std::cerr for your own output: the end of it is shown with a fault.

#include <algorithm>
#include <iostream>

#include "json.hpp"

bool holds(const Json& hand, int number) {
  return std::any_of(hand.items.begin(), hand.items.end(), [&](const Json& card) { return card.number == number; });
}

// Your bot is this function. It returns one of the legal moves, such as "play 7 7 X".
// Cards are numbers from 1 to 13, and 14 is a joker. The arena's bot.proto describes every field of a decision.
std::string choose(const Json& decision) {
  const std::string& phase = decision["phase"].text;
  const Json& hand = decision["hand"];
  // We have snatched a set. Cards that join one of our groups cost no extra turn to lay.
  if (phase == "take-or-leave") return holds(hand, decision["snatched"].items[0].number) ? "take" : "leave";
  // Ours was snatched and left. If we discard it, we must draw as many cards.
  if (phase == "reclaim-or-discard") return "reclaim";

  // Grab or draw a number that we hold. Go out if we can; otherwise lay many cards, but keep the jokers.
  auto merit = [&](const std::string& move) -> long {
    if (phase != "play") return holds(hand, std::atoi(move.c_str() + move.find(' ') + 1));
    const long cards = std::count(move.begin(), move.end(), ' ');
    return cards == long(hand.items.size()) ? 100 : cards - 3 * std::count(move.begin(), move.end(), 'X');
  };
  const auto& legal = decision["legal"].items;
  return std::max_element(legal.begin(), legal.end(), [&](const Json& a, const Json& b) {
           return merit(a.text) < merit(b.text);
         })->text;
}

int main() {
  // std::endl flushes. An answer that waits in a buffer is an answer that the arena never gets.
  std::cout << R"({"hello": {"max_games": 128}})" << std::endl;
  for (std::string line; std::getline(std::cin, line);) {
    const char* at = line.c_str();
    const Json message = Json::read(at);
    for (const Json& decision : message["decisions"].items)
      std::cout << R"({"answers": [{"id": )" << long(decision["id"].number) << R"(, "move": ")" << choose(decision)
                << R"("}]})" << std::endl;
  }
}
