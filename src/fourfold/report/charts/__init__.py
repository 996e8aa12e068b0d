"""One Vega-Lite spec for each chart. The page, notebooks and image files all draw from it."""
