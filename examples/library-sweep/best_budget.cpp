#include <iostream>
#include <vector>

#include "tools/api/gcnsim.h"

// Each work-item keeps 80 sums, which is more than the kernel's bound of 1,024 work-items leaves registers for.
constexpr const char* kSource = R"(
__attribute__((amdgpu_flat_work_group_size(1, 1024))) kernel void moments(global float* x, int rounds) {
  float sums[80] = {0};
  for (int round = 0; round < rounds; ++round) {
    float value = x[get_global_id(0) ^ round], power = value;
    #pragma unroll
    for (int i = 0; i < 80; ++i, power *= value) sums[i] += power;
  }
  #pragma unroll
  for (int i = 1; i < 80; ++i) sums[0] = sums[0] * sums[i] + 1;
  x[get_global_size(0) + get_global_id(0)] = sums[0];
})";

int main() {
  const std::vector<float> x(32768, 0.25F);
  const gcnsim::SweepResult sweep = gcnsim::sweep(
      {.compile = {.file = "moments.cl", .text = kSource},
       .launch = {.global = {{16384, 1, 1}}, .args = {gcnsim::argument("x", x), gcnsim::argument("rounds", 8)}},
       .run = {.device = "mi50"}},
      {.vgprs = {48, 64, 128}});
  std::cout << "best budget: " << sweep.best.budget.vgprs.value_or(0) << '\n';
}
