// Any number of taps, spread evenly over a disc (Vogel, "A Better Way to Construct the Sunflower Head", 1979).

import package::vectors::PI;

// By the golden angle, so that no two taps line up.
const GOLDEN_TURN = mat2x2f(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

// It has a tap left while `along` is less than `taps`.
struct Spiral {
    reach: f32,
    taps: f32,
    along: f32,
    direction: vec2f,
}

// `dither`, from 0 to 1, moves the taps outward and turns them.
fn spiral_over(reach: f32, taps: f32, dither: vec2f) -> Spiral {
    let angle = 2.0 * PI * dither.y;
    return Spiral(reach, taps, dither.x, vec2f(cos(angle), sin(angle)));
}

// From the disc's middle.
fn next_on_spiral(spiral: ptr<function, Spiral>) -> vec2f {
    let step = (*spiral).direction * (*spiral).reach * sqrt((*spiral).along / (*spiral).taps);
    (*spiral).along += 1.0;
    (*spiral).direction = GOLDEN_TURN * (*spiral).direction;
    return step;
}
