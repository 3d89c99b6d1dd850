"""A small SVG layer: scales, series styles, and a canvas that lays a chart out from top to bottom."""
