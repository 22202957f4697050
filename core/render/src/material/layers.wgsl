// Applies a material's layers to a point of a surface. See docs/reference/materials.md.

@if(FORWARD) import package::interpolated::{Point, point_uvs};
@if(!FORWARD) import package::rebuilt::{Point, point_uvs};
import package::records::{
    ANISOTROPY_MAP, COAT_MAP, COAT_NORMAL_MAP, COAT_ROUGHNESS_MAP, IRIDESCENCE_MAP, IRIDESCENCE_THICKNESS_MAP, LAYERS_QUADS, Layers,
    SHEEN_COLOR_MAP, SHEEN_ROUGHNESS_MAP, SPECULAR_COLOR_MAP, SPECULAR_MAP, THICKNESS_MAP, TRANSMISSION_MAP,
    read_layers,
};
import package::textures::{listed_map, sample_map};
import package::vectors::unit_or;

// The layers at one point, with their maps applied.
struct MaterialLayers {
    layers: Layers,
    coat_normal: vec3f,
    // The direction in which highlights stretch, along the world's axes.
    anisotropy_direction: vec3f,
}

// `axes` are the tangent, the bitangent and the vertex normal. The maps share one loop, so that a
// driver compiles their filtering once and a material pays only for those that it has.
fn layers_at(point: Point, at: u32, axes: mat3x3f) -> MaterialLayers {
    var layers = read_layers(at);
    var coat_normal = vec3f(0.0, 0.0, 1.0);
    for (var left = layers.maps; left != 0u; left &= left - 1u) {
        let which = firstTrailingBit(left);
        let map = listed_map(at + LAYERS_QUADS, which);
        let texel = sample_map(map, point_uvs(point, map));
        let vector = 2.0 * texel.xyz - 1.0;
        switch which {
            case SPECULAR_MAP: { layers.specular *= texel.a; }
            case SPECULAR_COLOR_MAP: { layers.f0 *= texel.rgb; }
            case COAT_MAP: { layers.coat *= texel.r; }
            case COAT_ROUGHNESS_MAP: { layers.coat_roughness *= texel.g; }
            case COAT_NORMAL_MAP: { coat_normal = vec3f(vector.xy * layers.coat_normal_scale, vector.z); }
            case SHEEN_COLOR_MAP: { layers.sheen_color *= texel.rgb; }
            case SHEEN_ROUGHNESS_MAP: { layers.sheen_roughness *= texel.a; }
            case IRIDESCENCE_MAP: { layers.iridescence *= texel.r; }
            case IRIDESCENCE_THICKNESS_MAP: { layers.iridescence_nm = mix(layers.min_iridescence_nm, layers.iridescence_nm, texel.g); }
            case ANISOTROPY_MAP: {
                layers.anisotropy_direction = mat2x2f(layers.anisotropy_direction, vec2f(-layers.anisotropy_direction.y, layers.anisotropy_direction.x)) * vector.xy;
                layers.anisotropy *= texel.b;
            }
            case TRANSMISSION_MAP: { layers.transmission *= texel.r; }
            case THICKNESS_MAP: { layers.thickness *= texel.g; }
            default: {}
        }
    }
    // Clay draws glass only as a stand-in, and has nothing to show through it.
    @if(!FORWARD) {
        layers.transmission = 0.0;
    }
    let mapped = select(unit_or(axes * coat_normal, axes[2]), axes[2], all(axes[0] == vec3f()));
    return MaterialLayers(layers, mapped, axes * vec3f(layers.anisotropy_direction, 0.0));
}
