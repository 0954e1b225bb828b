"""Pictures, described as lists of shapes and independent of any display.

The `*_view` modules turn a run's data into shapes, and `composition` stacks them in layers. `Canvas` paints
shapes into pixels and `Drawing` into SVG; the viewer and the web page paint the same shapes.
"""
