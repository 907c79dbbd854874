#include "md_system.h"

TEFF_FOR(lay_out, i, (md_state, s)) {
    md_place(s.box, (int)i, &s.sorted_at[i], &s.sorted_velocity[i]);
}

TEFF_FOR(move, i, (md_state, s), (bool, in_time)) {
    md_vector at = s.sorted_at[i], velocity = s.sorted_velocity[i];
    if (in_time) {
        md_kick(&velocity, s.force[i]);
        md_drift(s.box, &at, velocity);
    }
    s.at[i] = at;
    s.velocity[i] = velocity;
    s.place[i] = teff_atomic_fetch_inc(&s.count[md_cell(s.box, at)]);
}

TEFF_SCAN(find_starts, cell, TEFF_SUM(int), atoms, final, (md_state, s)) {
    *atoms += s.count[cell];
    if (final)
        s.start[cell + 1] = *atoms;
}

TEFF_FOR(sort_by_cell, i, (md_state, s)) {
    const int cell = md_cell(s.box, s.at[i]), to = s.start[cell] + s.place[i];
    s.sorted_at[to] = s.at[i];
    s.sorted_velocity[to] = s.velocity[i];
    if (s.place[i] == 0)
        s.count[cell] = 0;
}

TEFF_REDUCER(add_forces, md_force, into, next, {0, 0, 0, 0}) {
    *into = (md_force){into->x + next->x, into->y + next->y, into->z + next->z,
                       into->potential + next->potential};
}

TEFF_TEAM_FOR(find_forces, team, (md_state, s), (bool, in_time)) {
    const int64_t first = team->league_rank * MD_ATOMS_PER_TEAM, last = first + MD_ATOMS_PER_TEAM;
    TEFF_THREAD_FOR(team, i, first, last < s.box.atoms ? last : s.box.atoms) {
        md_force f = {0, 0, 0, 0};
        TEFF_VECTOR_REDUCE(team, neighbour, 0, 27, add_forces, f)
            md_add_cell(s.box, s.sorted_at, s.start, (int)i, (int)neighbour, &f);
        TEFF_ONCE_PER_THREAD(team) {
            s.force[i] = f;
            if (in_time)
                md_kick(&s.sorted_velocity[i], f);
        }
    }
}

static int cells_of(md_box box) { return box.cells * box.cells * box.cells; }

static void step(teff_space space, md_state s, int vector_length, bool in_time) {
    move(teff_range(space, 0, s.box.atoms), s, in_time);
    find_starts(teff_range(space, 0, cells_of(s.box)), NULL, s);
    sort_by_cell(teff_range(space, 0, s.box.atoms), s);
    find_forces(teff_league(space, (s.box.atoms + MD_ATOMS_PER_TEAM - 1) / MD_ATOMS_PER_TEAM,
                            .team_size = MD_ATOMS_PER_TEAM, .vector_length = vector_length),
                s, in_time);
}

md_system md_new(teff_space space, int lattice, int vector_length) {
    const md_box box = md_box_of(lattice);
    const size_t atoms = (size_t)box.atoms, cells = (size_t)cells_of(box);
    const md_state s = {box,
                        teff_alloc_array(space, "positions", atoms, sizeof *s.at),
                        teff_alloc_array(space, "velocities", atoms, sizeof *s.at),
                        teff_alloc_array(space, "sorted positions", atoms, sizeof *s.at),
                        teff_alloc_array(space, "sorted velocities", atoms, sizeof *s.at),
                        teff_alloc_array(space, "forces", atoms, sizeof *s.force),
                        teff_alloc_array(space, "counts", cells, sizeof(int)),
                        teff_alloc_array(space, "starts", cells + 1, sizeof(int)),
                        teff_alloc_array(space, "places", atoms, sizeof(int))};
    lay_out(teff_range(space, 0, box.atoms), s);
    step(space, s, vector_length, false);
    teff_graph *const graph = teff_graph_begin(space);
    step(space, s, vector_length, true);
    teff_graph_end(graph);
    return (md_system){space, s, graph};
}

void md_free(md_system *system) {
    const md_state s = system->state;
    void *const arrays[] = {s.at,    s.velocity, s.sorted_at, s.sorted_velocity,
                            s.force, s.count,    s.start,     s.place};
    teff_graph_free(system->step);
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        teff_free(system->space, arrays[k]);
}

TEFF_REDUCE(total_energy, i, TEFF_SUM(double), sum, (md_state, s)) {
    *sum += md_energy_of(s.sorted_velocity[i], s.force[i]);
}

double md_energy(const md_system *system) {
    double sum;
    total_energy(teff_range(system->space, 0, system->state.box.atoms), &sum, system->state);
    return sum / system->state.box.atoms;
}
