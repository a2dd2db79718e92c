"""For `blender -b -P`: the Defocus or Vector Blur node, from a multilayer EXR to a PNG."""

import sys

import bpy

effect, source, output = sys.argv[sys.argv.index("--") + 1 :]
scene = bpy.context.scene
scene.use_nodes = True
tree = scene.node_tree
tree.nodes.clear()
layers = tree.nodes.new("CompositorNodeImage")
layers.image = bpy.data.images.load(source)
scene.render.resolution_x, scene.render.resolution_y = 1280, 720
if effect == "dof":
    # The courtyard's lens. The node needs 30 times its f-stop to blur as much as the lens does.
    scene.camera.data.lens = 32
    scene.camera.data.dof.focus_distance = 5.6
    node = tree.nodes.new("CompositorNodeDefocus")
    node.use_zbuffer = True
    node.use_preview = False
    node.f_stop = 7.5
else:
    node = tree.nodes.new("CompositorNodeVecBlur")
    node.factor = 0.5
    tree.links.new(layers.outputs["Vector"], node.inputs["Speed"])
tree.links.new(layers.outputs["Combined"], node.inputs["Image"])
tree.links.new(layers.outputs["Depth"], node.inputs["Z"])
tree.links.new(node.outputs[0], tree.nodes.new("CompositorNodeComposite").inputs[0])
scene.view_settings.view_transform = "Standard"
scene.render.image_settings.color_mode = "RGB"
scene.render.filepath = output
bpy.ops.render.render(write_still=True)
