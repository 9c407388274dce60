"""Inspect the pages of a built site in a browser, for the tests and the benchmarks."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page

# Alternate between two stops of an explorer, and return [swap_seconds, decode_seconds] for each
# move after the first two, which load the frames. A swap is timed from the start of an animation
# frame until the page is painted. Decoding is timed separately, because a browser repeats it only
# if it has evicted the decoded pixels from its cache.
MEASURE_FRAME_SWAPS_SCRIPT: str = """async explorer => {
  const [input, image] = ["input, select", "img"].map(name => explorer.querySelector(name));
  const stops = [Number(input.value), Number(input.value) ? input.value - 1 : 1];
  const durations = [];
  for (let move = 1; move <= 12; move++) {
    await new Promise(requestAnimationFrame);
    const [previousUrl, startTime] = [image.src, performance.now()];
    input.value = stops[move % 2];
    input.dispatchEvent(new Event("input"));
    while (image.src === previousUrl || !image.complete) {
      if (explorer.dataset.state === "error") throw new Error(explorer.textContent);
      await new Promise(resolve => setTimeout(resolve));
    }
    await new Promise(resolve => setTimeout(resolve));
    const paintTime = performance.now();
    await createImageBitmap(image);
    durations.push([(paintTime - startTime) / 1000, (performance.now() - paintTime) / 1000]);
  }
  return durations.slice(2);
}"""


def load_page(page: Page, url: str) -> None:
    """Navigate to `url`, and wait until its maths is typeset and scaled to fit."""
    page.goto(url)
    page.evaluate(
        "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready;"
        "for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"
    )


def find_page_errors(page: Page) -> list[str]:
    """Return the maths errors, any horizontal overflow, and the serious axe-core violations."""
    errors = page.locator("mjx-merror, .math:not(:has(mjx-container))").all_text_contents()
    errors += page.locator("mjx-assistive-mml [mathcolor=red]").all_text_contents()
    if page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth"):
        errors.append("the page is wider than the viewport")
    for violation in Axe().run(page).response["violations"]:
        if violation["impact"] in ("serious", "critical"):
            errors.append(f"{violation['id']}: {violation['nodes'][0]['html']}")
    return errors
