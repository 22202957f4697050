// What the nodes of a material graph need beyond WGSL's own functions. Each is defined for every
// finite input, since a graph's author can give it any.

const TURN_RAD = 6.28318531;
// Brings the noise's deviation to 0.29, so that the clamp to ±1 is rarely met.
const NOISE_GAIN = 1.5;

// Zero where the divisor is.
fn quotient(dividend: vec4f, divisor: vec4f) -> vec4f {
    let is_zero = divisor == vec4f();
    return select(dividend / select(divisor, vec4f(1.0), is_zero), vec4f(), is_zero);
}

// Zero where the base is not positive, and never infinite.
fn power(base: vec4f, exponent: vec4f) -> vec4f {
    let is_positive = base > vec4f();
    let octaves = exponent * log2(select(vec4f(1.0), base, is_positive));
    return select(vec4f(), exp2(min(octaves, vec4f(126.0))), is_positive);
}

// The same angle from -π to π, where alone WGSL promises an accurate sine.
fn within_a_turn(angle_rad: vec4f) -> vec4f {
    return angle_rad - TURN_RAD * round(angle_rad / TURN_RAD);
}

// `smoothstep`, but for edges in either order, and a step where they are equal.
fn eased(value: vec4f, low: vec4f, high: vec4f) -> vec4f {
    let share = select(saturate(quotient(value - low, high - low)), step(high, value), low == high);
    return share * share * (3.0 - 2.0 * share);
}

// The first `count` numbers, and then zeros.
fn leading(value: vec4f, count: u32) -> vec4f {
    return select(vec4f(), value, vec4u(0u, 1u, 2u, 3u) < vec4u(count));
}

// The cell of the unit lattice that holds `point`, within the range of an integer.
fn lattice_cell(point: vec3f) -> vec3u {
    return bitcast<vec3u>(vec3i(clamp(floor(point), vec3f(-1e9), vec3f(1e9))));
}

// Integers give the same bits on every device. The mixing is Wellons's `lowbias32`.
fn lattice_hash(cell: vec3u) -> u32 {
    var bits = cell.x * 0x8da6b343u + cell.y * 0xd8163841u + cell.z * 0xcb1ab31fu + 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// Perlin's noise with his quintic fade, from -1 to 1. Ten bits of the hash give each axis's slope.
fn gradient_noise(point: vec3f) -> f32 {
    let cell = lattice_cell(point);
    let within = point - floor(point);
    let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = (vec3u(index) >> vec3u(0u, 1u, 2u)) & vec3u(1u);
        let bits = (vec3u(lattice_hash(cell + corner)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
        let shares = select(1.0 - fade, fade, corner == vec3u(1u));
        let rise = dot(vec3f(bits) / 511.5 - 1.0, within - vec3f(corner));
        sum += rise * shares.x * shares.y * shares.z;
    }
    return clamp(NOISE_GAIN * sum, -1.0, 1.0);
}

fn fractal_noise(point: vec3f, octaves: u32, lacunarity: f32, diminish: f32) -> f32 {
    var sum = 0.0;
    var place = point;
    var weight = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += weight * gradient_noise(place);
        place *= lacunarity;
        weight *= diminish;
    }
    return sum;
}

// From 0 to 1, and the same throughout a cell.
fn cell_noise(point: vec3f) -> f32 {
    return f32(lattice_hash(lattice_cell(point)) >> 8u) / 16777216.0;
}

// `axes` are the tangent, the bitangent and the normal. With a zero tangent the texel has no effect.
fn mapped_normal(axes: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
    let bent = axes * ((2.0 * texel - 1.0) * vec3f(scale, scale, 1.0));
    let has_direction = any(axes[0] != vec3f()) && dot(bent, bent) > 1e-30;
    return select(axes[2], normalize(bent), has_direction);
}
