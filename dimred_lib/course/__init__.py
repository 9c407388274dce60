"""The ``dimred`` command and its subcommands.

The only public name in this package is ``dimred_lib.course.start.SETTINGS``. Everything else is
internal and may change in any release: use the command line instead.
"""
