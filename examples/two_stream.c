/* The two-stream instability, by the particle-in-cell method. Two cold beams of electrons pass
 * through each other; a ripple in their density grows at a rate that linear theory gives, and then
 * rolls the beams into vortices. Time is in units of 1 / (plasma frequency), and speed in the
 * beams'.
 *
 * Usage: two_stream [PICTURE.png]. Runs on each space at hand, or on TEFF_SPACE if that is set. */
#include "stopwatch.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <teff/teff.h>

#define PARTICLES (1 << 20)
#define CELLS 512
#define WAVES 2
enum { STEPS = 720, STEPS_PER_SORT = 60, STEPS_PER_REPORT = 60 };
#define FIT_BEGIN 180 /* between these steps the growth is exponential */
#define FIT_END 300
#define WIDTH 1000
#define HEIGHT 360

/* The fastest-growing wave has k^2 = 3/8, and its amplitude grows at the rate 1 / sqrt(8). */
#define WAVE_NUMBER 0.6123724356957945
#define THEORY 0.3535533905932738
static const double length = WAVES * 2 * M_PI / WAVE_NUMBER,
                    dx = WAVES * 2 * M_PI / WAVE_NUMBER / CELLS;
static const double dt = 0.1, ripple = 1e-7, top_speed = 2.8;

/* Positions are in cells. */
typedef struct {
    teff_double_1d x, v;
    teff_int_1d beam;
} particles;

static double wrap(double x) { return x < 0 ? x + CELLS : x >= CELLS ? x - CELLS : x; }
static int cell_of(double x) { return (int)x % CELLS; }

TEFF_FOR(load, i, (particles, p)) {
    const int beam = (int)(i % 2);
    const double x = ((double)(i - beam) + 1) / PARTICLES * length;
    TEFF_AT(p.x, i) = wrap((x + ripple * sin(WAVE_NUMBER * x)) / dx);
    TEFF_AT(p.v, i) = beam ? -1 : 1;
    TEFF_AT(p.beam, i) = beam;
}

/* Each particle is shared between the two nearest nodes. */
TEFF_FOR(deposit, i, (particles, p), (teff_double_1d_sum, density)) {
    const double x = TEFF_AT(p.x, i), right = x - (int)x, weight = (double)CELLS / PARTICLES;
    teff_scatter_update(density, weight * (1 - right), cell_of(x));
    teff_scatter_update(density, weight * right, cell_of(x + 1));
}

/* Gauss's law, against a uniform background of ions. */
TEFF_SCAN(integrate, node, TEFF_SUM(double), charge, final, (teff_double_1d_const, density),
          (teff_double_1d, field)) {
    const double own = (1 - TEFF_AT(density, node)) * dx;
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
    const double v = TEFF_AT(p.v, i) -=
        dt * ((1 - right) * TEFF_AT(field, cell_of(x)) + right * TEFF_AT(field, cell_of(x + 1)));
    TEFF_AT(p.x, i) = wrap(x + v * (dt / dx));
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

static particles new_particles(teff_space space) {
    return (particles){teff_view_new(teff_double_1d, space, "x", (PARTICLES)),
                       teff_view_new(teff_double_1d, space, "v", (PARTICLES)),
                       teff_view_new(teff_int_1d, space, "beam", (PARTICLES))};
}

static void release_particles(particles *p) {
    teff_view_release(&p->x);
    teff_view_release(&p->v);
    teff_view_release(&p->beam);
}

static void sort_by_cell(teff_space space, particles *p) {
    TEFF_SCOPED teff_int_1d count = teff_view_new(teff_int_1d, space, "count", (CELLS));
    TEFF_SCOPED teff_int_1d place = teff_view_new(teff_int_1d, space, "place", (PARTICLES));
    const particles sorted = new_particles(space);
    take_places(teff_range_of(place), *p, count, place);
    counts_to_starts(teff_range_of(count), NULL, count);
    move(teff_range_of(place), sorted, *p, count.as_const, place.as_const);
    release_particles(p);
    *p = sorted;
}

TEFF_FOR(plot, i, (particles, p), (teff_int_3d_sum, hits)) {
    const int row = (int)((top_speed - TEFF_AT(p.v, i)) / (2 * top_speed) * HEIGHT),
              column = (int)(TEFF_AT(p.x, i) / CELLS * WIDTH);
    for (int k = 0; k < 4 && row >= 0 && row + 1 < HEIGHT; k++)
        teff_scatter_update(hits, 1, row + k / 2, (column + k % 2) % WIDTH, TEFF_AT(p.beam, i));
}

/* Position across and velocity up, with one colour for each beam. */
static bool write_picture(teff_space space, particles p, const char *path) {
    TEFF_SCOPED teff_int_3d hits = teff_view_new(teff_int_3d, space, "hits", (HEIGHT, WIDTH, 2));
    TEFF_SCOPED teff_int_3d_sum scatter = teff_scatter_new(teff_int_3d_sum, hits);
    plot(teff_range_of(p.x), p, scatter);
    teff_scatter_contribute(scatter);
    TEFF_SCOPED teff_int_3d seen = teff_view_mirror_copy(teff_host_space(), hits);

    static const double colours[2][3] = {{255, 170, 50}, {70, 190, 255}};
    static png_byte pixels[HEIGHT][WIDTH][3];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++)
            for (int c = 0; c < 3; c++) {
                double level = 16;
                for (int beam = 0; beam < 2; beam++)
                    level +=
                        colours[beam][c] * fmin(1, log1p(TEFF_AT(seen, row, column, beam)) / 6);
                pixels[row][column][c] = (png_byte)fmin(255, level);
            }
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
    const bool written = png_image_write_to_file(&image, path, 0, pixels, 0, NULL);
    if (written)
        printf("  phase space written to %s\n", path);
    else
        fprintf(stderr, "two_stream: cannot write '%s': %s\n", path, image.message);
    return written;
}

static bool simulate(teff_space space, const char *picture) {
    particles p = new_particles(space);
    TEFF_SCOPED teff_double_1d density = teff_view_new(teff_double_1d, space, "density", (CELLS));
    TEFF_SCOPED teff_double_1d field = teff_view_new(teff_double_1d, space, "field", (CELLS));
    TEFF_SCOPED teff_double_0d mean = teff_view_new(teff_double_0d, space, "mean field", ());
    TEFF_SCOPED teff_double_1d_sum charge = teff_scatter_new(teff_double_1d_sum, density);
    const teff_range all = teff_range(space, 0, PARTICLES), nodes = teff_range(space, 0, CELLS);
    printf("two-stream instability on %s: %d particles, %d cells\n", teff_space_name(space),
           PARTICLES, CELLS);
    load(all, p);
    teff_view_fill(density, 0);
    teff_fence(space);

    double electric[STEPS / STEPS_PER_REPORT + 1], kinetic;
    const double began = seconds();
    for (int step = 1; step <= STEPS; step++) {
        deposit(all, p, charge);
        teff_scatter_contribute(charge);
        integrate(nodes, NULL, density.as_const, field);
        teff_view_fill(density, 0);
        average(teff_range(space, 0, CELLS, .result_in_space = true), mean.data, field.as_const);
        center(nodes, field, mean.as_const);
        push(all, p, field.as_const);
        if (step % STEPS_PER_SORT == 0)
            sort_by_cell(space, &p);
        if (step % STEPS_PER_REPORT == 0) {
            double *const now = &electric[step / STEPS_PER_REPORT];
            energy_of(nodes, now, field.as_const);
            energy_of(all, &kinetic, p.v.as_const);
            printf("  time %4.0f   field energy %.3e   total %.4f\n", step * dt, *now,
                   *now + kinetic);
            fflush(stdout);
        }
    }
    const double elapsed = seconds() - began;

    const double rate =
        log(electric[FIT_END / STEPS_PER_REPORT] / electric[FIT_BEGIN / STEPS_PER_REPORT]) / 2 /
        ((FIT_END - FIT_BEGIN) * dt);
    const bool verified = fabs(rate / THEORY - 1) < 0.01;
    printf("  growth rate %.4f, linear theory %.4f: %s\n", rate, THEORY,
           verified ? "verified" : "WRONG");
    printf("  %s: %.0f million particles a second\n", teff_space_name(space),
           (double)PARTICLES * (double)STEPS / elapsed * 1e-6);
    const bool written = !picture || write_picture(space, p, picture);
    release_particles(&p);
    return verified && written;
}

int main(int argc, char **argv) {
    const int given = argc;
    teff_init(&argc, argv);
    const bool chosen = argc < given || getenv("TEFF_SPACE");
    const char *const picture = argc > 1 ? argv[1] : "two_stream.png";
    teff_space best = teff_default_space();
    bool verified = true;
    for (int k = 0; !chosen && teff_known_space(k); k++)
        if (!teff_space_missing(teff_known_space(k)) && teff_get_space(teff_known_space(k)) != best)
            verified &= simulate(teff_get_space(teff_known_space(k)), NULL);
    verified &= simulate(best, picture);
    teff_finalize();
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
