#define TERMS 53

// Term t of every work-item's sum lies in row t, so a wave's loads are neighbours.
kernel void all_in_flight(global const double* restrict rows, global double* restrict sums) {
  double terms[TERMS];
#pragma unroll
  for (int t = 0; t < TERMS; ++t) terms[t] = rows[t * get_global_size(0) + get_global_id(0)];
  __builtin_amdgcn_sched_barrier(0);  // or else the compiler would move the additions up among the loads
  double sum = 0;
#pragma unroll
  for (int t = 0; t < TERMS; ++t) sum += terms[t];
  sums[get_global_id(0)] = sum;
}

kernel void loop(global const double* restrict rows, global double* restrict sums) {
  double sum = 0;
#pragma nounroll
  for (int t = 0; t < TERMS; ++t) sum += rows[t * get_global_size(0) + get_global_id(0)];
  sums[get_global_id(0)] = sum;
}
