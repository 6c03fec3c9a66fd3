// The four STREAM operations on doubles, one element for each work-item.
#define I get_global_id(0)

kernel void copy(global const double* restrict from, global double* restrict to) { to[I] = from[I]; }

kernel void mul(global const double* restrict from, global double* restrict to) { to[I] = 3.0 * from[I]; }

kernel void add(global const double* restrict x, global const double* restrict y, global double* restrict to) {
  to[I] = x[I] + y[I];
}

kernel void triad(global const double* restrict x, global const double* restrict y, global double* restrict to) {
  to[I] = x[I] + 3.0 * y[I];
}
