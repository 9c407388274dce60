"""The colours, markers, line styles and font sizes of every figure."""

# The Okabe-Ito palette, which is distinguishable under the common forms of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY_BLUE, BLACK, GREY = "#CC79A7", "#56B4E9", "#222222", "#999999"
PALETTE = [BLUE, ORANGE, GREEN, RED, PURPLE, SKY_BLUE, BLACK, GREY, "#882255", "#BBAA22"]
LIGHT_GREY = "#C8C8C8"  # for a missing value, so it is not in the palette
DIVERGING_COLOUR_MAP = "RdBu_r"  # Negative values are blue and positive values are red.

# Markers and line styles encode groups redundantly, so that none is identified by colour alone.
MARKERS = "os^Dv"
LINE_STYLES = ["-", "--", "-.", ":"]

# Font sizes are in points. At 100 dpi, FONT_SIZE is legible when projected in a lecture room.
FONT_SIZE = 13
SMALL_FONT_SIZE = 11
