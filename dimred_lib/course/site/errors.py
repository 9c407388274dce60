"""The exception that stops a build."""


class SiteError(Exception):
    """The site cannot be built or written. The command prints the message without a traceback."""
