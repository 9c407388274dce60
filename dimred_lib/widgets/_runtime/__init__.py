"""Private runtime of the explorers: the Jupyter widget, blitting and the pre-save hook."""
