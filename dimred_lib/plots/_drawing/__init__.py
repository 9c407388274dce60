"""The implementation of the plot functions, and the artists that explorers share with them."""
