// A three-colour print: a screen of dots for each ink, each at its own angle.
//   postfx render samples/courtyard.exr -p neutral -e shader:file=samples/shaders/halftone.glsl -o print.png
uniform float dots = 90.0;  // Over the height.
uniform vec3 angles = vec3(15.0, 75.0, 0.0);  // Of cyan, magenta and yellow, in degrees.
uniform vec3 paper = vec3(0.98, 0.96, 0.9);

// How much of the pixel the ink that absorbs this channel covers.
float ink(vec2 fragCoord, int channel) {
  float angle = radians(angles[channel]);
  float cell = iResolution.y / dots;
  mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
  vec2 onScreen = turn * fragCoord / cell;
  vec2 center = floor(onScreen) + 0.5;

  // The mipmap level whose pixels are half a cell wide averages what the dot stands for.
  vec2 uv = center * cell * turn / iResolution.xy;
  float amount = 1.0 - clamp(textureLod(iChannel0, uv, log2(cell) - 1.0)[channel], 0.0, 1.0);
  float radius = sqrt(amount) * mix(0.564, 0.72, amount * amount);
  return clamp((radius - distance(onScreen, center)) * cell + 0.5, 0.0, 1.0) * step(0.01, amount);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec3 inks = vec3(ink(fragCoord, 0), ink(fragCoord, 1), ink(fragCoord, 2));
  fragColor = vec4(paper * (1.0 - 0.94 * inks), 1.0);
}
