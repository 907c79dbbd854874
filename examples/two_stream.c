/* The two-stream instability. A ripple in the density of two beams grows at a rate that linear
 * theory gives, and then rolls the beams into vortices.
 *
 * Usage: two_stream [PICTURE.png]. Runs on each space at hand, or on TEFF_SPACE if that is set. */
#include "stopwatch.h"
#include "two_stream_plasma.h"
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#define PARTICLES (1 << 20)
enum { STEPS = 720, STEPS_PER_REPORT = 60 };
#define FIT_BEGIN 180 /* between these steps the growth is exponential */
#define FIT_END 300
#define WIDTH 1000
#define HEIGHT 360

static const double top_speed = 2.8;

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
    plasma s = plasma_new(space, PARTICLES);
    printf("two-stream instability on %s: %d particles, %d cells\n", teff_space_name(space),
           PARTICLES, CELLS);
    teff_fence(space);

    double electric[STEPS / STEPS_PER_REPORT + 1];
    const double began = seconds();
    for (int step = 1; step <= STEPS; step++) {
        plasma_step(&s);
        if (step % STEPS_PER_REPORT == 0) {
            double *const now = &electric[step / STEPS_PER_REPORT];
            *now = plasma_energy(s.field);
            printf("  time %4.0f   field energy %.3e   total %.4f\n", step * TIME_STEP, *now,
                   *now + plasma_energy(s.p.v));
            fflush(stdout);
        }
    }
    const double elapsed = seconds() - began;

    const double rate =
        log(electric[FIT_END / STEPS_PER_REPORT] / electric[FIT_BEGIN / STEPS_PER_REPORT]) / 2 /
        ((FIT_END - FIT_BEGIN) * TIME_STEP);
    const bool verified = fabs(rate / GROWTH_RATE - 1) < 0.01;
    printf("  growth rate %.4f, linear theory %.4f: %s\n", rate, GROWTH_RATE,
           verified ? "verified" : "WRONG");
    printf("  %s: %.0f million particles a second\n", teff_space_name(space),
           (double)PARTICLES * (double)STEPS / elapsed * 1e-6);
    const bool written = !picture || write_picture(space, s.p, picture);
    plasma_free(&s);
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
