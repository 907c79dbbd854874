#!/usr/bin/env python3
"""Usage: random_kernels.py SEED COUNT [NUMBER...] > kernels.c

Writes random kernels, whose results do not depend on the order of their iterations. With
programs/random_kernels.h they are a program that compares the default space with `serial`, which
finds what teff, LLVM or NVIDIA's assembler mistranslates. Numbers choose among the kernels, and
leave them as they are.
"""
import random
import sys
from math import prod
from random import choice, randint

sys.dont_write_bytecode = True
from random_bodies import INTEGERS, REALS, Body, chance

# In what is written here, $ stands for the kernel's name.
ITERATIONS = 3001
UNSIGNED = ["u8", "u16", "u32", "u64", "u128"]
NUMBERS = INTEGERS + REALS + ["i128", "u128"]
ARGUMENTS = "(input, in), (output *, o)"
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}


def applied(op, t, a, b):
    if op in ("min", "max"):
        return f"{op}_{t}({a}, {b})"
    return f"({t})({'' if t in REALS else '(u128)'}{a} {OPERATORS[op]} {b})"


def hash_of(*values):
    return f"HASH_OF({'; '.join(f'MIX({value})' for value in values)})"


class Reducer:
    """`update` joins the hash h of iteration n into *into. `parts` are the value's members."""

    def __init__(self, commutes=True):
        self.definition, self.parts = "", [""]
        choice([self.scalar, self.scalar, self.located, lambda: self.own(commutes)])()

    def scalar(self):
        name, op, types = choice([
            ("SUM", "add", UNSIGNED + REALS), ("SUM", "add", ["u64"]), ("PROD", "mul", UNSIGNED),
            ("MIN", "min", NUMBERS), ("MAX", "max", NUMBERS), ("BXOR", "xor", INTEGERS)])
        t = choice(types)
        self.name = f"TEFF_{name}({t})"
        self.update = f"*into = {applied(op, t, '*into', f'VALUE({t}, h)')};"

    def located(self):
        name, parts = choice([("minloc", ".value .index"), ("maxloc", ".value .index"),
                              ("minmax", ".min .max"), ("minmaxloc", ".min.index .max.index")])
        t = choice(NUMBERS)
        self.name, self.parts = f"TEFF_{name.upper()}({t})", parts.split()
        self.update = f"teff_{name}_update(into, VALUE({t}, h){', n' * ('loc' in name)});"

    def own(self, commutes):
        t, length = choice(UNSIGNED[:4]), choice([2, 2, 3, 3, 4, 5, 9])
        self.name, self.parts = "$_joined", [f".x[{k}]" for k in range(length)]
        self.definition = f"""typedef struct {{ {t} x[{length}]; }} $_value;
TEFF_REDUCER($_joined, $_value, into, next, {{{{1}}}}) {{
for (int k = 1; k < {length}; k++)
into->x[k] = (u64)into->x[k] * {1 if commutes else 'next->x[0]'} + next->x[k];
into->x[0] *= (u64)next->x[0];
}}
"""
        self.value = f"($_value){{{{{', '.join(f'h >> {3 * k} | 1' for k in range(length))}}}}}"
        self.update = f"$_joined_teff_join(into, &{self.value});"

    def hash(self, value):
        return hash_of(*(f"({value}){part}" for part in self.parts))


class Domain:
    """A range or a box of `count` iterations, which `start` numbers as n."""

    def __init__(self, most, boxes=True):
        rank = choice([1, 1, 1, 2, 3, randint(2, 6)]) if boxes else 1
        extents = []
        for left in range(rank, 0, -1):
            room = most // prod(extents)
            extents.append(room if left == 1 and chance(0.8) else randint(1, int(room ** (1 / left))))
        random.shuffle(extents)
        begins = [choice([0, 0, 0, 1, -5, 2**31 - 3, -2**40]) for _ in extents]
        ends = [begin + extent for begin, extent in zip(begins, extents)]
        listed = lambda items: ", ".join(map(str, items))
        self.count, n = prod(extents), "0"
        for d in range(rank):
            n = f"({n}) * {extents[d]} + (i{d} - {begins[d]})"
        self.start = f"const i64 n = {n}, i = n % ITERATIONS;"
        if rank == 1:
            self.index = "i0"
            self.launch = f"teff_range(space, {begins[0]}, {ends[0]}, .chunk = {choice([0, 0, 7])})"
            return
        tile = [choice([0, 1, 2, 3, 8]) if chance(0.2) else 0 for _ in extents]
        self.index = f"({listed(f'i{d}' for d in range(rank))})"
        self.launch = (f"teff_box(space, ({listed(begins)}), ({listed(ends)}), "
                       f".tile = {{{listed(tile)}}}, .order = {randint(0, 2)})")


def some_iterations():
    return choice([ITERATIONS, ITERATIONS, 33, 1024, 20 * ITERATIONS])


def launcher(*statements):
    return f"static void $_launch(teff_space space, input in, output *o) {{\n{''.join(statements)}}}\n"


def keep_total(hash):
    return f"teff_copy(space, &o->total, &(u64){{{hash}}}, sizeof o->total);\n"


def as_for():
    d = Domain(ITERATIONS)
    return f"""TEFF_FOR($_kernel, {d.index}, {ARGUMENTS}) {{
{d.start} o->hashes[i] = $(i, in, o->bytes[i]);
}}
""" + launcher(f"$_kernel({d.launch}, in, o);\n")


def as_reduce():
    d, r, bins = Domain(some_iterations()), Reducer(), choice([0, 0, 0, 0, 3, 40])
    return r.definition + f"""
TEFF_REDUCE($_kernel, {d.index}, {f'TEFF_ARRAY({r.name})' if bins else r.name}, all, (input, in)) {{
{d.start} const u64 h = $(i, in, NULL);
__auto_type into = all + (h >> 9) % {bins or 1}; {r.update}
}}
""" + launcher(f"TEFF_VALUE({r.name}) all[{bins or 1}];\n",
               f"$_kernel({d.launch}, all, {f'{bins}, ' * bool(bins)}in);\n",
               f"u64 sum = 0; for (int k = 0; k < {bins or 1}; k++) sum = 3 * sum + {r.hash('all[k]')};\n",
               keep_total("sum"))


def as_scan():
    d, r = Domain(some_iterations(), boxes=False), Reducer(commutes=False)
    every = -(-d.count // ITERATIONS)
    return r.definition + f"""TEFF_SCAN($_kernel, i0, {r.name}, into, final, {ARGUMENTS}) {{
{d.start} const u64 h = $(i, in, NULL); {r.update}
if (final && n % {every} == 0) o->hashes[n / {every}] = {r.hash('*into')};
}}
""" + launcher(f"TEFF_VALUE({r.name}) all; $_kernel({d.launch}, &all, in, o);\n",
               keep_total(r.hash("all")))


def updates(d, cells, statement):
    """A body in which some iterations update `cell`, once or several times."""
    cell = choice([f"(h >> 9) % {cells}", f"n / 64 % {cells}", f"(n + k) % {cells}", "0"])
    guard = choice(["1", "1", "h & 256", "n % 3", "n % 32 == 5"])
    return f"""{d.start} u64 h = $(i, in, NULL);
for (int k = 0; k < {choice(['1', '1', '3', '(h >> 20 & 3)'])}; k++, h = h * 77 >> 1)
if ({guard}) {{ const i64 cell = {cell}; {statement} }}
"""


def filled(t, cells):
    return f"""TEFF_FOR($_fill, k, (output *, o)) {{
(({t} *)o->bytes)[k] = VALUE({t}, (k + 5) * 0x9e3779b97f4a7c15U);
}}
""", f"$_fill(teff_range(space, 0, {cells}), o);\n"


def as_atomics():
    """What each update changes adds up to the same in any order, if it fetches the right value."""
    d, cells, t = Domain(ITERATIONS), choice([1, 2, 7, 32, 1000]), choice(NUMBERS)
    op = choice(["add", "add", "sub", "min", "max"] + ["mul", "and", "or", "xor"] * (t not in REALS))
    fill, start = filled(t, cells)
    at, value = f"({t} *)o->bytes + cell", choice([f"VALUE({t}, h)"] * 3 + ["1"])
    new = applied(op, t, "old", value)
    changes = f"*sum += {hash_of(new)} - {hash_of('old')};"
    statement = choice([
        f"teff_atomic_{op}({at}, {value});",
        f"const {t} old = teff_atomic_fetch_{op}({at}, {value}); {changes}",
        f"const {t} old = teff_atomic_fetch_{op}({at}, {value}); {changes}"])
    if cells > 7 and chance(0.3):
        statement = f"""{t} old = teff_atomic_load({at});
while (!teff_atomic_compare_exchange({at}, &old, {new})) {{}} {changes}"""
    elif chance(0.2):
        r = Reducer()
        r.own(commutes=True)
        fill += r.definition
        statement = f"teff_atomic_join($_joined, ($_value *)o->bytes + cell, {r.value});"
    return fill + f"""TEFF_REDUCE($_kernel, {d.index}, TEFF_SUM(u64), sum, {ARGUMENTS}) {{
{updates(d, cells, statement)}}}
""" + launcher(start, f"u64 sum; $_kernel({d.launch}, &sum, in, o);\n", keep_total("sum"))


def as_scatter():
    d, rows, columns = Domain(some_iterations()), choice([1, 3, 64, 2000]), choice([1, 3, 4])
    how, types = choice([("SUM", UNSIGNED[:4] + REALS)] * 3 + [
        ("PROD", UNSIGNED[:4]), ("MIN", INTEGERS + REALS), ("MAX", INTEGERS + REALS)])
    t = choice(types)
    fill, start = filled(t, rows * columns)
    update = f"teff_scatter_update(s, VALUE({t}, h), cell / {columns}, cell % {columns});"
    return fill + f"""TEFF_VIEW_TYPE($_view, {t}, 2);
TEFF_SCATTER_TYPE($_scatter, $_view, {how});
TEFF_FOR($_kernel, {d.index}, (input, in), ($_scatter, s)) {{
{updates(d, rows * columns, update)}}}
""" + launcher(start, f"""const $_view target = teff_view_wrap($_view, space, ({t} *)o->bytes,
({rows}, {columns}), .layout = {randint(1, 2)});
TEFF_SCOPED const $_scatter s = teff_scatter_new($_scatter, target, {choice([0, 0, 1, 2])});
""", f"$_kernel({d.launch}, in, s);\n" * randint(1, 2), "teff_scatter_contribute(s);\n")


def as_teams():
    """A team, or each thread of it, reduces or scans a row. A scan's goes through scratch memory."""
    level, scans = choice(["THREAD", "VECTOR", "VECTOR", "TEAM_VECTOR"]), chance(0.4)
    r, width = Reducer(commutes=not scans), choice([5, 33, 150, 700])
    rows = ITERATIONS // (width + 1)
    each = choice([1, 3, 40]) if level == "VECTOR" else 1
    owner = "thread" if level == "VECTOR" else "team"
    scratch = choice(["TEFF_FAST", "TEFF_LARGE"] if owner == "team" or width < 50 else ["TEFF_LARGE"])
    step = f"const u64 h = $(n, in, NULL); __auto_type into = &total; {r.update}"
    work = f"TEFF_{level}_REDUCE(team, n, first, end, {r.name}, total) {{ {step} }}"
    if scans:
        work = f"""TEFF_{level}_SCAN(team, n, first, end, {r.name}, total, final) {{
{step} if (final{' && !team->lane' * (level == 'THREAD')}) kept[n - first] = {r.hash('total')};
}}
{'teff_team_barrier(team);' * (owner == 'team')}
TEFF_{'TEAM_' * (owner == 'team')}VECTOR_FOR(team, n, first, end) o->hashes[n] = kept[end - 1 - n];"""
    head = (f"TEFF_THREAD_FOR(team, row, {each} * team->league_rank, {each} * (team->league_rank + 1))"
            if level == "VECTOR" else "const i64 row = team->league_rank;")
    return r.definition + f"""TEFF_TEAM_FOR($_kernel, team, {ARGUMENTS}) {{
u64 *const kept = teff_{owner}_scratch(team, {scratch}, u64, {width});
{head}
if (row < {rows}) {{
const i64 first = row * {width + 1}, end = first + {choice([width, f'(row * 37 + 9) % {width}'])};
TEFF_VALUE({r.name}) total = {{3}};
{work}
TEFF_ONCE_PER_{owner.upper()}(team) o->hashes[end] = {r.hash('total')};
}}
}}
""" + launcher(f"""$_kernel(teff_league(space, {-(-rows // each)},
.team_size = {choice([0, 0, 1, 3, 20, 32])}, .vector_length = {choice([0, 1, 2, 8, 32])},
.{owner}_scratch[{scratch}] = TEFF_SCRATCH_BYTES(u64, {width})), in, o);
""")


def main():
    if len(sys.argv) < 3 or not all(word.isdigit() for word in sys.argv[1:]):
        sys.exit(__doc__)
    seed, count, *chosen = map(int, sys.argv[1:])
    chosen = [k for k in range(count) if not chosen or k in chosen]
    print('#include "random_kernels.h"')
    print("ASK_FOR_SM90" * (seed % 4 == 1))
    for k in chosen:
        random.seed(f"{seed} {k}")
        pattern = choice([as_for] * 3 + [as_reduce, as_scan, as_atomics, as_scatter, as_teams])
        print((Body(pattern == as_for).function("$") + pattern()).replace("$", f"body{k}"))
    print(f"COMPARE({', '.join(f'TRIAL(body{k})' for k in chosen)})")


main()
