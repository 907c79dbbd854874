/* The 27-point Laplacian on a cube of points, in compressed rows. Valid C, C++ and CUDA. */
#pragma once
#include "portable.h"

enum { CG_ROWS_PER_TEAM = 32, CG_BATCH = 20 }; /* a batch is an even number of iterations */

/* Returns the row's length, and writes its entries unless `column` is NULL. */
PORTABLE int cg_row(int side, int row, int *column, double *value) {
    int length = 0;
    for (int k = 0; k < 27; k++) {
        const int x = row % side + k % 3 - 1, y = row / side % side + k / 3 % 3 - 1,
                  z = row / side / side + k / 9 - 1;
        if (x < 0 || y < 0 || z < 0 || x == side || y == side || z == side)
            continue;
        if (column) {
            column[length] = (z * side + y) * side + x;
            value[length] = k == 13 ? 26 : -1;
        }
        length++;
    }
    return length;
}

PORTABLE double cg_right_side(int64_t row) { return (double)(row * 7919 % 101 + 1); }
