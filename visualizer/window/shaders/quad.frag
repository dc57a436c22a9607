// Glyphs are copied pixel for pixel, so the atlas is a plain buffer. After a change, run `rake shaders`.
#version 450

const int ATLAS_SIDE = 1024;

layout(binding = 0) readonly buffer Atlas { uint pixels[]; } atlas;

layout(location = 0) flat in vec4 tint;
layout(location = 1) flat in ivec3 to_atlas;

layout(location = 0) out vec4 color;

void main() {
    color = tint;
    if (to_atlas.z != 0) {
        ivec2 at = clamp(ivec2(gl_FragCoord.xy) + to_atlas.xy, 0, ATLAS_SIDE - 1);
        color *= unpackUnorm4x8(atlas.pixels[at.y * ATLAS_SIDE + at.x]).bgra;
    }
}
