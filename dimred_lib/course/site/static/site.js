/* global DOCUMENTATION_OPTIONS */

// A page with a file: URL is not allowed to fetch the excerpts for search results.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

// Correct the theme's accessible names. That of the search button differs from its visible text,
// and the buttons that collapse the navigation have none.
addEventListener("DOMContentLoaded", () => {
  for (const searchButton of document.querySelectorAll(".search-button-field")) {
    searchButton.removeAttribute("aria-label");
  }
  for (const toggle of document.querySelectorAll(".bd-docs-nav summary")) {
    const sectionTitle = toggle.closest("li").querySelector("a").textContent;
    toggle.setAttribute("aria-label", `Pages of ${sectionTitle}`);
  }
});

// Scale down each formula that is wider than its container, and make every element that still
// overflows focusable, so that the keyboard can scroll it.
addEventListener("load", async () => {
  const MIN_FORMULA_SCALE = 0.7;
  const FORMULA_MARGIN_PX = 8;
  await window.MathJax?.startup?.promise;

  function fitFormulas() {
    const formulas = [...document.querySelectorAll("article mjx-math")];
    for (const formula of formulas) formula.style.fontSize = "";
    const scales = formulas.map((formula) => {
      const containerWidth = formula.closest("div, p, li, dd, summary").clientWidth;
      return (containerWidth - FORMULA_MARGIN_PX) / formula.offsetWidth;
    });
    formulas.forEach((formula, index) => {
      const scale = scales[index];
      if (scale < 1) formula.style.fontSize = `${Math.max(scale, MIN_FORMULA_SCALE)}em`;
    });
    const overflowingElements = [
      ...document.querySelectorAll("article :is(mjx-container, .math, .text_html)"),
    ].filter((element) => element.scrollWidth > element.clientWidth);
    for (const element of overflowingElements) element.tabIndex = 0;
  }

  let previousWidth = null;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width !== previousWidth) requestAnimationFrame(fitFormulas);
    previousWidth = contentRect.width;
  }).observe(document.querySelector("main"));
  // The content of a <details> element has no width until the element is opened.
  document.addEventListener("toggle", fitFormulas, true);
});
