// Replace each explorer's static image with controls that show the frames rendered by frames.py.
// extension.py appends this file to widgets/_runtime/explorer.js, which defines mountExplorer.

/* global mountExplorer */

for (const container of document.querySelectorAll("[data-explorer]")) {
  const { directory, controls, alt } = JSON.parse(container.dataset.explorer);
  const staticImage = container.querySelector("img");
  const getFrameUrl = (indices) => `${directory}/${indices.join("-")}.webp`;
  const initialFrame = getFrameUrl(controls.map(({ start }) => start));
  const fetchFrame = async (indices) => getFrameUrl(indices);
  mountExplorer(container, { controls, alt, initialFrame }, fetchFrame);
  staticImage.remove();
  // Explicit dimensions prevent a layout shift when the frame loads.
  for (const dimension of ["width", "height"]) {
    container.querySelector("img").setAttribute(dimension, staticImage.getAttribute(dimension));
  }
}
