// Shrinks 8-bit samples down the columns, by pieces. A straight line of weights needs only the sum
// of the samples, and their sum times the distance from the middle row. Both are exact in 16 bits,
// and take additions alone.
//
// Why this is exact. The symbols are those of docs/proofs.md.
//
// Over n ≤ 8 consecutive rows, let an output's whole weights lie on a line: W + k·V at k rows
// from the middle one. Its sum over them is W·Σx + V·Σk·x. With 8-bit samples and |k| ≤ 4, both
// moments fit 16 bits, and the sum is the one that the weights give, exactly. Linear antialias
// has such weights between any two outputs' centres, and the same two moments serve both
// outputs.
#include "cpu/kernels/byte_intrinsics.h"
#include "cpu/kernels/table.h"
#include "cpu/kernels/weighted_sum.h"

HWY_BEFORE_NAMESPACE();
namespace halfpixel::cpu::HALFPIXEL_KERNELS {

#if !HALFPIXEL_PICKS_BYTES
void add_moment_kernels(ResizeKernels& /*kernels*/) {}
#else
namespace {

using Shorts = Vec<std::int16_t>;
using Ints = Vec<std::int32_t>;

// The two moments of each column side by side, in the order of InterleaveLower and InterleaveUpper.
// Sums of running sums, from either end inwards, weigh each row by its distance.
template <class Byte, int kRows>
HWY_INLINE std::array<Shorts, 2> moments(const std::byte* const* rows, std::ptrdiff_t x) {
  const Tag<std::int16_t> d;
  const auto row = [&](int k) HWY_ATTR {
    return hn::PromoteTo(d, load_lanes(hn::Rebind<Byte, Tag<std::int16_t> >(), rows[k] + x));
  };
  Shorts after = hn::Zero(d), before = after, weighted = after;
  HALFPIXEL_UNROLL
  for (int k = kRows - 1; k > kRows / 2; --k) {
    after = hn::Add(after, row(k));
    weighted = hn::Add(weighted, after);
  }
  HALFPIXEL_UNROLL
  for (int k = 0; k < kRows / 2; ++k) {
    before = hn::Add(before, row(k));
    weighted = hn::Sub(weighted, before);
  }
  const Shorts sum = kRows == 0 ? after : hn::Add(hn::Add(before, after), row(kRows / 2));
  return {hn::InterleaveLower(d, sum, weighted), hn::InterleaveUpper(d, sum, weighted)};
}

HWY_INLINE Shorts weights_of(Piece::Line line) {
  return bits_as<std::int16_t>(splat(std::bit_cast<std::int32_t>(line)));
}

// An open sum is in integers, and in the moments' order. Closing it makes floats in the row's own.
// With kAlone, the piece both opens and closes, as most do.
template <class Byte, int kRows, bool kAlone>
void add_piece(const Piece& job, const SourceRows& source, const PieceRun& run, Rows open) {
  const Piece piece = job;  // Copies, which the stores can't alias.
  const std::ptrdiff_t width = source.width;
  // A row outside the tile has no weight in any of its outputs.
  std::array<const std::byte*, std::max(kRows, 1)> rows{};
  HALFPIXEL_UNROLL
  for (int k = 0; k < kRows; ++k) {
    rows[k] = source[std::clamp(piece.row + k - run.origin, 0, source.count - 1)];
  }
  const std::ptrdiff_t ahead = kRows * source.stride;
  const Shorts earlier = weights_of(piece.earlier), later = weights_of(piece.later);
  for (std::ptrdiff_t line = 0; line < width; line += 64) {
    HALFPIXEL_UNROLL
    for (int k = 0; k < kRows; ++k) prefetch(rows[k] + line, ahead);
    HALFPIXEL_UNROLL
    for (std::ptrdiff_t part = 0; part < 64; part += kLanes<std::int16_t>) {
      const std::array<Shorts, 2> pairs = moments<Byte, kRows>(rows.data(), line + part);
      std::byte* const first = open[0] + (line + part) * sizeof(float);
      std::byte* const second = open[1] + (line + part) * sizeof(float);
      std::array<Ints, 2> sums;
      HALFPIXEL_UNROLL
      for (std::size_t i = 0; i < 2; ++i) {
        const std::ptrdiff_t at = i * kVectorBytes<float>;
        sums[i] = add_pair_products(load<std::int32_t>(first + at), pairs[i], earlier);
        Ints next = pair_products(pairs[i], later);
        if (!kAlone && !piece.opens) next = hn::Add(next, load<std::int32_t>(second + at));
        store<std::int32_t>(next, second + at);
      }
      if (kAlone || piece.closes) {
        sums = interleave_blocks(sums[0], sums[1]);
        HALFPIXEL_UNROLL
        for (Ints& sum : sums) {
          sum = bits_as<std::int32_t>(hn::ConvertTo(Tag<float>(), sum));
        }
      }
      store_sums<std::int32_t>(sums, 0, first);
    }
  }
}

template <class Byte>
void filter_pieces(const PieceRun& run, const SourceRows& source, Rows target) {
  static constexpr auto kKernels = []<int... kRows>(std::integer_sequence<int, kRows...>) {
    return std::array{std::array{add_piece<Byte, kRows, false>, add_piece<Byte, kRows, true>}...};
  }(std::make_integer_sequence<int, kMostPieceRows + 1>());
  for (const Piece* piece = run.begin; piece != run.end; ++piece) {
    kKernels.at(piece->rows)
        .at(piece->opens && piece->closes ? 1 : 0)(
            *piece, source, run, {target[piece->output - run.first_output], target.stride});
  }
}

}  // namespace

void add_moment_kernels(ResizeKernels& kernels) {
  kernels.filter_pieces[ElementType::uint8] = filter_pieces<std::uint8_t>;
  kernels.filter_pieces[ElementType::int8] = filter_pieces<std::int8_t>;
}
#endif

}  // namespace halfpixel::cpu::HALFPIXEL_KERNELS
HWY_AFTER_NAMESPACE();
