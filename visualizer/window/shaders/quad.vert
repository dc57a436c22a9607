// Turns one rr_quad (draw/list.h) into a strip of four corners. After a change, run `rake shaders`.
#version 450

layout(push_constant) uniform Picture { vec2 size; } picture;

layout(location = 0) in uvec4 rect;
layout(location = 1) in uvec2 source;
layout(location = 2) in uint color;

layout(location = 0) flat out vec4 tint;
layout(location = 1) flat out ivec3 to_atlas; // added to a pixel's position; z is 0 for a flat colour

void main() {
    vec2 corner = vec2(rect.xy) + vec2(rect.zw) * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(corner / picture.size * 2.0 - 1.0, 0.0, 1.0);
    tint = unpackUnorm4x8(color).bgra;
    to_atlas = ivec3(ivec2(source) - ivec2(rect.xy), source.x == 0xffffu ? 0 : 1);
}
