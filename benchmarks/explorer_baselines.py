"""The widgets that benchmarks/explorers.py times. This module runs in the kernel of a lecture."""

from dataclasses import replace
from typing import Any

import ipywidgets
from IPython.core.pylabtools import print_figure
from IPython.display import Image, display

from dimred_lib.widgets.explorer import Explorer, Picker, Slider

KEY_PRESS_COUNT = 5
SLOW_CONTROL_MESSAGE = "This control is slow."


def select_control(explorer: Explorer) -> tuple[str, Slider, list[Any]]:
    """Return the name of a control (a slider if there is one), the control and values to visit."""
    name, control = min(explorer.controls.items(), key=lambda item: isinstance(item[1], Picker))
    values, start_index = list(control.stops), control.to_dict()["start"]
    longer_side = max(values[start_index:], values[start_index::-1], key=len)
    return name, control, longer_side[: KEY_PRESS_COUNT + 1]


def display_variants(explorer: Explorer) -> None:
    """Display `explorer` with prefetching, without prefetching, and under `@interact`."""
    name, control, values = select_control(explorer)
    initial_values = {name: control.start for name, control in explorer.controls.items()}
    figure = explorer.figure
    for value in values:
        explorer.frame(**{name: value})  # caches the fit, if this value needs one

    def draw(value: Any) -> Any:
        return explorer.draw(**initial_values | {name: value})

    if control.slow:
        print(SLOW_CONTROL_MESSAGE)
    slider = Slider(control.label, values, values[0], control.slow)
    display(Explorer(figure, draw, value=slider))
    display(Explorer(figure, draw, value=replace(slider, slow=True)))  # disables prefetching

    # The layout and the encoding are those of the inline backend. A typical @interact function
    # also creates a new figure on every call. Omitting that cost favours the baseline.
    @ipywidgets.interact(index=ipywidgets.IntSlider(max=len(values) - 1))
    def display_frame(index: int) -> None:
        draw(values[index])
        figure.set_layout_engine("constrained")
        png = print_figure(figure, "png", bbox_inches="tight")
        figure.set_layout_engine("none")
        display(Image(png))
