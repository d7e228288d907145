// The C interface through which Python reaches the engine. library.py declares the same functions.
//
// Python checks each argument's type and size, and this side checks what only the rules can tell. A function that
// answers with bytes leaves them in this thread's buffer, and returns their number.

#include "learning.hpp"
#include "review.hpp"
#include "table.hpp"

#define EXPORT extern "C" __attribute__((visibility("default")))

using namespace abluxxen;
using Env = std::vector<EndlessGame>;

namespace {

constexpr int OVER = -1, ILLEGAL = -2;
thread_local std::string buffer;

// Reads the number that `rules_code` in library.py makes.
Rules rules_of(int code) { return {code & 7, bool(code & 8), bool(code & 16), bool(code & 32)}; }

Deck deck_of(Rules rules, const uint8_t* cards) {
  Deck deck = rules.deck();
  std::copy_n(cards, deck.size(), deck.begin());
  return deck;
}

template <class Item>
size_t answer_with(const Item* items, size_t count) {
  buffer.clear();
  if (count) buffer.append(reinterpret_cast<const char*>(items), count * sizeof(Item));
  return buffer.size();
}

// Reads lists of bytes, each after its length, in the order of `pack_view` in library.py. Moves `bytes` past them.
Decision read_decision(const uint8_t*& bytes) {
  Decision decision;
  std::vector<int> phase, numbers;
  for (auto* list :
       {&phase, &numbers, &decision.hand, &decision.hand_sizes, &decision.stack_heights, &decision.set_sizes,
        &decision.set_cards, &decision.display, &decision.display_pairs, &decision.npc, &decision.discards,
        &decision.snatched, &decision.known_sizes, &decision.known_cards}) {
    const int length = *bytes++;
    list->assign(bytes, bytes + length);
    bytes += length;
  }
  decision.phase.assign(phase.begin(), phase.end());
  decision.turn = numbers.at(0);
  decision.deck_size = numbers.at(1);
  decision.victim = numbers.at(2);
  decision.draws_left = numbers.at(3);
  return decision;
}

}  // namespace

EXPORT const char* buffer_address() { return buffer.data(); }

EXPORT Table* table_new(int rules, const uint8_t* cards) {
  return new Table(rules_of(rules), deck_of(rules_of(rules), cards));
}

EXPORT void table_free(Table* table) { delete table; }

// Returns the seat to move next, or OVER, or ILLEGAL if nothing was done.
EXPORT int table_apply(Table* table, int action) {
  if (!is_legal_action(table->game(), action)) return ILLEGAL;
  table->apply(MOVE_OF_ACTION[action]);
  return table->game().over() ? OVER : table->game().to_move;
}

EXPORT int table_house_move(const Table* table, int bot, uint64_t seed) {
  Random random(seed);
  return table->game().over() ? OVER : action_of(move_of(HouseBot(bot), table->game(), random));
}

EXPORT void table_introduce(Table* table, int seat, uint32_t number) { table->introduce(seat, number); }

EXPORT size_t tables_write_decisions(Table* const* tables, int count, uint32_t first_id, double time_left) {
  buffer.clear();
  for (int index = 0; index < count; ++index) tables[index]->write_decision(buffer, first_id + index, time_left);
  return buffer.size();
}

EXPORT size_t table_write_last_events(Table* table, int seat) {
  buffer.clear();
  table->write_last_events(buffer, seat);
  return buffer.size();
}

EXPORT size_t table_summaries(const Table* table) {
  List<SeatSummary, MAX_SEATS> summaries;
  for (int seat = 0; seat < table->game().rules.players; ++seat) summaries.push(table->summary(seat));
  return answer_with(summaries.begin(), summaries.size());
}

// Makes the moves, and writes what was seen before each. Returns how many were legal.
EXPORT int replay_observing(int rules, const uint8_t* cards, const int64_t* actions, int count,
                            Observation* observations, Mask* masks, int64_t* seats) {
  Game game(rules_of(rules), deck_of(rules_of(rules), cards));
  for (int index = 0; index < count; ++index) {
    if (!is_legal_action(game, actions[index])) return index;
    observe(game, observations[index], masks[index]);
    seats[index] = game.to_move;
    game.apply(MOVE_OF_ACTION[actions[index]]);
  }
  return count;
}

// Adds each move's wins and margins over the sampled worlds to `totals`. `bot` is a HouseBot, or negative for the
// habits of `search`. Answers with an error's text, or with nothing.
EXPORT size_t play_out(int rules, int seat, const uint8_t* decision, const uint16_t* actions, int moves, int worlds,
                       int bot, uint64_t seed, double* totals) try {
  const View view(rules_of(rules), seat, read_decision(decision));
  Random random(seed);
  for (int number = 0; number < worlds; ++number) {
    const Game world = view.sample(random);
    const uint64_t luck = random.next();
    for (size_t index = 0; index < size_t(moves); ++index) {
      if (!number && !is_legal_action(world, actions[index])) throw std::invalid_argument("a move is illegal");
      Game game = world;
      Random same_luck(luck);
      game.apply(MOVE_OF_ACTION[actions[index]]);
      if (bot < 0) play_out_by_habit(game, seat, number % 2);
      while (!game.over()) game.apply(move_of(HouseBot(bot), game, same_luck));
      totals[2 * index] += game.wins(seat);
      totals[2 * index + 1] += game.margin(seat);
    }
  }
  return 0;
} catch (const std::logic_error& error) {
  return answer_with(error.what(), std::strlen(error.what()));
}

// Returns whether there are as many weights as the network for these rules has.
EXPORT bool champion_load(int rules, const int16_t* weights, size_t count, float scale) {
  const int inputs = count_inputs(rules_of(rules));
  if (count != Network::count_weights(inputs)) return false;
  champion_networks[int(kind_of(rules_of(rules)))].emplace(inputs, weights, scale);
  return true;
}

// Answers with an error's text, or with nothing.
EXPORT size_t champion_advise(int rules, int seat, const uint8_t* decision, Judgement* advice) try {
  // The champion looks at no hidden card, so any sample will do.
  Random random(0);
  *advice = judge(View(rules_of(rules), seat, read_decision(decision)).sample(random), std::nullopt);
  return 0;
} catch (const std::logic_error& error) {
  return answer_with(error.what(), std::strlen(error.what()));
}

// Answers with a Judgement of each move, up to the first that is illegal.
EXPORT size_t champion_judge(int rules, const uint8_t* cards, const uint16_t* actions, int count, int only_seat) {
  const auto judgements = judge_game(rules_of(rules), deck_of(rules_of(rules), cards), actions, count, only_seat);
  return answer_with(judgements.data(), judgements.size());
}

// Plays whole games by random moves, and returns the number of decisions. The benchmarks time it.
EXPORT int64_t play_at_random(int rules, int games, uint64_t seed) {
  Random random(seed);
  Deck deck = rules_of(rules).deck();
  int64_t decisions = 0;
  for (int number = 0; number < games; ++number) {
    random.shuffle(deck);
    for (Game game(rules_of(rules), deck); !game.over(); ++decisions) game.apply(random.pick(game.legal_moves()));
  }
  return decisions;
}

// Returns null if there is not enough memory.
EXPORT Env* env_new(int rules, int games, uint64_t seed, int first_seat, const HouseBot* bots, int count) try {
  Env env;
  env.reserve(games);
  Random random(seed);
  for (int row = 0; row < games; ++row) {
    const int learner = (first_seat + row) % rules_of(rules).players;
    env.emplace_back(rules_of(rules), random.next(), learner, std::vector(bots, bots + count));
  }
  return new Env(std::move(env));
} catch (const std::bad_alloc&) {
  return nullptr;
}

EXPORT void env_free(Env* env) { delete env; }

EXPORT void env_deal(Env* env) {
  for (EndlessGame& row : *env) row.deal();
}

// Returns the first row whose action is illegal, and then changes nothing. Otherwise returns -1.
EXPORT int env_step(Env* env, const int64_t* actions, float* rewards, int32_t* scores, bool* done) {
  for (size_t row = 0; row < env->size(); ++row)
    if (!is_legal_action((*env)[row].game(), actions[row])) return int(row);
  for (size_t row = 0; row < env->size(); ++row) {
    (*env)[row].step(MOVE_OF_ACTION[actions[row]]);
    const Game& game = (*env)[row].game();
    done[row] = game.over();
    if (!game.over()) continue;
    for (int seat = 0; seat < game.rules.players; ++seat) {
      rewards[row * game.rules.players + seat] = float(2 * game.wins(seat) - 1);
      scores[row * game.rules.players + seat] = game.score(seat);
    }
    (*env)[row].deal();
  }
  return -1;
}

EXPORT void env_observe(const Env* env, Observation* observations, Mask* masks, int64_t* seats) {
  for (size_t row = 0; row < env->size(); ++row) {
    observe((*env)[row].game(), observations[row], masks[row]);
    seats[row] = (*env)[row].game().to_move;
  }
}

// Returns the number of legal moves in all rows, and writes the first `capacity` of them.
EXPORT int64_t env_after_moves(const Env* env, int64_t capacity, Observation* observations, int64_t* rows,
                               int64_t* actions) {
  AfterMoves after{observations, rows, actions, capacity};
  for (size_t row = 0; row < env->size(); ++row) after.add((*env)[row].game(), int64_t(row));
  return after.count;
}

// Each view is its rules, its seat and its decision. Answers with an error's text, or with nothing.
EXPORT size_t views_after_moves(const uint8_t* views, int count, int64_t capacity, Observation* observations,
                                int64_t* rows, int64_t* actions) try {
  AfterMoves after{observations, rows, actions, capacity};
  // The hidden cards are turned face down again, so any sample will do.
  Random random(0);
  for (int row = 0; row < count; ++row) {
    const Rules rules = rules_of(*views++);
    const int seat = *views++;
    after.add(View(rules, seat, read_decision(views)).sample(random), row);
  }
  if (after.count != capacity) throw std::invalid_argument("its legal moves do not fit its cards");
  return 0;
} catch (const std::logic_error& error) {
  return answer_with(error.what(), std::strlen(error.what()));
}

EXPORT size_t env_save(const Env* env) {
  buffer.clear();
  for (const EndlessGame& row : *env) row.save(buffer);
  return buffer.size();
}

// Answers with an error's text, or with nothing.
EXPORT size_t env_restore(Env* env, const char* saved, size_t size) try {
  std::string_view bytes(saved, size);
  for (EndlessGame& row : *env) row.restore(bytes);
  return 0;
} catch (const std::logic_error& error) {
  return answer_with(error.what(), std::strlen(error.what()));
}

EXPORT size_t env_deck(const Env* env, int row) {
  return answer_with((*env)[row].deck().begin(), (*env)[row].deck().size());
}

EXPORT size_t env_actions(const Env* env, int row) {
  return answer_with((*env)[row].actions().data(), (*env)[row].actions().size());
}
