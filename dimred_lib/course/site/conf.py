"""The Sphinx configuration."""

project = html_title = "Dimensionality reduction, derived"
language = "en"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx.ext.githubpages",
    "dimred_lib.course.site.api_directive",
    "dimred_lib.course.site.extension",
]

nb_execution_mode = "off"  # notebooks.py has already executed the lectures.
myst_enable_extensions = ["amsmath", "deflist", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True  # As in Jupyter, $$ may occur inside a paragraph.
myst_dmath_allow_labels = False  # As in Jupyter, parentheses after $$ are text, not a label.
myst_heading_anchors = 6
smartquotes = False  # They would convert the -- of a command-line option to a dash.
highlight_language = "none"
suppress_warnings = ["misc.highlighting_failure"]  # Such a block is rendered as plain text.

autodoc_typehints = "none"  # The docstrings state the types.
autosummary_generate = False  # The pages are in reference/, so no stub pages are needed.
napoleon_google_docstring = False
# Render all sections that list fields in one format, with each type beside its name.
napoleon_use_param = napoleon_use_keyword = napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style"), ("Raises", "params_style")]
viewcode_follow_imported_members = False  # api_directive.py resolves the defining modules.
default_role = "literal"  # Single backticks enclose a parameter name.
add_module_names = False
toc_object_entries_show_parents = "hide"

mathjax_path = "mathjax/tex-chtml-full.js"  # extension.py copies it from the installed package.
mathjax3_config = {
    "options": {"enableMenu": False},  # The menu can load scripts from other hosts.
    "chtml": {"matchFontHeight": False, "scale": 1.12},
}

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "use_fullscreen_button": False,
    "back_to_top_button": False,  # It covers the text on a phone.
    "navigation_with_keys": False,
    "navbar_persistent": [],  # The default adds a second search box above the page.
    "pygments_light_style": "a11y-high-contrast-light",
    "pygments_dark_style": "a11y-high-contrast-dark",
    "footer_content_items": ["extra-footer.html"],
    "extra_footer": "<p>“Dimensionality reduction, derived”: text and figures under CC BY 4.0, "
    "code under the MIT licence. Each data set keeps the terms of its source.</p>",
}
html_context = {"default_mode": "auto"}
html_static_path = ["static", "../../widgets/_runtime/explorer.css"]
html_css_files = ["explorer.css", "site.css"]
html_js_files = ["site.js"]
html_use_index = False  # The search index contains the same names.
html_copy_source = False
html_show_copyright = False
