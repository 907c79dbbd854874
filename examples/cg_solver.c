#include "cg_solver.h"

TEFF_SCAN(assemble, row, TEFF_SUM(int), entries, final, (cg_matrix, a), (int, side)) {
    *entries += cg_row(side, (int)row, final ? a.column + *entries : NULL,
                       final ? a.value + *entries : NULL);
    if (final)
        a.start[row + 1] = *entries;
}

cg_matrix cg_matrix_new(teff_space space, int side) {
    const size_t rows = (size_t)side * (size_t)side * (size_t)side;
    const cg_matrix a = {(int)rows, teff_alloc_array(space, "row starts", rows + 1, sizeof(int)),
                         teff_alloc_array(space, "columns", 27 * rows, sizeof(int)),
                         teff_alloc_array(space, "values", 27 * rows, sizeof(double))};
    assemble(teff_range(space, 0, a.rows), NULL, a, side);
    return a;
}

void cg_matrix_free(teff_space space, cg_matrix a) {
    teff_free(space, a.start);
    teff_free(space, a.column);
    teff_free(space, a.value);
}

/* ap = A p, and the sum is p.Ap. */
TEFF_TEAM_REDUCE(multiply, team, TEFF_SUM(double), dot, (cg_matrix, a), (const double *, p),
                 (double *, ap)) {
    const int64_t first = team->league_rank * CG_ROWS_PER_TEAM, last = first + CG_ROWS_PER_TEAM;
    TEFF_THREAD_FOR(team, row, first, last < a.rows ? last : a.rows) {
        double sum = 0;
        TEFF_VECTOR_REDUCE(team, k, a.start[row], a.start[row + 1], TEFF_SUM(double), sum)
            sum += a.value[k] * p[a.column[k]];
        TEFF_ONCE_PER_THREAD(team) {
            ap[row] = sum;
            *dot += p[row] * sum;
        }
    }
}

TEFF_REDUCE(descend, i, TEFF_SUM(double), next_rr, (double *, x), (double *, r),
            (const double *, p), (const double *, ap), (const double *, rr),
            (const double *, pap)) {
    const double alpha = *rr / *pap;
    x[i] += alpha * p[i];
    r[i] -= alpha * ap[i];
    *next_rr += r[i] * r[i];
}

TEFF_FOR(turn, i, (double *, p), (const double *, r), (const double *, rr),
         (const double *, next_rr)) {
    p[i] = r[i] + *next_rr / *rr * p[i];
}

TEFF_REDUCE(begin, i, TEFF_SUM(double), rr, (double *, x), (double *, r), (double *, p)) {
    x[i] = 0;
    p[i] = r[i] = cg_right_side(i);
    *rr += r[i] * r[i];
}

static teff_range rows_of(const cg_solver *s) {
    return teff_range(s->space, 0, s->a.rows, .result_in_space = true);
}

cg_solver cg_new(teff_space space, int side, int vector_length) {
    cg_solver s = {.space = space, .a = cg_matrix_new(space, side)};
    const size_t bytes = (size_t)s.a.rows * sizeof(double);
    s.x = teff_alloc(space, "x", bytes);
    s.r = teff_alloc(space, "r", bytes);
    s.p = teff_alloc(space, "p", bytes);
    s.ap = teff_alloc(space, "Ap", bytes);
    s.scalars = teff_alloc(space, "scalars", 3 * sizeof(double));

    const teff_league teams =
        teff_league(space, (s.a.rows + CG_ROWS_PER_TEAM - 1) / CG_ROWS_PER_TEAM,
                    .team_size = vector_length ? CG_ROWS_PER_TEAM : 0,
                    .vector_length = vector_length, .result_in_space = true);
    s.batch = teff_graph_begin(space);
    for (int k = 0; k < CG_BATCH; k++) {
        double *const rr = s.scalars + k % 2, *const next_rr = s.scalars + (k + 1) % 2,
                      *const pap = s.scalars + 2;
        multiply(teams, pap, s.a, s.p, s.ap);
        descend(rows_of(&s), next_rr, s.x, s.r, s.p, s.ap, rr, pap);
        turn(rows_of(&s), s.p, s.r, rr, next_rr);
    }
    teff_graph_end(s.batch);
    return s;
}

void cg_free(cg_solver *s) {
    teff_graph_free(s->batch);
    cg_matrix_free(s->space, s->a);
    double *const vectors[] = {s->x, s->r, s->p, s->ap, s->scalars};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        teff_free(s->space, vectors[k]);
}

void cg_restart(const cg_solver *s) { begin(rows_of(s), s->scalars, s->x, s->r, s->p); }

TEFF_REDUCE(squares, row, TEFF_ARRAY(TEFF_SUM(double)), sums, (cg_matrix, a), (const double *, x)) {
    double left = cg_right_side(row);
    sums[1] += left * left;
    for (int k = a.start[row]; k < a.start[row + 1]; k++)
        left -= a.value[k] * x[a.column[k]];
    sums[0] += left * left;
}

double cg_residual(const cg_solver *s) {
    double sums[2];
    squares(teff_range(s->space, 0, s->a.rows), sums, 2, s->a, s->x);
    return sqrt(sums[0] / sums[1]);
}
