"""`dimred site`: build the course as a static website. See docs/website.md."""

from dimred_lib.course.site.command import main as main
