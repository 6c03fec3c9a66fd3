// The layouts are those of the CDNA3 manual's chapter 7, which hold for the earlier chips too.

#include "isa/execution/matrix/product.h"

#include <fmt/format.h>

#include "isa/error.h"
#include "isa/execution/matrix/factors.h"
#include "isa/execution/matrix/tile.h"
#include "isa/execution/scalar_operands.h"
#include "isa/instruction/program.h"

namespace gcnsim::isa::matrix {
namespace {

constexpr int kMostTerms = 32;
constexpr int kTileRows = 4;  // of 32-bit sums, which lie in neighbouring registers
constexpr int kTileColumns = 16;
using Sums = std::array<VectorRegister, dwords(Type::kB1024)>;
using Steps = std::array<int, kMostTerms>;

// One execution of a row with 32-bit sums.
template <HostPath kPath>
class NarrowProduct {
 public:
  NarrowProduct(Wave& wave, const Instruction& instruction)
      : wave_(wave),
        instruction_(instruction),
        shape_(instruction.opcode->matrix),
        modifiers_(MatrixModifiers::from(instruction.immediate)),
        a_items_(instruction.src[0].dwords * 32 / bits_of(shape_.a)),
        b_items_(instruction.src[1].dwords * 32 / bits_of(shape_.b)) {}

  void run() {
    const Target& target = wave_.machine->program.target();
    const bool flushes = target.has(Feature::kCdna2) && !target.has(Feature::kCdna3) && bits_of(shape_.a) == 16;
    const bool clamps = target.has(Feature::kCdna3) && wave_.mode.fp16_overflow_clamps();
    fusion_ = {shape_.a == MatrixElement::kF16 || bits_of(shape_.a) == 8,
               flushes ? Denormals::kFlush : Denormals::kKeep};
    wave_.machine->float_mode.use(
        {Rounding::kNearestEven, flushes_denormals(kPath) ? fusion_.denormals : Denormals::kKeep});
    read_factors(flushes || (shape_.a == MatrixElement::kF32 && !valu::keeps_inputs(wave_.mode.f32().denormals)));

    VectorRegister* sums = &wave_.vgpr[instruction_.dst.code];
    const VectorRegister* addends = read_addends(clamps);
    if (shape_.a == MatrixElement::kI8) return multiply_integers(addends, sums, clamps);
    multiply(addends, sums);
    if (clamps) clamp_overflows(sums);
  }

 private:
  int registers() const { return instruction_.dst.dwords; }

  void read_factors(bool flush) {
    read_items(a_, &wave_.vgpr[instruction_.src[0].code], a_items_, shape_.a, flush, kPath);
    read_items(b_, &wave_.vgpr[instruction_.src[1].code], b_items_, shape_.b, flush, kPath);
    if (shape_.sparse) {
      indices_ = wave_.vgpr[instruction_.src[2].code];
      return;
    }
    if (modifiers_.cbsz != 0) broadcast_blocks();
    if (modifiers_.blgp != 0)
      move_items(b_, b_items_, [blgp = modifiers_.blgp](int lane) { return permuted_lane(lane, blgp); });
  }

  void broadcast_blocks() {
    const int sharers = 1 << modifiers_.cbsz;
    if (sharers > shape_.blocks || modifiers_.abid >= sharers) {
      throw Fault(fmt::format("cbsz:{} abid:{} is undefined: it picks block {} of each {}, and the product has {}",
                              modifiers_.cbsz, modifiers_.abid, modifiers_.abid, sharers, shape_.blocks));
    }
    const int block_bits = (sharers - 1) * shape_.size;
    move_items(a_, a_items_,
               [=, chosen = modifiers_.abid * shape_.size](int lane) { return (lane & ~block_bits) | chosen; });
  }

  // C is copied if it is a constant, if writing D could change a part that is yet to be read, or if it is
  // `needed_later`.
  const VectorRegister* read_addends(bool needed_later) {
    const Operand& addends = shape_.sparse ? instruction_.dst : instruction_.src[2];
    const int distance = std::abs(addends.code - instruction_.dst.code);
    const bool is_vector = addends.kind == OperandKind::kVector;
    if (is_vector && !needed_later && (distance == 0 || distance >= registers())) return &wave_.vgpr[addends.code];
    for (int i = 0; i < registers(); ++i) {
      is_vector ? valu::copy_register(addends_[i], wave_.vgpr[addends.code + i])
                : valu::broadcast(addends_[i], read_scalar(wave_, addends));
    }
    return addends_.data();
  }

  // Sums of up to 32 products of bytes are exact as floats.
  void multiply_integers(const VectorRegister* addends, VectorRegister* sums, bool saturates) {
    Sums products;
    for (int i = 0; i < registers(); ++i) valu::broadcast(products[i], 0);
    multiply(products.data(), products.data());
    for (int i = 0; i < registers(); ++i) {
#pragma GCC ivdep
      for (int lane = 0; lane < kLanes; ++lane) {
        const U32 addend = addends[i][lane];
        const auto product = static_cast<U32>(static_cast<I32>(valu::from_bits(products[i][lane])));
        const U32 sum = addend + product;
        const U32 overflowed =
            static_cast<U32>(static_cast<I32>((sum ^ addend) & (sum ^ product)) >> 31) & -U32{saturates};
        sums[i][lane] = (sum & ~overflowed) | ((0x7fffffff + (addend >> 31)) & overflowed);
      }
    }
  }

  // An infinite sum of finite values has overflowed. With every finite value made 0, just those sums come out as 0.
  void clamp_overflows(VectorRegister* sums) {
    using namespace valu;
    const auto unless_finite = [](float value) { return is_finite(value) ? 0 : value; };
    for (int item = 0; item < a_items_; ++item) std::ranges::transform(a_[item], a_[item].begin(), unless_finite);
    for (int item = 0; item < b_items_; ++item) std::ranges::transform(b_[item], b_[item].begin(), unless_finite);
    for (int i = 0; i < registers(); ++i) {
      for (U32& bits : addends_[i]) bits = to_bits(unless_finite(from_bits(bits)));
    }
    multiply(addends_.data(), addends_.data());
    for (int i = 0; i < registers(); ++i) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const bool overflowed = std::isinf(from_bits(sums[i][lane])) && from_bits(addends_[i][lane]) == 0;
        sums[i][lane] -= overflowed ? 1 : 0;
      }
    }
  }

  // Not inlined into its callers, so that each host path has one copy of the tiles.
  void multiply(const VectorRegister* addends, VectorRegister* sums) {
    constexpr auto kTiles = [](NarrowProduct& product, const VectorRegister* from, VectorRegister* to) {
      product.multiply_tiles(from, to);
    };
    Compiled<kPath>::template run<kTiles, NarrowProduct&>(*this, addends, sums);
  }

  // Each run of `size` lanes in four registers holds four rows. The runs go through a block's rows, then the blocks.
  void multiply_tiles(const VectorRegister* addends, VectorRegister* sums) {
    const int size = shape_.size;
    Steps steps;
    int terms = 0;
    for (int lane = 0; lane < kLanes; lane += size * shape_.blocks) {
      for (int item = 0; item < a_items_; ++item) steps[terms++] = item * kLanes + lane;
    }
    const auto* a = reinterpret_cast<const float*>(&a_);
    const auto* b = reinterpret_cast<const float*>(&b_);
    int first_row = 0;  // counted through all blocks, which makes it the row's first lane in A
    for (int first = 0; first < registers(); first += kTileRows) {
      for (int run = 0; run < kLanes; run += size, first_row += kTileRows) {
        for (int column = 0; column < size; column += kTileColumns) {
          const int lane = run + column;
          const Tile<float> tile{a + first_row,
                                 b + (first_row & -size) + column,
                                 steps.data(),
                                 steps.data(),
                                 terms,
                                 &addends[first][lane],
                                 &sums[first][lane]};
          if (shape_.sparse) {
            multiply_sparse_rows(tile, first_row);
          } else if (size < kTileColumns) {
            multiply_tile<kPath, kTileRows, 4>(tile, fusion_);
          } else {
            multiply_tile<kPath, kTileRows, kTileColumns>(tile, fusion_);
          }
        }
      }
    }
  }

  // Each pair of A's items meets two of four items of B, which two bits each in A's lane choose.
  void multiply_sparse_rows(Tile<float> tile, int first_row) {
    const int set_bits = 2 * a_items_;
    const int first_bit = modifiers_.cbsz % 4 == 0 ? modifiers_.abid * set_bits % 32 : 0;
    Steps chosen;
    tile.b_steps = chosen.data();
    for (int row = first_row; row < first_row + kTileRows; ++row) {
      int term = 0;
      for (int lane = 0; lane < kLanes; lane += shape_.size) {
        const U32 set = indices_[lane + row] >> first_bit;
        for (int item = 0; item < a_items_; ++item)
          chosen[term++] = (item / 2 * 4 + static_cast<int>(set >> 2 * item & 3)) * kLanes + lane;
      }
      multiply_tile<kPath, 1, kTileColumns>(tile, fusion_);
      ++tile.a;
      tile.addends = static_cast<const U32*>(tile.addends) + kLanes;
      tile.sums = static_cast<U32*>(tile.sums) + kLanes;
    }
  }

  Wave& wave_;
  const Instruction& instruction_;
  MatrixProduct shape_;
  MatrixModifiers modifiers_;
  int a_items_;
  int b_items_;
  Fusion fusion_;
  Items<float> a_;
  Items<float> b_;
  VectorRegister indices_;
  Sums addends_;
};

// Each lane holds one element of A and of B. The rows of sums follow one another, those of the blocks side by side.
template <HostPath kPath>
void multiply_doubles(Wave& wave, const Instruction& instruction) {
  const MatrixProduct& shape = instruction.opcode->matrix;
  const int negated =
      wave.machine->program.target().has(Feature::kCdna3) ? MatrixModifiers::from(instruction.immediate).blgp : 0;
  wave.machine->float_mode.use({});
  const auto read = [&](Lanes<double>& values, int source, int item) {
    const Operand& operand = instruction.src[source];
    const U64 sign = (negated >> source & 1) != 0 ? valu::Format<double>::kSign : 0;
    if (operand.kind != OperandKind::kVector)
      return values.fill(valu::from_bits(read_scalar64(wave, operand, Type::kF64) ^ sign));
    const VectorRegister* pair = &wave.vgpr[operand.code + 2 * item];
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = valu::from_bits(valu::load_lane<U64>(pair, lane) ^ sign);
  };
  Lanes<double> a;
  Lanes<double> b;
  std::array<Lanes<double>, 4> sums;
  const int items = instruction.dst.dwords / 2;
  read(a, 0, 0);
  read(b, 1, 0);
  for (int item = 0; item < items; ++item) read(sums[item], 2, item);

  constexpr int kRowLanes = 16;
  constexpr int kColumns = 4;
  constexpr std::array kSteps{0, kRowLanes, 2 * kRowLanes, 3 * kRowLanes};
  for (int item = 0; item < items; ++item) {
    for (int lane = 0; lane < kLanes; lane += kColumns) {
      const int row = (item * kLanes + lane) / kRowLanes;
      const int column = lane % kRowLanes;
      double* tile_sums = &sums[item][lane];
      multiply_tile<kPath, 1, kColumns, double>({&a[(column & -shape.size) + row], &b[column], kSteps.data(),
                                                 kSteps.data(), shape.depth, tile_sums, tile_sums},
                                                {});
    }
    VectorRegister* pair = &wave.vgpr[instruction.dst.code + 2 * item];
    for (int lane = 0; lane < kLanes; ++lane) valu::store_lane(pair, lane, sums[item][lane]);
  }
}

template <HostPath kPath>
void multiply_matrices(Wave& wave, const Instruction& instruction) {
  if (instruction.opcode->matrix.a == MatrixElement::kF64) return multiply_doubles<kPath>(wave, instruction);
  NarrowProduct<kPath>(wave, instruction).run();
}

}  // namespace

constinit const Handlers kHandlers = Handlers::of(
    [](auto path) { return &Compiled<path()>::template run<multiply_matrices<path()>, Wave&, const Instruction&>; });

}  // namespace gcnsim::isa::matrix
