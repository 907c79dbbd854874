#include "two_stream_plasma.h"

TEFF_FOR(load, i, (particles, p)) {
    TEFF_AT(p.x, i) = starting_place(i, p.x.dim[0].extent);
    TEFF_AT(p.v, i) = i % 2 ? -1 : 1;
    TEFF_AT(p.beam, i) = (int)(i % 2);
}

/* Each particle is shared between the two nearest nodes. */
TEFF_FOR(deposit, i, (particles, p), (teff_double_1d_sum, density), (double, weight)) {
    const double x = TEFF_AT(p.x, i), right = x - (int)x;
    teff_scatter_update(density, weight * (1 - right), cell_of(x));
    teff_scatter_update(density, weight * right, cell_of(x + 1));
}

/* Gauss's law, against a uniform background of ions. */
TEFF_SCAN(integrate, node, TEFF_SUM(double), charge, final, (teff_double_1d_const, density),
          (teff_double_1d, field)) {
    const double own = (1 - TEFF_AT(density, node)) * DX;
    if (final)
        TEFF_AT(field, node) = *charge + own / 2;
    *charge += own;
}

TEFF_REDUCE(average, node, TEFF_SUM(double), mean, (teff_double_1d_const, field)) {
    *mean += TEFF_AT(field, node) / CELLS;
}

TEFF_FOR(center, node, (teff_double_1d, field), (teff_double_0d_const, mean)) {
    TEFF_AT(field, node) -= TEFF_AT(mean);
}

TEFF_FOR(push, i, (particles, p), (teff_double_1d_const, field)) {
    const double x = TEFF_AT(p.x, i), right = x - (int)x;
    const double v = TEFF_AT(p.v, i) -= TIME_STEP * ((1 - right) * TEFF_AT(field, cell_of(x)) +
                                                     right * TEFF_AT(field, cell_of(x + 1)));
    TEFF_AT(p.x, i) = wrap(x + v * (TIME_STEP / DX));
}

TEFF_REDUCE(energy_of, i, TEFF_SUM(double), energy, (teff_double_1d_const, amplitude)) {
    *energy += TEFF_AT(amplitude, i) * TEFF_AT(amplitude, i) / 2 / (double)amplitude.dim[0].extent;
}

/* A counting sort by cell, which keeps the particles that share nodes together in memory. */
TEFF_FOR(take_places, i, (particles, p), (teff_int_1d, count), (teff_int_1d, place)) {
    TEFF_AT(place, i) = teff_atomic_fetch_inc(&TEFF_AT(count, cell_of(TEFF_AT(p.x, i))));
}

TEFF_SCAN(counts_to_starts, cell, TEFF_SUM(int), total, final, (teff_int_1d, count)) {
    const int own = TEFF_AT(count, cell);
    if (final)
        TEFF_AT(count, cell) = *total;
    *total += own;
}

TEFF_FOR(move, i, (particles, to), (particles, from), (teff_int_1d_const, start),
         (teff_int_1d_const, place)) {
    const int k = TEFF_AT(start, cell_of(TEFF_AT(from.x, i))) + TEFF_AT(place, i);
    TEFF_AT(to.x, k) = TEFF_AT(from.x, i);
    TEFF_AT(to.v, k) = TEFF_AT(from.v, i);
    TEFF_AT(to.beam, k) = TEFF_AT(from.beam, i);
}

static particles new_particles(teff_space space, int64_t count) {
    return (particles){teff_view_new(teff_double_1d, space, "x", (count)),
                       teff_view_new(teff_double_1d, space, "v", (count)),
                       teff_view_new(teff_int_1d, space, "beam", (count))};
}

static void release_particles(particles *p) {
    teff_view_release(&p->x);
    teff_view_release(&p->v);
    teff_view_release(&p->beam);
}

static void sort_by_cell(teff_space space, particles *p) {
    TEFF_SCOPED teff_int_1d count = teff_view_new(teff_int_1d, space, "count", (CELLS));
    TEFF_SCOPED teff_int_1d place =
        teff_view_new(teff_int_1d, space, "place", (p->x.dim[0].extent));
    const particles sorted = new_particles(space, p->x.dim[0].extent);
    take_places(teff_range_of(place), *p, count, place);
    counts_to_starts(teff_range_of(count), NULL, count);
    move(teff_range_of(place), sorted, *p, count.as_const, place.as_const);
    release_particles(p);
    *p = sorted;
}

plasma plasma_new(teff_space space, int64_t count) {
    plasma s = {.p = new_particles(space, count),
                .density = teff_view_new(teff_double_1d, space, "density", (CELLS)),
                .field = teff_view_new(teff_double_1d, space, "field", (CELLS)),
                .mean = teff_view_new(teff_double_0d, space, "mean field", ())};
    s.charge = teff_scatter_new(teff_double_1d_sum, s.density);
    load(teff_range_of(s.p.x), s.p);
    return s;
}

void plasma_free(plasma *s) {
    release_particles(&s->p);
    teff_scatter_release(&s->charge);
    teff_view_release(&s->density);
    teff_view_release(&s->field);
    teff_view_release(&s->mean);
}

void plasma_step(plasma *s) {
    const teff_range all = teff_range_of(s->p.x), nodes = teff_range_of(s->field);
    deposit(all, s->p, s->charge, CELLS / (double)all.end);
    teff_scatter_contribute(s->charge);
    integrate(nodes, NULL, s->density.as_const, s->field);
    teff_view_fill(s->density, 0);
    average(teff_range(all.space, 0, CELLS, .result_in_space = true), s->mean.data,
            s->field.as_const);
    center(nodes, s->field, s->mean.as_const);
    push(all, s->p, s->field.as_const);
    if (++s->steps % STEPS_PER_SORT == 0)
        sort_by_cell(all.space, &s->p);
}

double plasma_energy(teff_double_1d amplitude) {
    double energy;
    energy_of(teff_range_of(amplitude), &energy, amplitude.as_const);
    return energy;
}
