from dimred_lib.plots.style import panels
from dimred_lib.widgets._runtime.pre_save_hook import WIDGET_MIME_TYPE, strip_widget_views
from dimred_lib.widgets.explorer import Explorer, Slider


def test_only_the_widget_views_of_explorers_are_stripped():
    figure, (ax,) = panels(alt="A title.")
    explorer = Explorer(figure, lambda k: [ax.set_title(k)], k=Slider("k", [1, 2], 1))
    explorer_output = {"data": explorer._repr_mimebundle_()[0]}
    slider_output = {"data": {WIDGET_MIME_TYPE: {}, "text/plain": "IntSlider(value=0)"}}
    code_cell = {"outputs": [explorer_output, slider_output, {"text": "printed"}]}
    strip_widget_views({"cells": [code_cell, {"source": "Markdown"}]})
    assert set(explorer_output["data"]) == {"image/png", "text/plain"}
    assert WIDGET_MIME_TYPE in slider_output["data"]
