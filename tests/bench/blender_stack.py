"""For `blender -b -P`: fog glow, ghosts, dispersion and Filmic, from one EXR to a PNG."""

import sys

import bpy

source, output = sys.argv[sys.argv.index("--") + 1 :]
scene = bpy.context.scene
scene.use_nodes = True
tree = scene.node_tree
tree.nodes.clear()
previous = tree.nodes.new("CompositorNodeImage")
previous.image = bpy.data.images.load(source)
scene.render.resolution_x, scene.render.resolution_y = previous.image.size
for kind in ("FOG_GLOW", "GHOSTS", "Lensdist", "Composite"):
    node = tree.nodes.new("CompositorNode" + ("Glare" if kind.isupper() else kind))
    if kind.isupper():
        node.glare_type = kind
    elif kind == "Lensdist":
        node.inputs["Dispersion"].default_value = 0.01
    tree.links.new(previous.outputs[0], node.inputs[0])
    previous = node
scene.view_settings.view_transform = "Filmic"
scene.render.image_settings.color_mode = "RGB"
scene.render.filepath = output
bpy.ops.render.render(write_still=True)
