"""Interactive figures: the ``Explorer`` class, and the explorers of each lecture."""
