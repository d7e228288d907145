// The games from which the champion learns. self_play.py compiles this file and calls its functions.

#include "../arena/native/house_bots.hpp"

#define EXPORT extern "C" __attribute__((visibility("default")))

using namespace abluxxen;

namespace {

// Review must judge poor moves too, and the positions that other bots get into. So the network also plays on for a few
// moves from a random move, or from a position of house bots. Those are side branches: a poor move in the game itself
// would teach the other seats to count on it.
constexpr int RANDOM_BRANCH_ONE_IN = 40, HOUSE_BRANCH_ONE_IN = 6, BRANCH_MOVES_A_SEAT = 2;
constexpr int HOUSE_OPENING_ONE_IN = 5, LONGEST_OPENING = 100;
constexpr int QUICK_BOTS = int(HouseBot::search);

// The position after one of a seat's moves.
struct Step {
  Forecast forecast;
  std::array<float, PLACES> leads;
  int row;  // Among the examples.
};
using Steps = std::array<std::vector<Step>, MAX_SEATS>;

// The arrays that Python learns from. A target is NaN for a place that is empty.
struct Examples {
  int8_t* inputs;
  Outputs* targets;
  float lambda;
  int capacity, count = 0;
};

Rules draw_rules(TableKind kind, Random& random) {
  if (kind == TableKind::duel) return {2, true};
  constexpr std::array<int, 4> LARGER_TABLES = {3, 4, 4, 5};
  const int players = kind == TableKind::two_seats ? 2 : random.pick(LARGER_TABLES);
  return {players, false, random.below(4) == 0, random.below(4) == 0};
}

Game deal(Rules rules, Random& random) {
  Deck deck = rules.deck();
  random.shuffle(deck);
  return {rules, deck};
}

// Plays the first moves with quick house bots at about half the seats.
void play_house_opening(const Network& network, Game& game, Random& random) {
  std::array<int, MAX_SEATS> bots{};
  for (int& bot : bots) bot = random.below(2 * QUICK_BOTS);
  for (int moves = random.below(LONGEST_OPENING); moves > 0 && !game.over(); --moves) {
    const int bot = bots[game.to_move];
    game.apply(bot < QUICK_BOTS ? move_of(HouseBot(bot), game, random) : Valuation(network, game).best().move);
  }
}

// Makes the given move or else the best, and an example of the position after it.
void take_step(const Network& network, Game& game, std::optional<Move> given, Steps& steps, Examples& examples) {
  Valuation valuation(network, game);
  const auto [move, forecast] = given ? Valuation::Choice{*given, valuation.after(*given)} : valuation.best();
  Game seen = valuation.knowledge().table();
  seen.apply(move);
  if (Valuation::is_for_the_network(seen, game.to_move) && examples.count < examples.capacity) {
    Inputs inputs{};
    const int width = valuation.knowledge().describe(seen, inputs), row = examples.count++;
    std::copy_n(inputs.begin(), width, examples.inputs + ptrdiff_t(row) * width);
    steps[game.to_move].push_back({forecast, result_of(seen, game.to_move).leads, row});
  }
  game.apply(move);
}

// Writes the TD(lambda) returns along one seat's steps, which end in `later`.
void write_targets(Rules rules, int seat, const std::vector<Step>& steps, Forecast later, Examples& examples) {
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    Outputs& target = examples.targets[step->row];
    for (int place = 0; place < PLACES; ++place) {
      float &chance = later.chances[place], &lead = later.leads[place];
      const bool empty = seat_in_place(rules, seat, place) < 0;
      target[place] = empty ? NAN : chance;
      target[PLACES + place] = empty ? NAN : (lead - step->leads[place]) / POINTS_PER_OUTPUT;
      chance += (1 - examples.lambda) * (step->forecast.chances[place] - chance);
      lead += (1 - examples.lambda) * (step->forecast.leads[place] - lead);
    }
  }
}

// Writes the targets of all steps. A seat's returns end in its forecast at its next decision, or else in the result.
void conclude(const Network& network, Game& game, Steps& steps, Examples& examples) {
  auto has_steps = [](const auto& own) { return !own.empty(); };
  while (!game.over() && std::any_of(steps.begin(), steps.end(), has_steps)) {
    const Valuation::Choice best = Valuation(network, game).best();
    write_targets(game.rules, game.to_move, steps[game.to_move], best.forecast, examples);
    steps[game.to_move].clear();
    game.apply(best.move);
  }
  for (int seat = 0; seat < game.rules.players; ++seat)
    write_targets(game.rules, seat, steps[seat], result_of(game, seat), examples);
}

void learn_from_branch(const Network& network, Game game, std::optional<Move> first, Examples& examples) {
  Steps steps;
  for (int moves = BRANCH_MOVES_A_SEAT * game.rules.players; moves > 0 && !game.over(); --moves, first.reset())
    take_step(network, game, first, steps, examples);
  conclude(network, game, steps, examples);
}

void learn_from_own_game(const Network& network, Game game, Random& random, Examples& examples) {
  if (!random.below(HOUSE_OPENING_ONE_IN)) play_house_opening(network, game, random);
  Steps steps;
  while (!game.over() && examples.count < examples.capacity) {
    if (!random.below(RANDOM_BRANCH_ONE_IN))
      learn_from_branch(network, game, random.pick(game.legal_moves()), examples);
    take_step(network, game, std::nullopt, steps, examples);
  }
  conclude(network, game, steps, examples);
}

// Learns about the positions of a game between house bots, and about the moves that they make there.
void learn_beside_house_game(const Network& network, Game game, Random& random, Examples& examples) {
  std::array<int, MAX_SEATS> bots{};
  for (int& bot : bots) bot = random.below(QUICK_BOTS + 2);
  auto move_of_seat = [&](int bot) {
    if (bot < QUICK_BOTS) return move_of(HouseBot(bot), game, random);
    return bot == QUICK_BOTS ? habit(game) : Valuation(network, game).best().move;
  };
  while (!game.over()) {
    const Move move = move_of_seat(bots[game.to_move]);
    if (!random.below(HOUSE_BRANCH_ONE_IN))
      learn_from_branch(network, game, random.below(2) ? std::optional(move) : std::nullopt, examples);
    game.apply(move);
  }
}

int inputs_of(TableKind kind) {
  Random random(0);
  return count_inputs(draw_rules(kind, random));
}

}  // namespace

// Writes the number of inputs, and then the width of each layer.
EXPORT void layer_sizes(TableKind kind, int* sizes) {
  for (int size : {inputs_of(kind), FIRST_LAYER, SECOND_LAYER, THIRD_LAYER, OUTPUTS}) *sizes++ = size;
}

// Plays games until there are `count` examples, and returns the number of games. With `house_games`, every third
// game is one between house bots.
EXPORT int play_for_examples(TableKind kind, const float* weights, uint64_t seed, float lambda, bool house_games,
                             int count, int8_t* inputs, Outputs* targets) {
  const Network network(inputs_of(kind), weights, 1);
  Random random(seed);
  Examples examples{inputs, targets, lambda, count};
  int games = 0;
  for (; examples.count < count; ++games) {
    const auto learn = house_games && games % 3 == 2 ? learn_beside_house_game : learn_from_own_game;
    learn(network, deal(draw_rules(kind, random), random), random, examples);
  }
  return games;
}

// Returns the network's share of wins when `search` has all the other seats.
EXPORT double score_against_search(TableKind kind, const float* weights, uint64_t seed, int games) {
  const Network network(inputs_of(kind), weights, 1);
  Random random(seed);
  double wins = 0;
  for (int number = 0; number < games; ++number) {
    Game game = deal(draw_rules(kind, random), random);
    const int seat = random.below(game.rules.players);
    while (!game.over()) game.apply(game.to_move == seat ? Valuation(network, game).best().move : search(game, random));
    wins += game.wins(seat);
  }
  return wins / games;
}
