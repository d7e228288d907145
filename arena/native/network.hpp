// A small neural network, made to be quick on positions that differ little from one to the next.
#pragma once

#include "features.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace abluxxen {

// Each layer has a row of weights for each of its inputs, and then a row of biases. All but the last end in a ReLU.
constexpr int FIRST_LAYER = 256, SECOND_LAYER = 64, THIRD_LAYER = 32, OUTPUTS = 2 * PLACES;
using Outputs = std::array<float, OUTPUTS>;

class Network {
 public:
  static size_t count_weights(int inputs) {
    return (inputs + 1) * FIRST_LAYER + (FIRST_LAYER + 1) * SECOND_LAYER + (SECOND_LAYER + 1) * THIRD_LAYER +
           (THIRD_LAYER + 1) * OUTPUTS;
  }

  // Copies `count_weights(inputs)` weights, each multiplied by `scale`.
  template <class Weight>
  Network(int inputs, const Weight* weights, float scale) : inputs_(inputs), blocks_(count_weights(inputs) / 8) {
    for (size_t index = 0; index < count_weights(inputs); ++index)
      blocks_[index / 8].weights[index % 8] = scale * float(weights[index]);
  }

  int inputs() const { return inputs_; }
  const float* weights() const { return reinterpret_cast<const float*>(blocks_.data()); }

 private:
  struct alignas(32) Block {
    float weights[8];
  };
  int inputs_;
  std::vector<Block> blocks_;
};

// Runs a network on one position after another. It keeps the first layer's sums, and adds only what has changed.
class NetworkRunner {
 public:
  explicit NetworkRunner(const Network& network) : network_(network) {
    std::copy_n(network.weights() + ptrdiff_t(network.inputs()) * FIRST_LAYER, FIRST_LAYER, sums_);
  }

  // Every sum is added up in the same order with wide and with narrow registers, so both give the same bits.
  Outputs run(const Inputs& inputs) {
#ifdef __x86_64__
    static const bool wide = has_avx2();
    if (wide) return run_with_avx2(inputs);
#endif
    return run_with<Narrow>(inputs);
  }

 private:
  using Narrow = float __attribute__((vector_size(16), may_alias));
  using Wide = float __attribute__((vector_size(32), may_alias));
  const Network& network_;
  Inputs last_{};
  alignas(32) float sums_[FIRST_LAYER];
  // The rows that are to be added next, and their factors.
  int rows_[MAX_INPUTS];
  float factors_[MAX_INPUTS];

#ifdef __x86_64__
  // The compilers' own test for this needs a runtime library that zig does not bring.
  static bool has_avx2() {
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    const bool system_saves_the_registers = (a & 6) == 6;
    return system_saves_the_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
  }

  __attribute__((target("avx2"))) Outputs run_with_avx2(const Inputs& inputs) { return run_with<Wide>(inputs); }
#endif

  template <class Lanes>
  __attribute__((always_inline)) Outputs run_with(const Inputs& inputs) {
    const float* weights = network_.weights();
    add_rows<Lanes, FIRST_LAYER>(weights, list_changes(inputs), sums_);
    weights += ptrdiff_t(network_.inputs() + 1) * FIRST_LAYER;
    alignas(32) float second[SECOND_LAYER], third[THIRD_LAYER];
    alignas(32) Outputs outputs;
    run_layer<Lanes, FIRST_LAYER, SECOND_LAYER>(weights, sums_, second);
    run_layer<Lanes, SECOND_LAYER, THIRD_LAYER>(weights, second, third);
    run_layer<Lanes, THIRD_LAYER, OUTPUTS>(weights, third, outputs.data());
    return outputs;
  }

  __attribute__((always_inline)) int list_changes(const Inputs& inputs) {
    int count = 0;
    for (int first = 0; first < network_.inputs(); first += 64) {
      // Each byte that differs is gathered into one bit.
      uint64_t changed = 0;
      for (int word = 0; word < 8; ++word) {
        constexpr uint64_t LOW_BITS = 0x7f7f7f7f7f7f7f7f, GATHER = 0x0002040810204081;
        uint64_t now = 0, before = 0;
        std::memcpy(&now, &inputs[first + 8 * word], 8);
        std::memcpy(&before, &last_[first + 8 * word], 8);
        const uint64_t bits = now ^ before, tops = (((bits & LOW_BITS) + LOW_BITS) | bits) & ~LOW_BITS;
        changed |= (tops * GATHER) >> 56 << 8 * word;
      }
      for (; changed; changed &= changed - 1, ++count) {
        const int row = rows_[count] = first + __builtin_ctzll(changed);
        factors_[count] = float(inputs[row] - last_[row]) / INPUT_UNIT;
      }
    }
    last_ = inputs;
    return count;
  }

  // Runs the layer at `weights`, and moves that on to the next layer.
  template <class Lanes, int From, int To>
  __attribute__((always_inline)) void run_layer(const float*& weights, const float* below, float* sums) {
    int count = 0;
    for (int row = 0; row < From; ++row) {
      rows_[count] = row;
      factors_[count] = below[row];
      count += int(below[row] > 0);
    }
    std::copy_n(weights + ptrdiff_t(From) * To, To, sums);
    add_rows<Lanes, To>(weights, count, sums);
    weights += ptrdiff_t(From + 1) * To;
  }

  template <class Lanes, int Width>
  __attribute__((always_inline)) void add_rows(const float* weights, int count, float* sums) const {
    constexpr int LANES = sizeof(Lanes) / sizeof(float), REGISTERS = std::min(8, Width / LANES);
    for (int column = 0; column < Width; column += REGISTERS * LANES) {
      auto* stored = reinterpret_cast<Lanes*>(sums + column);
      Lanes totals[REGISTERS];
#pragma GCC unroll 8
      for (int part = 0; part < REGISTERS; ++part) totals[part] = stored[part];
      for (int term = 0; term < count; ++term) {
        const auto* row = reinterpret_cast<const Lanes*>(weights + ptrdiff_t(rows_[term]) * Width + column);
#pragma GCC unroll 8
        for (int part = 0; part < REGISTERS; ++part) totals[part] += row[part] * factors_[term];
      }
#pragma GCC unroll 8
      for (int part = 0; part < REGISTERS; ++part) stored[part] = totals[part];
    }
  }
};

}  // namespace abluxxen
