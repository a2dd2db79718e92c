#pragma once

#include <cstdint>

// GLSL's types for values that are the same for every pixel. Uniform structs hold scalars, vec2
// and vec4 (and arrays of vec4), for which std140 and C++ agree on the layout.
namespace postfx::shaders {

using uint = std::uint32_t;

// An int that picks a branch. GL compiles a program for each value, so it must take few.
using Choice = int;

// The constructors take doubles because GLSL's literals are doubles to C++.
struct alignas(8) vec2 {
  float x = 0, y = 0;
  vec2() = default;
  constexpr explicit vec2(double all) : x(all), y(all) {}
  constexpr vec2(double a, double b) : x(a), y(b) {}
};

struct vec3 {
  float x = 0, y = 0, z = 0;
  vec3() = default;
  constexpr explicit vec3(double all) : x(all), y(all), z(all) {}
  constexpr vec3(double a, double b, double c) : x(a), y(b), z(c) {}
};

struct alignas(16) vec4 {
  float x = 0, y = 0, z = 0, w = 0;
  vec4() = default;
  constexpr explicit vec4(double all) : x(all), y(all), z(all), w(all) {}
  constexpr vec4(double a, double b, double c, double d) : x(a), y(b), z(c), w(d) {}
  constexpr vec4(vec3 v, double d) : x(v.x), y(v.y), z(v.z), w(d) {}
};

}  // namespace postfx::shaders
