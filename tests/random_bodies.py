"""Random functions for random_kernels.py, all of whose results C defines exactly."""
import random
from random import choice, randint, randrange, sample

INTEGERS = [sign + str(bits) for bits in (8, 16, 32, 64) for sign in "ui"]
REALS = ["f32", "f64"]
OUT_BYTES = 128

# In a template, {a} is an expression of the type {t}, and {c} a condition. {u} is the unsigned type
# in which {t} wraps, and {n} a valid count for a shift.
EXTREMES = [
    "min_{t}({a}, {a})", "max_{t}({a}, {a})", "max_{t}(max_{t}({a}, {a}), {a})",
    "min_{t}({a}, min_{t}({a}, {a}))", "abs_{t}({a})", "-({u}){a}", "-({u}){a}",
    "({u}){a} - ({u}){a}", "({u}){a} + ({u}){a}", "{c} ? {a} : {a}",
]
BITWISE = [
    "({u}){a} & ({u}){a}", "({u}){a} | ({u}){a}", "({u}){a} ^ ({u}){a}", "~{a}", "({u}){a} << {n}",
    "{a} >> {n}", "rotate_{t}({a}, {n})", "shift_{t}({a}, (u64){other})", "{c}", "-({u}){c}",
    "({u}){a} - ({u}){a}", "({u}){a} + ({u}){a}", "{c} ? {a} : {a}", "{other}",
]
ARITHMETIC = [
    "({u}){a} + ({u}){a}", "({u}){a} - ({u}){a}", "({u}){a} * ({u}){a}", "{a} / ({t}){divisor}",
    "{a} % ({t}){divisor}", "divide_{t}({a}, {a})", "remainder_{t}({a}, {a})", "{other}",
    "checked_add_{t}({a}, {a})", "checked_sub_{t}({a}, {a})", "checked_mul_{t}({a}, {a})",
    "(i16){a} * (i16){a}", "(i64)(i32){a} * (i32){a} >> 32", "(u128)(u64){a} * (u64){a} >> 64",
]
OTHERS = [
    "__builtin_popcount((u32){a})", "__builtin_clzll((u64){a} | 64)", "__builtin_ctz((u32){a} | 64)",
    "__builtin_ffs((i32){a})", "__builtin_parityll((u64){a})", "__builtin_bswap16((u16){a})",
    "__builtin_bswap64((u64){a})", "call_{t}({a}, (u8){other})", "pass_{t}({a}, (u8){other})",
]
FROM_REALS = ["bits_{real}", "bits_{real} >> 16", "(i32)tame_{real}", "(i64)tame_{real}"]

# No result is NaN, whose bits differ between processors: a variable is at most 10^4.
ON_REALS = [
    "{a} + {a}", "{a} - {a}", "{a} * {a}", "-{a}", "{a} / (fabs({a}) + ({t})0.5)", "sqrt(fabs({a}))",
    "fma({a}, {a}, {a})", "floor({a})", "rint({a})", "round({a})", "copysign({a}, {a})",
    "min_{t}({a}, {a})", "max_{t}({a}, {a})", "{c} ? {a} : {a}", "(i16){other}",
    "tame_{t}(({t}){other})", "({t})(i32){other} / 0x1p18f", "pass_{t}({a}, (u8){other})",
]
LOOPS = [
    "{T} {j} = 0, end = {n}; {j} < end; {j} += {step}", "{T} {j} = {n}; {j} > 0; {j}--",
    "{T} {j} = {n}; {j}--;", "{T} {j} = {n}; {j} >= {step}; {j} -= {step}",
    "{T} {j} = 1, end = {n}; {j} <= end; {j} *= 2", "{T} {j} = -({T}){n}; {j}; {j}++",
    "u32 {j} = -(u32){n} - 9; {j} < -5U; {j} += {step}", "i64 {j} = {n}; {j} >= -3; {j} -= {step}",
]
PLACES = [
    "i + {k}", "(i + {k}) * in.up + {k} * in.down", "(int)i * (int)in.up + {k}", "(u32)(i + 8 + {k})",
    "4 * i + {k}", "(i % 7 + {k}) * in.down + (i / 7 - 1) * in.up",
]


def chance(p):
    return random.random() < p


def bits(t):
    return int(t[1:])


def fill(template, **makers):
    """Calls a maker anew for each of its fields."""
    class Fields(dict):
        def __missing__(self, name):
            return makers[name]() if callable(makers[name]) else makers[name]
    return template.format_map(Fields())


class Body:
    """A function of a few types and kinds of operation, so that those meet each other often."""

    def __init__(self, stores):
        self.stores = stores
        self.integers = sample(INTEGERS, randint(1, 3)) + ["u128", "i128"] * chance(0.1)
        self.integers = ["i32"] if chance(0.2) else self.integers
        self.reals = sample(REALS, choice([0, 0, 1, 2]))
        self.types = self.integers + self.reals
        kinds = [EXTREMES, BITWISE, ARITHMETIC, OTHERS + FROM_REALS * bool(self.reals)]
        self.operations = sum(sample(kinds, choice([1, 1, 2, 4])), [])
        self.lengths = {t: choice([2, 3, 4, 4, 8, 17]) for t in self.types}
        self.is_packed = chance(0.3)
        self.counters = []

    def index(self, length):
        if self.counters and chance(0.6):
            return f"(u32){choice(self.counters)} % {length}"
        return randrange(length) if chance(0.6) else f"(u32){self.integer(0)} % {length}"

    def variable(self, t):
        if chance(0.2):
            return f"array_{t}[{self.index(self.lengths[t])}]"
        if self.is_packed and chance(0.2):
            return f"packed[i & 1].{t if t in REALS or chance(0.5) else f'field{randrange(3)}'}"
        return f"{choice('xy')}_{t}"

    def constant(self, t):
        if t in REALS:
            return choice([0, 1, -1, 0.5, 2, 3.25, -7.1, 1e-3, 1000.5])
        top = 1 << min(64, bits(t)) - 1
        picks = [0, 0, 1, 2, 3, 8, 15, 255, 1000, -1, -4, top, top - 1, randrange(2 * top)]
        return f"{choice(picks) % 2**64:#x}U"

    def leaf(self, t):
        if chance(0.15):
            return self.constant(t)
        if self.counters and chance(0.1):
            return f"(i8){choice(self.counters)}"
        if chance(0.2):
            near = lambda: f"(int)({self.index(8)})" if self.counters else randint(-3, 3)
            return f"IN({t})[{fill(choice(PLACES), k=near)}]"
        return self.variable(t)

    def integer(self, depth):
        return self.expression(choice(self.integers), depth)

    def condition(self, depth):
        t = choice(self.types)
        how = choice(["<", ">", "<=", ">=", "==", "!="])
        test = f"({self.expression(t, depth)} {how} {self.expression(t, depth)})"
        return f"({test} {choice(['&&', '||', '^'])} {self.condition(0)})" if chance(0.2) else test

    def expression(self, t, depth):
        if depth <= 0 or chance(0.1):
            return f"(({t}){self.leaf(t)})"
        count = lambda: randrange(bits(t)) if chance(0.7) else f"(u32){self.integer(0)} % {bits(t)}"
        real = lambda: (r := choice(self.reals)) + f"({self.expression(r, depth - 1)})"
        text = fill(choice(ON_REALS if t in REALS else self.operations), t=t,
                    u=f"u{max(32, bits(t))}", a=lambda: self.expression(t, depth - 1),
                    c=lambda: self.condition(depth - 1), other=lambda: self.integer(depth - 1),
                    n=count, real=real, divisor=lambda: choice([3, 7, 8, 10, 100]))
        return f"(({t})({text}))"

    def value(self, t):
        text = self.expression(t, choice([1, 1, 2, 2, 3]))
        return f"tame_{t}({text})" if t in REALS else text

    def block(self, depth):
        return "{\n" + "".join(self.statement(depth) for _ in range(randint(1, 3))) + "}\n"

    def loop(self, depth):
        turns = choice([3, 4, 9, 20, 37])
        n = choice([f"((u32){self.integer(0)} % {turns})", turns, f"(in.up + {turns})"])
        counter = f"j{randrange(10**6)}"
        head = fill(choice(LOOPS), T=choice(["i32", "u32", "i64", "u64", "u8", "i16"]), j=counter,
                    n=n, step=choice([1, 1, 1, 2, 3, 4]))
        self.counters.append(counter)
        leave = f"if {self.condition(0)} {choice(['break', 'continue'])};\n" * chance(0.2)
        body = self.block(choice([0, depth])) + f"hash += (u64){self.integer(1)};\n" * chance(0.5)
        self.counters.pop()
        return f"for ({head}) {{\n{leave}{body}}}\n"

    def store(self, t):
        size = bits(t) // 8
        if size * self.lengths[t] < OUT_BYTES and chance(0.3):
            to = choice(["__builtin_assume_aligned(out, 16)", "out + 1"])
            return f"memcpy({to}, array_{t}, sizeof array_{t});\n"
        value = self.expression(t, 2)
        if chance(0.7):
            return f"((any_{t} *)out)[{self.index(OUT_BYTES // size)}] = {value};\n"
        return f"memcpy(out + {randrange(100)}, &({t}){{{value}}}, {randint(1, size)});\n"

    def statement(self, depth):
        t = choice(self.types)
        if depth and chance(0.15):
            return f"if {self.condition(1)} {self.block(depth - 1)}else {self.block(0)}"
        if depth and chance(0.03):
            cases = [f"case {k}: {self.block(0)}{'break;' * chance(0.7)}" for k in sample(range(6), 4)]
            return f"switch ((u32){self.integer(1)} % 6) {{\n{''.join(cases)}}}\n"
        if depth and chance(0.3):
            return self.loop(depth - 1)
        if self.stores and chance(0.15):
            return self.store(t)
        if chance(0.1):
            value = self.value(t).replace(f"x_{t})", f"array_{t}[k])")
            return f"for (int k = 0; k < {self.lengths[t]}; k++) array_{t}[k] = {value};\n"
        if chance(0.2):
            return f"x_{t} = {choice(['min', 'max'])}_{t}(x_{t}, {self.value(t)});\n"
        return f"{self.variable(t)} = {self.value(t)};\n"

    def function(self, name):
        text = f"static inline u64 {name}(i64 i, input in, u8 *out) {{\nu64 hash = 0;\n"
        for t in self.types:
            first = lambda: 0 if chance(0.2) else f"IN({t})[8 * i + {randrange(8)}]"
            text += f"{t} x_{t} = {first()}, y_{t} = {first()}, array_{t}[{self.lengths[t]}];\n"
            text += f"memcpy(array_{t}, &IN({t})[4 * i], sizeof array_{t});\n"
        if self.is_packed:
            members = [f"{t} {t};" for t in self.types]
            members += [f"{choice(['int', 'unsigned'])} field{k} : {randint(2, 13)};" for k in range(3)]
            text += f"struct __attribute__((packed)) {{ char c; {' '.join(members)} }} packed[2] = {{}};\n"
        text += "".join(self.statement(2) for _ in range(choice([1, 2, 3, 6])))
        for t in self.types:
            text += f"MIX(x_{t}); MIX(y_{t});" + f" MIX(packed[i & 1].{t});" * self.is_packed
            text += f"\nfor (int k = 0; k < {self.lengths[t]}; k++) MIX(array_{t}[k]);\n"
        return text + "return hash;\n}\n"
