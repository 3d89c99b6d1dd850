"""A small SVG layer: scales, pens, and a sheet that lays a chart out from top to bottom."""
