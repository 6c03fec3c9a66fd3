// One time step of a lattice-Boltzmann fluid: D3Q27 with the BGK collision, in double precision, in a periodic box.
// A thread updates one cell. It holds the cell's 27 populations, one for each direction of travel, in registers.
#include <hip/hip_runtime.h>

constexpr int kDirections = 27;

// The component of direction q along an axis: -1, 0 or 1.
__device__ constexpr int velocity(int q, int axis) { return (axis == 0 ? q : axis == 1 ? q / 3 : q / 9) % 3 - 1; }

__device__ constexpr double weight(int q) {
  double product = 1;
  for (int axis = 0; axis < 3; axis++) product *= velocity(q, axis) == 0 ? 2.0 / 3 : 1.0 / 6;
  return product;
}

__device__ int wrap(int i, int size) { return i < 0 ? size - 1 : i == size ? 0 : i; }

// Both arrays are laid out as [direction][z][y][x]. The grid has one thread for each cell.
__global__ void lbm(const double* __restrict__ before, double* __restrict__ after, int nx, int ny, int nz,
                    double omega) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z;
  const auto index = [=](int q, int i, int j, int k) { return ((q * nz + k) * ny + j) * nx + i; };

  // Stream: fetch each population from the neighbour that it comes from.
  double f[kDirections];
#pragma unroll
  for (int q = 0; q < kDirections; q++) {
    f[q] = before[index(q, wrap(x - velocity(q, 0), nx), wrap(y - velocity(q, 1), ny), wrap(z - velocity(q, 2), nz))];
  }

  // The cell's density and velocity.
  double density = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
  for (int q = 0; q < kDirections; q++) {
    density += f[q];
    ux += velocity(q, 0) * f[q];
    uy += velocity(q, 1) * f[q];
    uz += velocity(q, 2) * f[q];
  }
  ux /= density;
  uy /= density;
  uz /= density;

  // Collide: relax each population towards its equilibrium.
  const double at_rest = 1 - 1.5 * (ux * ux + uy * uy + uz * uz);
#pragma unroll
  for (int q = 0; q < kDirections; q++) {
    const double along = velocity(q, 0) * ux + velocity(q, 1) * uy + velocity(q, 2) * uz;
    const double equilibrium = weight(q) * density * (at_rest + 3 * along + 4.5 * along * along);
    after[index(q, x, y, z)] = f[q] + omega * (equilibrium - f[q]);
  }
}
