// Counts the ways to place N queens. A search is given the queens of the first three rows, and tries the rest depth
// first, with a stack in LDS. With -D WIDTH=2 or 4, a work-item runs so many searches, in a uint2 or a uint4.
#define N 8
#define GIVEN 3
#define GROUP 64
typedef uint Boards __attribute__((ext_vector_type(WIDTH)));

// One bit for each square of a row: those that the queens above attack, and the safe ones that are left to try.
typedef struct {
  Boards columns, left, right, untried;
} Row;

static Row below(Row row, Boards queen) {
  Row next = {row.columns | queen, (row.left | queen) << 1, (row.right | queen) >> 1};
  next.untried = ~(next.columns | next.left | next.right) & ((1 << N) - 1);
  return next;
}

// The digits of a search's number are its given queens. If two attack each other, nothing is left to try.
static Row first_free_row(void) {
  Boards number;
  for (int b = 0; b < WIDTH; ++b) number[b] = get_global_id(0) * WIDTH + b;
  Row row = {0, 0, 0, ~0u};
  for (int given = 0; given < GIVEN; ++given, number /= N) {
    const Boards queen = row.untried & ((Boards)1 << number % N);
    row = below(row, queen);
    row.untried = queen != 0 ? row.untried : 0;
  }
  return row;
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void queens(global Boards* solutions) {
  local uint stack[N - GIVEN][4][WIDTH][GROUP];
#define SAVED(field) stack[depth[b]][field][b][get_local_id(0)]
  Row row = first_free_row();
  Boards depth = 0, found = 0;
  while (any((row.untried | depth) != 0)) {
    const Boards queen = row.untried & -row.untried;
    Row next = below(row, queen);
#pragma unroll
    for (int b = 0; b < WIDTH; ++b) {
      if (queen[b]) {
        SAVED(0) = row.columns[b], SAVED(1) = row.left[b], SAVED(2) = row.right[b];
        SAVED(3) = row.untried[b] ^ queen[b];
        depth[b] += 1;
      } else if (depth[b]) {
        depth[b] -= 1;
        next.columns[b] = SAVED(0), next.left[b] = SAVED(1), next.right[b] = SAVED(2);
        next.untried[b] = SAVED(3);
      } else {
        next.untried[b] = 0;
      }
    }
    found += depth == N - GIVEN ? (Boards)1 : 0;
    row = next;
  }
  solutions[get_global_id(0)] = found;
}
