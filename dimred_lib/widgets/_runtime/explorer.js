// The browser side of an explorer: its controls, its image, and an LRU cache of frames.

const MAX_CACHED_FRAMES = 200; // A frame takes about 100 kB.
const PREFETCH_OFFSETS = [1, -1, 2, 3, -2]; // In stops; positive is the direction of the last move.
const BUSY_STATUS_DELAY_MS = 250; // A frame may be pending this long before the status says so.
const DEBOUNCE_DELAY_MS = 200; // A drag of a slow control must pause this long to request a frame.
const RETRY_INTERVAL_MS = 3000; // A request is lost if the connection closes or the kernel stops.
const SLIDE_NAVIGATION_KEYS = [" ", "PageDown", "PageUp"]; // These work while a control has focus.

function createElement(tagName, properties, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children); // A string becomes a text node, and is never parsed as HTML.
  return element;
}

function createControl({ label, stops, start, picker }) {
  const input = picker
    ? createElement("select", {}, ...stops.map((stop, index) => new Option(stop, index)))
    : createElement("input", { type: "range", min: 0, max: stops.length - 1 });
  input.value = start;
  input.setAttribute("aria-label", label);
  const row = createElement("label", {}, createElement("span", {}, label), input);
  if (!picker) {
    const valueLabel = createElement("span", { className: "dimred-reading" });
    valueLabel.style.minWidth = `${Math.max(...stops.map((stop) => stop.length))}ch`;
    const updateValueLabel = () => {
      valueLabel.textContent = stops[input.value];
      input.setAttribute("aria-valuetext", stops[input.value]);
    };
    input.addEventListener("input", updateValueLabel);
    updateValueLabel();
    row.append(valueLabel);
  }
  return { row, input };
}

// Keep unmodified keys from the page's shortcuts, where an arrow key changes the slide and D, D
// deletes a cell. Escape and the slide navigation keys return the focus to the enclosing cell.
function handleControlKeydown(event) {
  const { currentTarget: input, key } = event;
  const navigatesSlides = input.closest(".jp-Deck") && SLIDE_NAVIGATION_KEYS.includes(key);
  if (navigatesSlides || key === "Escape") input.parentElement.closest("[tabindex]")?.focus();
  else if (key !== "Enter" && !event.ctrlKey && !event.metaKey) event.stopPropagation();
}

function toCacheKey(indices) {
  return indices.join(",");
}

/**
 * Append an explorer to `container`.
 *
 * @param {HTMLElement} container
 * @param {object} options
 * @param {object[]} options.controls The result of `Slider.to_dict()` for each control.
 * @param {string} options.alt The alt text of the image.
 * @param {string} options.initialFrame The URL of the frame for the initial control values.
 * @param {(indices: number[]) => Promise<string>} fetchFrame Resolves to the URL of a frame, given
 *   the index of each control's stop.
 * @returns {() => void} A function that stops fetching and releases the cached frames.
 */
export function mountExplorer(container, { controls, alt, initialFrame }, fetchFrame) {
  const controlElements = controls.map(createControl);
  const rows = controlElements.map(({ row }) => row);
  const inputs = controlElements.map(({ input }) => input);
  const image = createElement("img", { src: initialFrame, alt, draggable: false });
  const status = createElement("div", { className: "dimred-status" });
  status.setAttribute("role", "status");
  const root = createElement(
    "div",
    { className: "dimred-explorer" },
    createElement("div", { className: "dimred-controls" }, ...rows),
    createElement("div", { className: "dimred-frame" }, image, status),
  );
  container.append(root);

  const readIndices = () => inputs.map((input) => Number(input.value));
  let currentIndices = readIndices();
  let currentKey = toCacheKey(currentIndices);
  // Each entry is { image } or { error }. The least recently used entry is first.
  const cache = new Map([[currentKey, { image: { src: initialFrame } }]]);
  let activeControlIndex = 0; // The control that was last changed, focused or hovered.
  let direction = 1; // The sign of the last change of a stop index.
  let isFetching = false;
  let isDisposed = false;
  let debounceTimer = null;
  let busyStatusTimer = null;
  root.dataset.shown = currentKey;

  function setStatus(state, text) {
    root.dataset.state = state;
    status.textContent = text;
  }

  function showFrame(key) {
    const entry = cache.get(key);
    cache.delete(key);
    cache.set(key, entry);
    clearTimeout(busyStatusTimer);
    busyStatusTimer = null;
    if (entry.error) {
      setStatus("error", `This picture could not be drawn. ${entry.error}`);
    } else {
      image.src = entry.image.src;
      root.dataset.shown = key;
      setStatus("ready", "");
    }
  }

  function evictFrame(key) {
    URL.revokeObjectURL(cache.get(key).image?.src ?? "");
    cache.delete(key);
  }

  function findPrefetchIndices() {
    const { stops, slow } = controls[activeControlIndex];
    if (slow || cache.get(currentKey).error) return undefined;
    const stopIndex = currentIndices[activeControlIndex];
    return PREFETCH_OFFSETS.map((offset) => stopIndex + direction * offset)
      .filter((index) => index in stops)
      .map((index) => currentIndices.with(activeControlIndex, index))
      .find((indices) => !cache.has(toCacheKey(indices)));
  }

  // At most one request is in flight, and the current control values take priority over
  // prefetching, so a drag does not build up a queue.
  async function fetchNextFrame() {
    const isCacheMiss = !cache.has(currentKey);
    if (isCacheMiss) {
      busyStatusTimer ??= setTimeout(() => setStatus("working", "Working…"), BUSY_STATUS_DELAY_MS);
    }
    if (isFetching || debounceTimer || isDisposed) return;
    const indices = isCacheMiss ? currentIndices : findPrefetchIndices();
    if (!indices) return;
    const key = toCacheKey(indices);
    isFetching = true;
    try {
      const fetchedImage = createElement("img", { src: await fetchFrame(indices) });
      await fetchedImage.decode();
      cache.set(key, { image: fetchedImage });
    } catch (error) {
      cache.set(key, { error: error.message });
    }
    isFetching = false;
    // If the controls changed during the request, this frame is still newer than the displayed one,
    // unless the frame for the current values was displayed from the cache.
    if (key === currentKey || (isCacheMiss && !cache.has(currentKey))) showFrame(key);
    if (cache.size > MAX_CACHED_FRAMES) evictFrame(cache.keys().next().value);
    fetchNextFrame();
  }

  function handleInput(controlIndex) {
    if (cache.get(currentKey)?.error) evictFrame(currentKey); // Retry when it is next selected.
    const indices = readIndices();
    activeControlIndex = controlIndex;
    direction = Math.sign(indices[controlIndex] - currentIndices[controlIndex]) || 1;
    currentIndices = indices;
    currentKey = toCacheKey(indices);
    cancelDebounce();
    if (cache.has(currentKey)) {
      showFrame(currentKey);
    } else if (controls[controlIndex].slow) {
      debounceTimer = setTimeout(flushDebounce, DEBOUNCE_DELAY_MS);
    }
    fetchNextFrame();
  }

  function cancelDebounce() {
    clearTimeout(debounceTimer);
    debounceTimer = null;
  }

  function flushDebounce() {
    cancelDebounce();
    fetchNextFrame();
  }

  for (const [controlIndex, input] of inputs.entries()) {
    input.addEventListener("input", () => handleInput(controlIndex));
    input.addEventListener("change", flushDebounce);
    input.addEventListener("keydown", handleControlKeydown);
    for (const eventType of ["focus", "pointerenter"]) {
      input.addEventListener(eventType, () => {
        activeControlIndex = controlIndex;
        fetchNextFrame();
      });
    }
  }

  return () => {
    isDisposed = true;
    for (const key of [...cache.keys()]) evictFrame(key);
  };
}

function createBlobUrl(bytes, type) {
  return URL.createObjectURL(new Blob([bytes], { type }));
}

// The anywidget entry point. In a notebook, the kernel renders the frames: see widget.py.
function render({ model, el: container }) {
  let pendingRequest = null;
  let retryTimer = null;

  function handleResponse({ id, error }, buffers) {
    // Ignore a duplicate response, and a response to another view of this widget.
    if (id !== pendingRequest?.id) return;
    if (error) pendingRequest.reject(new Error(error));
    else pendingRequest.resolve(createBlobUrl(buffers[0], "image/jpeg"));
    pendingRequest = null;
  }

  function fetchFrame(indices) {
    return new Promise((resolve, reject) => {
      const id = `${Math.random()}`;
      pendingRequest = { id, resolve, reject };
      const sendRequest = () => {
        try {
          model.send({ id, indices });
        } catch {
          reject(new Error("The kernel has stopped or restarted: run the cells again."));
        }
      };
      retryTimer = setInterval(sendRequest, RETRY_INTERVAL_MS);
      sendRequest();
    }).finally(() => clearInterval(retryTimer));
  }

  model.on("msg:custom", handleResponse);
  const options = {
    controls: model.get("controls"),
    alt: model.get("alt"),
    initialFrame: createBlobUrl(model.get("initial_frame"), "image/png"),
  };
  const disposeExplorer = mountExplorer(container, options, fetchFrame);
  return () => {
    clearInterval(retryTimer);
    disposeExplorer();
  };
}

export default { render };
