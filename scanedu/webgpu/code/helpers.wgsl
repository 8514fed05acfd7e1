// What WGSL lacks. A shader gets only the paragraphs that it names.
// An integer of 64 bits is two words. In a vec2i, x is the low one and y the high one.

// Keeps a launch's first fault, which the host then puts into words.
fn fault_if(test: bool, number: i32) {
    if test && atomicLoad(&faults[0]) == 0 { atomicStore(&faults[0], (launch.number << 12) | number); }
}

// The fault of a vector that is out of line. It is raised at the end, so that no branch stands between a thread's loads.
var<private> stray: i32;

fn note_if_stray(index: i32, number: i32) {
    stray = select(stray, number, (index & 3) != 0);
}

// A loop that may be endless asks gives_up once in so many passes.
const PASSES_A_LOOK = 256;

var<private> passes_made: i32;

// Once any thread has given up, the others soon follow.
fn gives_up() -> bool {
    passes_made += PASSES_A_LOOK;
    return passes_made > MOST_PASSES || atomicLoad(&faults[0]) != 0;
}

// Mesa's software driver gives a thread only so many passes, after which each loop makes one. This one makes two.
fn loops_are_cut() -> bool {
    var passes = 0;
    for (var bits = launch.word1 | 0x40000000; bits != 0; bits >>= 16) { passes += 1; }
    return passes != 2;
}

var<workgroup> votes: atomic<i32>;

var<workgroup> notice: i32;

var<workgroup> histories: array<i32, THREADS>;

// It is a barrier too.
fn count_in_block(vote: bool) -> i32 {
    if vote { atomicAdd(&votes, 1); }
    workgroupBarrier();
    if thread == 0 { notice = atomicExchange(&votes, 0); }
    return workgroupUniformLoad(&notice);
}

fn differs_in_block(own: i32) -> bool {
    if thread == 0 { notice = own; }
    return workgroupUniformLoad(&notice) != own;
}

fn differs_in_warp(own: i32) -> bool {
    if thread % LANES == 0 { histories[thread] = own; }
    workgroupBarrier();
    let first = histories[thread - thread % LANES];
    workgroupBarrier();
    return first != own;
}

fn high_of_sum(a: vec2i, b: vec2i) -> i32 {
    return a.y + b.y + i32(u32(a.x + b.x) < u32(a.x));
}

fn high_of_difference(a: vec2i, b: vec2i) -> i32 {
    return a.y - b.y - i32(u32(a.x) < u32(b.x));
}

// The low words are multiplied in halves of 16 bits.
fn high_of_product(a: vec2i, b: vec2i) -> i32 {
    let p = vec2(u32(a.x) & 0xFFFF, u32(a.x) >> 16);
    let q = vec2(u32(b.x) & 0xFFFF, u32(b.x) >> 16);
    let first = p.y * q.x + ((p.x * q.x) >> 16);
    let second = p.x * q.y + (first & 0xFFFF);
    return i32(p.y * q.y + (first >> 16) + (second >> 16)) + a.x * b.y + a.y * b.x;
}

fn wide_difference(a: vec2i, b: vec2i) -> vec2i {
    return vec2(a.x - b.x, high_of_difference(a, b));
}

fn wide_product(a: vec2i, b: vec2i) -> vec2i {
    return vec2(a.x * b.x, high_of_product(a, b));
}

fn negated_if(test: bool, a: vec2i) -> vec2i {
    return select(a, wide_difference(vec2(0), a), test);
}

fn is_below(a: vec2i, b: vec2i) -> bool {
    return a.y < b.y || (a.y == b.y && u32(a.x) < u32(b.x));
}

fn is_below_unsigned(a: vec2i, b: vec2i) -> bool {
    return u32(a.y) < u32(b.y) || (a.y == b.y && u32(a.x) < u32(b.x));
}

// WGSL shifts by the count's last five bits. These three take any count, and one below 0 is a large one.
fn shift_left(a: i32, count: i32) -> i32 {
    return select(0, a << u32(count), u32(count) < 32);
}

fn shift_right(a: i32, count: i32) -> i32 {
    return a >> min(u32(count), 31);
}

fn shift_right_unsigned(a: i32, count: i32) -> i32 {
    return select(0, i32(u32(a) >> u32(count)), u32(count) < 32);
}

// The counts of these three run from 0 to 64.
fn high_of_shift_left(a: vec2i, count: i32) -> i32 {
    return shift_left(a.y, count) | shift_right_unsigned(a.x, 32 - count) | shift_left(a.x, count - 32);
}

fn wide_shift_right(a: vec2i, count: i32) -> vec2i {
    let low = shift_right_unsigned(a.x, count) | shift_left(a.y, 32 - count);
    return vec2(select(low, shift_right(a.y, count - 32), count >= 32), shift_right(a.y, count));
}

fn wide_shift_right_unsigned(a: vec2i, count: i32) -> vec2i {
    let low = shift_right_unsigned(a.x, count) | shift_left(a.y, 32 - count) | shift_right_unsigned(a.y, count - 32);
    return vec2(low, shift_right_unsigned(a.y, count));
}

// Each of these gives the quotient and then the remainder, both of which are 0 for a division by 0.
fn divide_unsigned(a: i32, b: i32) -> vec2i {
    let quotient = i32(u32(a) / max(u32(b), 1));
    return select(vec2(quotient, a - b * quotient), vec2(0), b == 0);
}

// Python rounds down. The sizes are divided, since some drivers leave the remainder of a negative number open.
fn divide(a: i32, b: i32) -> vec2i {
    let sizes = divide_unsigned(abs(a), abs(b));
    let quotient = select(sizes.x, -sizes.x - i32(sizes.y != 0), (a ^ b) < 0);
    return vec2(quotient, select(a - b * quotient, 0, b == 0));
}

fn wide_divide_unsigned(a: vec2i, b: vec2i) -> vec4i {
    if all(b == vec2(0)) || (a.y == 0 && b.y == 0) {
        let narrow = divide_unsigned(a.x, b.x);
        return vec4(narrow.x, 0, narrow.y, 0);
    }
    var quotient = vec2(0);
    var rest = a;
    for (var bit = leading_zeros(b) - leading_zeros(a); bit >= 0; bit--) {
        let part = vec2(shift_left(b.x, bit), high_of_shift_left(b, bit));
        if !is_below_unsigned(rest, part) {
            rest = wide_difference(rest, part);
            quotient |= vec2(shift_left(1, bit), shift_left(1, bit - 32));
        }
    }
    return vec4(quotient, rest);
}

// As in Numba, the one quotient that overflows is 0.
fn wide_divide(a: vec2i, b: vec2i) -> vec4i {
    let sizes = wide_divide_unsigned(negated_if(a.y < 0, a), negated_if(b.y < 0, b));
    let is_negative = (a.y ^ b.y) < 0;
    let rounding = i32(is_negative && any(sizes.zw != vec2(0)));
    let quotient = wide_difference(negated_if(is_negative, sizes.xy), vec2(rounding, 0));
    let has_none = all(b == vec2(0)) || (!is_negative && quotient.y < 0);
    return select(vec4(quotient, wide_difference(a, wide_product(b, quotient))), vec4(0), has_none);
}

fn leading_zeros(a: vec2i) -> i32 {
    return select(countLeadingZeros(a.y), 32 + countLeadingZeros(a.x), a.y == 0);
}

fn wide_power(base: vec2i, exponent: vec2i) -> vec2i {
    var power = vec2(1, 0);
    var square = base;
    for (var rest = exponent; any(rest != vec2(0)); rest = wide_shift_right_unsigned(rest, 1)) {
        if (rest.x & 1) != 0 { power = wide_product(power, square); }
        square = wide_product(square, square);
    }
    return power;
}

// The last bit that is kept notes whether any was dropped, so that it is rounded only once.
fn float_of_unsigned(a: vec2i) -> f32 {
    let dropped = 32 - countLeadingZeros(a.y);
    let kept = wide_shift_right_unsigned(a, dropped).x | i32(shift_left(a.x, 32 - dropped) != 0);
    return ldexp(f32(u32(kept)), dropped);
}

fn float_of_wide(a: vec2i) -> f32 {
    return float_of_unsigned(negated_if(a.y < 0, a)) * select(1.0, -1.0, a.y < 0);
}

fn wide_of_float(x: f32) -> vec2i {
    let high = floor(abs(x) * 0x1p-32);
    return negated_if(x < 0, vec2(i32(u32(abs(x) - high * 0x1p32)), i32(u32(high))));
}

// WGSL has no literal for an infinity or a NaN.
fn float_of_bits(bits: i32) -> f32 {
    return bitcast<f32>(bits);
}

// Its bits but for the sign. Those of an infinity are 0x7F800000, and a NaN's are more.
fn size_in_bits(x: f32) -> i32 {
    return bitcast<i32>(x) & 0x7FFFFFFF;
}

fn is_nan(x: f32) -> bool {
    return size_in_bits(x) > 0x7F800000;
}

// A GPU's division may be a little off, even where the quotient is whole.
fn quotient_of(a: f32, b: f32) -> f32 {
    let whole = round(a / b);
    return select(a / b, whole, whole * b == a && whole != 0);
}

// So may its square root.
fn root_of(x: f32) -> f32 {
    let whole = round(sqrt(x));
    return select(sqrt(x), whole, whole * whole == x);
}

fn are_close(a: f32, b: f32) -> bool {
    return abs(a - b) <= abs(a) * 0x1p-21;
}

fn angle_of(y: f32, x: f32) -> f32 {
    return select(atan2(y, x), copysign(select(0, 3.1415927, bitcast<i32>(x) < 0), y), y == 0);
}

fn hypot(a: f32, b: f32) -> f32 {
    let longer = max(abs(a), abs(b));
    return select(longer * length(vec2(a, b) / longer), 0, longer == 0);
}

fn scaled(x: f32, exponent: i32) -> f32 {
    return ldexp(ldexp(x, exponent / 2), exponent - exponent / 2);
}

// On a GPU, min and max pass over a NaN.
fn float_max(a: f32, b: f32) -> f32 {
    return select(select(max(a, b), a, is_nan(b)), b, is_nan(a));
}

fn float_min(a: f32, b: f32) -> f32 {
    return select(select(min(a, b), a, is_nan(b)), b, is_nan(a));
}

fn copysign(x: f32, like: f32) -> f32 {
    return bitcast<f32>(size_in_bits(x) | (bitcast<i32>(like) ^ size_in_bits(like)));
}

// WGSL's pow is open unless the base is above 0. Squaring also keeps a small whole power exact.
fn float_power(base: f32, exponent: f32) -> f32 {
    if exponent != trunc(exponent) || abs(exponent) > 64 {
        if base == 0 { return select(0, float_of_bits(0x7F800000), exponent < 0); }
        let sign = select(float_of_bits(0x7FC00000), 1 - 2 * abs(exponent % 2), exponent == trunc(exponent));
        return pow(abs(base), exponent) * select(1, sign, base < 0);
    }
    var power = 1.0;
    var square = base;
    for (var rest = i32(abs(exponent)); rest > 0; rest >>= 1) {
        if (rest & 1) != 0 { power *= square; }
        square *= square;
    }
    return select(power, 1 / power, exponent < 0);
}

// WGSL promises sin and cos only from -pi to pi. A turn is taken off in two parts, of which the first is exact.
fn within_a_turn(x: f32) -> f32 {
    let turns = round(x * 0.15915494);
    return x - turns * 6.28125 - turns * 0.0019353072;
}

fn log1p(x: f32) -> f32 {
    return select(log(1 + x), x * (1 - x * (0.5 - x * (0.33333334 - x * (0.25 - x * 0.2)))), abs(x) < 0.05);
}

fn expm1(x: f32) -> f32 {
    return select(exp(x) - 1, x * (1 + x * (0.5 + x * (0.16666667 + x * (0.041666668 + x * 0.008333334)))), abs(x) < 0.1);
}

// Formula 7.1.26 of Abramowitz and Stegun, which is right to 1.5e-7.
fn erf(x: f32) -> f32 {
    let t = 1 / (1 + 0.3275911 * abs(x));
    let series = t * (0.2548296 + t * (-0.28449674 + t * (1.4214137 + t * (-1.453152 + t * 1.0614054))));
    let near_zero = 1.1283792 * x * (1 - x * x * (0.33333334 - 0.1 * x * x));
    return select(copysign(1 - series * exp(-x * x), x), near_zero, abs(x) < 0.1);
}
