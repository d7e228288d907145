// What the champion's networks are told about a position. A change here needs new weights.
#pragma once

#include <cstring>

#include "abluxxen.hpp"

namespace abluxxen {

// This stands for a card that a seat cannot see. The engine deals and draws it like any other card.
constexpr int FACE_DOWN = 0;

// Returns the game with every card that `seat` cannot see FACE_DOWN.
inline Game face_down(Game game, int seat) {
  std::fill(game.deck.begin(), game.deck.end(), FACE_DOWN);
  for (int other = game.left_of(seat); other != seat; other = game.left_of(other)) {
    const int hidden = game.hands[other].size() - game.known[other].size();
    game.hands[other] = game.known[other];
    game.hands[other].add(FACE_DOWN, hidden);
  }
  return game;
}

// Each kind of table has a network of its own. The order is that of NETWORKS in weights.py.
enum class TableKind : uint8_t { duel, two_seats, more_seats };

inline TableKind kind_of(Rules rules) {
  if (rules.duel) return TableKind::duel;
  return rules.players == 2 ? TableKind::two_seats : TableKind::more_seats;
}

// A network has a place for each opponent. The neighbours on the left and the right have the same at every table size.
constexpr int PLACES = MAX_SEATS - 1;

// Returns the opponent of `seat` that is in this place, or -1 if the place is empty.
inline int seat_in_place(Rules rules, int seat, int place) {
  const bool on_the_right = place == PLACES - 1 && rules.players > 2;
  if (!on_the_right && place > 0 && place >= rules.players - 2) return -1;
  return (seat + (on_the_right ? rules.players - 1 : place + 1)) % rules.players;
}

constexpr int MAX_INPUTS = 1024;
constexpr int INPUT_UNIT = 8;  // An input of this value counts as 1.
using Inputs = std::array<int8_t, MAX_INPUTS>;

// Writes one input after another.
class InputWriter {
 public:
  explicit InputWriter(Inputs& inputs) : first_(inputs.data()), next_(inputs.data()) {}

  int written() const { return int(next_ - first_); }
  void flag(bool holds) { *next_++ = holds ? INPUT_UNIT : 0; }
  void amount(int eighths) { *next_++ = int8_t(std::clamp(eighths, -127, 127)); }
  void chance(float share) { amount(int(share * 2 * INPUT_UNIT + 0.75F)); }

  // Writes whether `count` is at least 1, at least 2, and so on up to `steps`, which is at most 32.
  void thresholds(int count, int steps) {
    static constexpr auto ramp = [] {
      std::array<int8_t, 64> cells{};
      for (int index = 0; index < 32; ++index) cells[index] = INPUT_UNIT;
      return cells;
    }();
    std::memcpy(next_, &ramp[32 - std::clamp(count, 0, steps)], 32);
    next_ += steps;
  }

  // Leaves room for `cells` counts, at most 32, and returns the first. `count_in` adds to one of them.
  int8_t* tally(int cells) {
    thresholds(0, cells);
    return next_ - cells;
  }
  static void count_in(int8_t& cell) { cell = int8_t(cell + INPUT_UNIT / 2); }

 private:
  int8_t *first_, *next_;
};

// What an opponent probably holds, if its hidden cards are a fair sample of the unseen ones.
struct HandOdds {
  static constexpr int SIZES = 8;
  using BySize = std::array<float, SIZES>;
  using ByValueAndSize = std::array<BySize, JOKER + 1>;
  // The chances that it can beat a set with a whole group, with numbered cards, and with the help of jokers.
  ByValueAndSize with_group, with_numbers, with_jokers;
  float groups = 0;  // The expected number of different numbers.

  static float against(const ByValueAndSize& chances, int value, int size) {
    return size ? chances[value][std::min(size, SIZES) - 1] : 0;
  }

  void estimate(const Counts& hand, const Counts& unseen) {
    // among[c][k] is the hypergeometric chance that k of c unseen copies are in the hand.
    std::array<std::array<float, COPIES + 1>, COPIES + 1> among{{{1}}};
    for (int copies = 0; copies < std::min(COPIES, unseen.size()); ++copies) {
      for (int held = 0; held <= copies; ++held) {
        const float next_too = float(hand[FACE_DOWN] - held) / float(unseen.size() - copies);
        among[copies + 1][held] += among[copies][held] * (1 - next_too);
        among[copies + 1][held + 1] += among[copies][held] * next_too;
      }
    }
    // Numbers are taken as independent. These are the chances that no higher number has, or reaches, each size.
    BySize no_group, too_few;
    no_group.fill(1);
    too_few.fill(1);
    const float no_more_jokers = among[unseen[JOKER]][0];
    const int jokers = hand[JOKER];
    groups = 0;
    with_group[JOKER] = with_numbers[JOKER] = with_jokers[JOKER] = {};
    for (int number = JOKER - 1; number > 0; --number) {
      auto fails = [&](int index, int spent) { return index < spent ? 0 : too_few[index - spent]; };
      for (int index = 0; index < SIZES; ++index) {
        with_group[number][index] = 1 - no_group[index];
        with_numbers[number][index] = 1 - too_few[index];
        with_jokers[number][index] =
            1 - no_more_jokers * fails(index, jokers) - (1 - no_more_jokers) * fails(index, jokers + 1);
      }
      auto exactly = [&](int size) { return size < hand[number] ? 0 : among[unseen[number]][size - hand[number]]; };
      float fewer = exactly(0);
      groups += 1 - fewer;
      for (int size = 1; size <= SIZES; ++size) {
        no_group[size - 1] *= 1 - exactly(size);
        too_few[size - 1] *= fewer;
        fewer += exactly(size);
      }
    }
  }
};

// All that a seat knows. Whatever is worked out from this cannot depend on a hidden card.
class Knowledge {
 public:
  Knowledge(const Game& game, int seat) : table_(face_down(game, seat)), unseen_(game.unseen(seat)), seat_(seat) {
    for (int place = 0; place < PLACES; ++place) {
      const int other = opponents_[place] = seat_in_place(game.rules, seat_, place);
      if (other >= 0) odds_[place].estimate(table_.hands[other], unseen_);
    }
  }

  // Returns the game with every hidden card FACE_DOWN.
  const Game& table() const { return table_; }
  int seat() const { return seat_; }
  int opponent(int place) const { return opponents_[place]; }

  // Describes `table()` after some of the seat's own moves. Returns the number of inputs, which the rules decide.
  // The cells after those must be 0, and stay so.
  int describe(const Game& after, Inputs& inputs) const {
    InputWriter out(inputs);
    const Counts& hand = after.hands[seat_];
    const Strength strength(hand);
    Counts display;
    for (Slot slot : after.display) display.add(slot);
    describe_turn(after, out);
    describe_middle(after, display, out);
    describe_seat(after, seat_, display, 5, out);
    describe_own_hand(after, display, out);
    if (after.rules.duel) describe_npc(after, strength, out);
    const int places = after.rules.players == 2 ? 1 : PLACES;
    int inputs_of_a_place = 0;
    for (int place = 0; place < places; ++place) {
      const int before = out.written();
      if (opponents_[place] < 0) {
        for (int left = inputs_of_a_place; left > 0; left -= 32) out.tally(std::min(left, 32));
        continue;
      }
      describe_seat(after, opponents_[place], display, places == 1 ? 4 : 1, out);
      describe_opponent(after, place, strength, out);
      inputs_of_a_place = out.written() - before;
    }
    return out.written();
  }

 private:
  Game table_;
  Counts unseen_;
  int seat_;
  std::array<int, PLACES> opponents_{};
  std::array<HandOdds, PLACES> odds_;

  // Which sets a hand can beat.
  struct Strength {
    enum Way { WHOLE_GROUP, PART_OF_GROUP, ONE_JOKER, MORE_JOKERS, NONE };
    // By size, the highest number of which the hand has exactly so many, and at least so many.
    std::array<uint8_t, COPIES + JOKERS + 2> exactly{}, at_least{};
    int jokers;

    explicit Strength(const Counts& hand) : jokers(hand[JOKER]) {
      for (int number = 1; number < JOKER; ++number) exactly[hand[number]] = uint8_t(number);
      for (int size = COPIES; size > 0; --size) at_least[size] = std::max(exactly[size], at_least[size + 1]);
      at_least[0] = JOKER;
    }

    Way to_beat(int value, int size) const {
      if (!size) return NONE;
      if (exactly[size] > value) return WHOLE_GROUP;
      if (at_least[size] > value) return PART_OF_GROUP;
      if (jokers && at_least[size - 1] > value) return ONE_JOKER;
      return at_least[std::max(size - jokers, 0)] > value ? MORE_JOKERS : NONE;
    }
  };

  static Set set_at(const Game& game, int seat, int depth) {
    const auto& stack = game.stacks[seat];
    return depth < stack.size() ? stack[stack.size() - 1 - depth] : Set{};
  }

  // Counts the numbers by how many copies are in `rows` and how many in `columns`.
  static void describe_overlap(const Counts& rows, int most_rows, const Counts& columns, int most_columns,
                               InputWriter& out) {
    int8_t* cells = out.tally((most_rows + 1) * (most_columns + 1));
    for (int number = 1; number < JOKER; ++number)
      InputWriter::count_in(
          cells[std::min(rows[number], most_rows) * (most_columns + 1) + std::min(columns[number], most_columns)]);
    cells[0] = 0;
  }

  void describe_turn(const Game& game, InputWriter& out) const {
    out.flag(game.rules.free_draw);
    out.flag(game.rules.jokers13);
    out.thresholds(game.rules.players - 3, 2);
    for (Phase phase : {Phase::play, Phase::take_or_leave, Phase::reclaim_or_discard, Phase::draw})
      out.flag(game.phase == phase);
    out.flag(game.phase == Phase::draw && game.victim == game.turn);
    const Set snatched = game.snatched;
    out.thresholds(snatched.size, 6);
    out.thresholds(snatched.jokers, 2);
    out.amount(snatched.number);
    out.thresholds(snatched.size ? game.hands[game.victim][snatched.number] : 0, 3);
  }

  void describe_middle(const Game& game, const Counts& display, InputWriter& out) const {
    const int deck = game.deck.size(), left_to_draw = deck + game.display.size() - game.draws_left;
    out.thresholds(left_to_draw, 16);
    out.thresholds((left_to_draw - 14) / 4, 14);
    out.flag(deck == 0);
    for (int card = FACE_DOWN; card <= JOKER; ++card) out.thresholds(display[card], 2);
    out.thresholds(display.size() - game.display.size(), 4);
    for (int card = 1; card <= JOKER; ++card) out.amount(2 * unseen_[card]);
    out.thresholds(unseen_[JOKER], 2);
  }

  // Describes what is seen of any seat. `depth` is how many copies of each number are told apart.
  static void describe_seat(const Game& game, int seat, const Counts& display, int depth, InputWriter& out) {
    const Counts& hand = game.hands[seat];
    out.flag(game.turn == seat);
    out.flag(game.to_move == seat);
    out.thresholds(game.to_move == seat ? game.draws_left : 0, 5);
    std::array<int, COPIES + 1> groups{};
    int fitting = 0;
    for (int number = 1; number < JOKER; ++number) {
      out.thresholds(hand[number], depth);
      ++groups[hand[number]];
      fitting += hand[number] ? display[number] : 0;
    }
    out.thresholds(hand[JOKER], 4);
    out.thresholds(fitting, 5);
    out.thresholds(13 - groups[0], 11);
    for (int size = 1; size <= 6; ++size) out.thresholds(groups[size], size <= 2 ? 5 : size <= 4 ? 3 : 1);
    out.flag(groups[7] || groups[8]);
    out.amount(2 * hand.size());
    out.thresholds(hand.size() - 1, 6);
    out.thresholds((hand.size() - 6) / 3, 7);
    for (int below = 0; below < (depth > 1 ? 3 : 2); ++below) {
      const Set set = set_at(game, seat, below);
      out.thresholds(set.size, 6);
      out.thresholds(set.jokers, below ? 1 : 2);
      out.amount(set.number);
      out.amount(set.number * set.size / 4);
      out.flag(set.size && hand[set.number]);
      if (!below) out.thresholds((set.number - 1) / 2, 6);
    }
  }

  void describe_own_hand(const Game& game, const Counts& display, InputWriter& out) const {
    const Counts& hand = game.hands[seat_];
    out.flag(hand[FACE_DOWN]);
    out.thresholds(hand.size() - game.known[seat_].size(), 4);
    describe_overlap(hand, 4, display, 2, out);
    describe_overlap(hand, 4, unseen_, 4, out);
    // By size, how many of the groups could be beaten if they were laid now.
    std::array<float, 6> exposed{};
    int fitting_unseen = 0;
    for (int number = 1; number < JOKER; ++number) {
      if (!hand[number]) continue;
      fitting_unseen += unseen_[number];
      float safe = 1;
      for (int place = 0; place < PLACES; ++place)
        if (opponents_[place] >= 0) safe *= 1 - HandOdds::against(odds_[place].with_numbers, number, hand[number]);
      exposed[std::min(hand[number], 6) - 1] += 1 - safe;
    }
    for (float groups : exposed) out.chance(groups / 2);
    const float new_group = 1 - float(fitting_unseen + unseen_[JOKER]) / float(std::max(unseen_.size(), 1));
    out.chance(new_group);
    out.chance(hand[FACE_DOWN] ? new_group : 0);
  }

  void describe_npc(const Game& game, const Strength& strength, InputWriter& out) const {
    const Counts &npc = game.npc, &hand = game.hands[seat_], &theirs = game.hands[opponents_[0]];
    for (int number = 1; number < 13; ++number) out.thresholds(npc[number], 3);
    out.thresholds(npc[FACE_DOWN], 4);
    describe_overlap(hand, 4, npc, 4, out);
    describe_overlap(theirs, 3, npc, 4, out);
    int8_t* grabs = out.tally(4 * 4 * 2);
    std::array<float, 12> their_grabs{};
    for (int number = 1; number < 13; ++number) {
      if (!npc[number]) continue;
      const int size = std::min(npc[number], 4) - 1, way = strength.to_beat(number, npc[number]);
      if (way != Strength::NONE) InputWriter::count_in(grabs[8 * size + 2 * way + int(hand[number] > 0)]);
      their_grabs[3 * size + int(theirs[number] > 0)] += HandOdds::against(odds_[0].with_numbers, number, npc[number]);
      their_grabs[3 * size + 2] += HandOdds::against(odds_[0].with_jokers, number, npc[number]);
    }
    for (float groups : their_grabs) out.chance(groups / 2);
    // A joker in a pair is worth more than a 13 there, and the pair's other card may fit a hand or not.
    int8_t* pairs = out.tally(8);
    for (Slot slot : game.display)
      if (slot.paired)
        InputWriter::count_in(
            pairs[4 * int(slot.paired == JOKER) + 2 * int(hand[slot.card] > 0) + int(theirs[slot.card] > 0)]);
  }

  void describe_opponent(const Game& game, int place, const Strength& strength, InputWriter& out) const {
    const int other = opponents_[place], lead = game.score(seat_) - game.score(other);
    const bool alone = game.rules.players == 2;
    const Counts &theirs = game.hands[other], &hand = game.hands[seat_];
    const HandOdds& odds = odds_[place];
    out.amount(lead);
    for (int sign : {1, -1}) out.thresholds(alone ? (sign * lead + 1) / 2 : (sign * lead + 3) / 4, alone ? 14 : 6);
    // Each card that is still to be laid is worth two points.
    out.amount(lead + 2 * (hand.size() - theirs.size()));
    out.thresholds(theirs[FACE_DOWN], alone ? 10 : 4);
    out.amount(2 * theirs[FACE_DOWN]);
    out.amount(int(4 * odds.groups));
    out.thresholds(int(2 * odds.groups - 1.5F), alone ? 14 : 8);
    describe_overlap(hand, alone ? 4 : 1, theirs, alone ? 4 : 2, out);
    for (int below = 0; below < 2; ++below) {
      const Set own = set_at(game, seat_, below), target = set_at(game, other, below);
      for (const auto* chances : {&odds.with_group, &odds.with_numbers, &odds.with_jokers}) {
        const float risk = HandOdds::against(*chances, game.rules.value(own), own.size);
        out.chance(risk);
        out.chance(risk * float(own.size) / 3);
      }
      const int way = strength.to_beat(game.rules.value(target), target.size);
      out.thresholds(Strength::NONE - way, 4);
      out.amount(way <= Strength::PART_OF_GROUP ? 3 * target.size : 0);
      out.amount(way < Strength::NONE ? 3 * target.size : 0);
      out.flag(target.size && hand[target.number]);
      out.flag(own.size && theirs[own.number]);
    }
  }
};

// Returns the number of inputs that the network for these rules has.
inline int count_inputs(Rules rules) {
  const Game game(rules, rules.deck());
  Inputs inputs{};
  return Knowledge(game, 0).describe(game, inputs);
}

}  // namespace abluxxen
