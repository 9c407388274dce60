"""Present a notebook with jupyterlab-deck, and detect slides that an audience could not read."""

import json

_NOTEBOOK = "jupyterapp.shell.currentWidget.content"
_ACTIVE_CELL_INDEX = f"{_NOTEBOOK}.activeCellIndex"
_LAST_SLIDE_CELL_INDEX = f"""{_NOTEBOOK}.widgets.findLastIndex(
  (cell) => !["notes", "skip"].includes(cell.model.getMetadata("slideshow")?.slide_type))"""

# JupyterLab renders cells in idle time, and a placeholder would pass the inspection vacuously.
_ARE_ALL_CELLS_RENDERED = f"""{_NOTEBOOK}.widgets.every((cell) => !cell.isPlaceholder()
  && (cell.model.type !== "markdown" || cell.node.querySelector(".jp-RenderedMarkdown > *")))"""
_WAIT_FOR_MATHJAX = f"async () => {{ await {_NOTEBOOK}.rendermime.latexTypesetter.mathDocument() }}"

_OPEN_WITHOUT_KERNEL = """async (path) => {
  const kernelPreference = { shouldStart: false, canStart: false };
  const panel = await jupyterapp.commands.execute("docmanager:open", { path, kernelPreference });
  await panel.context.ready;
  await panel.revealed;
}"""

# CodeMirror assigns the same text to its style element for each new editor, and each assignment
# makes the browser recalculate the style of every existing editor.
_SKIP_REDUNDANT_STYLE_UPDATES = """() => {
  const { get, set } = Object.getOwnPropertyDescriptor(Node.prototype, "textContent");
  Object.defineProperty(HTMLStyleElement.prototype, "textContent", {
    get,
    set(text) { if (text !== get.call(this)) set.call(this, text); },
  });
}"""

_INSPECT_SLIDE = r"""async () => {
  const CONTROLS_HEIGHT = 100; // Pixels, for one or two rows of an explorer's controls.
  const notebook = jupyterapp.shell.currentWidget.content;
  const cells = notebook.widgets.filter((cell) => cell.hasClass("jp-deck-mod-onscreen"));
  const queryAll = (selector) => cells.flatMap((cell) => [...cell.node.querySelectorAll(selector)]);
  const waitForFrame = () => new Promise(requestAnimationFrame);
  for (const details of queryAll("details")) details.open = true;
  await Promise.all(queryAll("img").map((image) => image.decode()));
  await waitForFrame();
  await document.fonts.ready;
  await waitForFrame();

  const errors = [];
  const boxes = cells.map((cell) => cell.node.getBoundingClientRect());
  const [top, bottom] = [boxes[0].top, boxes.at(-1).bottom];
  // A static explorer has no controls, so add the height that they take when it is live.
  const staticExplorerCount = cells.filter((cell) => cell.node.querySelector(".jp-RenderedImage")
    && JSON.stringify(cell.model.toJSON()).includes("<Explorer: ")).length;
  const height = Math.round(bottom - top) + CONTROLS_HEIGHT * staticExplorerCount;
  if (height > innerHeight) errors.push(`${height - innerHeight} px too tall`);
  else if (top < -1 || bottom > innerHeight + 1 || !height) errors.push("outside the viewport");
  const right = Math.max(...queryAll("mjx-math, table, pre").map((element) =>
    element.getBoundingClientRect().left + Math.max(element.scrollWidth, element.offsetWidth)));
  if (right > boxes[0].right + 1) errors.push(`${Math.round(right - boxes[0].right)} px too wide`);
  for (const element of queryAll('mjx-merror, mjx-mtext[style*="red"]')) {
    errors.push(`maths error: ${element.dataset.mjxError ?? "unknown command"}`);
  }
  if (queryAll(".jp-RenderedMarkdown").some(({ innerText }) => /\$.*[\\^_].*\$/s.test(innerText))) {
    errors.push("maths not typeset");
  }
  return { cell_indices: cells.map((cell) => notebook.widgets.indexOf(cell)), height, errors };
}"""


def load_presentation_page(lab):
    """Load JupyterLab with no notebook open, and disable work that does not affect the slides."""
    # The cell toolbar is hidden during a presentation, but is still rebuilt for each active cell.
    config_path = lab.directory.parent / "JUPYTER_CONFIG_DIR" / "labconfig" / "page_config.json"
    config_path.parent.mkdir(parents=True, exist_ok=True)
    config = {"disabledExtensions": {"@jupyterlab/cell-toolbar-extension": True}}
    config_path.write_text(json.dumps(config))
    lab.page.goto(f"{lab.url}/lab?reset&token={lab.token}")
    lab.page.locator(".jp-Launcher").wait_for()
    lab.page.evaluate("async () => { await jupyterapp.restored }")
    lab.page.evaluate(_SKIP_REDUNDANT_STYLE_UPDATES)


def open_without_kernel(lab, name):
    """Open the notebook `name` with its stored outputs, without reloading the page."""
    lab.page.evaluate(_OPEN_WITHOUT_KERNEL, name)


def start_presentation(lab):
    """Wait until the current notebook is completely rendered, and display it as slides."""
    lab.page.wait_for_function(_ARE_ALL_CELLS_RENDERED, polling=50)
    lab.page.evaluate(_WAIT_FOR_MATHJAX)
    lab.run_command("deck:start")
    lab.page.locator(".jp-Deck .jp-deck-mod-visible").first.wait_for()


def close_presentation(lab):
    """Stop the presentation, and close its notebook without saving."""
    lab.run_command("deck:stop")
    lab.page.evaluate("jupyterapp.shell.currentWidget.dispose()")


def get_active_cell_index(lab):
    return lab.page.evaluate(_ACTIVE_CELL_INDEX)


def press_navigation_key(lab, key="Space"):
    """Press `key`, and wait until another cell is active."""
    previous_index = get_active_cell_index(lab)
    lab.page.keyboard.press(key)
    lab.page.wait_for_function(f"index => {_ACTIVE_CELL_INDEX} !== index", arg=previous_index)


def iter_slides(lab):
    """Step through the deck, and yield at the last cell of each slide, with its answers expanded.

    Each item is a dict of the slide's ``cell_indices``, ``height`` in pixels and ``errors``.
    """
    last_cell_index = lab.page.evaluate(_LAST_SLIDE_CELL_INDEX)
    while True:
        slide = lab.page.evaluate(_INSPECT_SLIDE)
        while get_active_cell_index(lab) < slide["cell_indices"][-1]:
            press_navigation_key(lab)
        yield slide
        if slide["cell_indices"][-1] == last_cell_index:
            return
        press_navigation_key(lab)
