"""What the plots share."""

from matplotlib import pyplot
from matplotlib.axes import Axes

# Okabe and Ito's colours, which differ for colour-blind readers too, with grey for their black.
BLUE, ORANGE, GREEN, PINK, SKY, RED = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
)
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#777777", "#f0e442")


def axes_or_new(ax: Axes | None, width: float = 6.4, height: float = 4.4) -> Axes:
    if ax is None:
        ax = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax
