// A scanner's pulse that runs away from the camera, leaving lines of equal depth behind it.
// It adds HDR light, so it goes before bloom and tone mapping:
//   postfx render samples/courtyard.exr -p samples/shaders/scanner.json --frames 1-48 -o scan.mp4
uniform float front = 10.0;  // Distances are in scene units.
uniform float trail = 2.5;
uniform float spacing = 0.5;
uniform vec3 glow = vec3(0.2, 1.5, 4.0);

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  ivec2 pixel = ivec2(fragCoord);
  vec4 color = texelFetch(iChannel0, pixel, 0);
  float depth = min(texelFetch(iChannel1, pixel, 0).x, 1e4);

  float behind = front - depth;
  float pulse = smoothstep(-0.05, 0.0, behind) * exp(-max(behind, 0.0) / trail);
  float fromLine = abs(fract(depth / spacing) - 0.5) * spacing;
  float line = clamp(1.0 - fromLine / (fwidth(depth) + 1e-4), 0.0, 1.0);
  line *= step(fwidth(depth), 0.5 * spacing);  // An object's edge crosses many lines at once.

  fragColor = vec4(color.rgb + glow * pulse * (0.4 * line + pow(pulse, 12.0)), color.a);
}
