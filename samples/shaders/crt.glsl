// A cathode-ray tube: a curved face, scan lines, an aperture grille and a rolling bar.
//   postfx render samples/courtyard.exr -p neutral -e shader:file=samples/shaders/crt.glsl -o crt.png
uniform float curvature = 0.06;
uniform float lines = 120.0;  // Over the height.
uniform float grille = 0.25;
uniform float gain = 1.25;

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 centered = 2.0 * fragCoord / iResolution.xy - 1.0;
  centered *= 1.0 + curvature * centered.yx * centered.yx;
  vec2 uv = 0.5 * centered + 0.5;
  vec3 color = texture(iChannel0, uv).rgb;

  // A brighter beam is wider, so its lines show less.
  float between = 0.5 + 0.5 * cos(6.2831853 * lines * uv.y);
  color *= 1.0 - between * mix(vec3(0.5), vec3(0.15), min(color, 1.0));

  vec3 stripe = vec3(equal(ivec3(int(fragCoord.x) % 3), ivec3(0, 1, 2)));
  color *= gain * mix(vec3(1.0), stripe, grille);
  color *= 1.0 + 0.03 * sin(6.2831853 * (uv.y + 0.25 * iTime));

  vec2 inside = clamp((1.0 - abs(centered)) / fwidth(centered), 0.0, 1.0);
  fragColor = vec4(color * inside.x * inside.y, 1.0);
}
