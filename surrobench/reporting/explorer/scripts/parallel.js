// The runs as parallel coordinates: an axis for each column, and a line for each run.

const AXES = { top: 46, bottom: 290, side: 52, leastGap: 66, grip: 12 }; // pixels
const BOLD_LETTER = 7.4;
const HUES = 8;
let parallel = null; // as last drawn

function drawRuns() {
  const host = find("#runs .plot");
  if (!host) return;
  const gap = Math.max((widthOf(host) - 2 * AXES.side) / (columns.length - 1), AXES.leastGap);
  const width = Math.floor(2 * AXES.side + gap * (columns.length - 1));
  const axes = columns.map((column, k) => {
    const values = valuesIn(column);
    const range =
      column.range ?? between(padded(extent([...values, ...boundsInSight(column.output)]), 0.01));
    return {
      column,
      values,
      range,
      x: AXES.side + k * gap,
      y: scale(range, AXES.bottom, AXES.top),
    };
  });
  const [xs, kept] = [axes.map((axis) => axis.x), keptRuns()];
  const heightsOf = (run) => axes.map(({ values, y }) => y(values[run]));
  const linesOf = (some) => some.map((run) => through(xs, heightsOf(run))).join("");
  const hueOf = (run) =>
    Math.round(((AXES.bottom - axes[0].y(axes[0].values[run])) / (AXES.bottom - AXES.top)) * HUES);
  const opacity = clamp(9 / Math.sqrt(kept.length), 0.25, 0.9);
  const coloured = upTo(HUES + 1).map((hue) => {
    const d = linesOf(kept.filter((run) => hueOf(run) === hue));
    return svg("path", {
      class: "kept",
      d,
      stroke: `rgb(${shade(0.25 + (0.75 * hue) / HUES)})`,
      opacity,
    });
  });
  const root = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${width} ${AXES.bottom + 12}`,
      role: "img",
      "aria-label": "The runs",
    },
    path("others", kept.length < runs.X.length ? linesOf(upTo(runs.X.length)) : ""),
    path("unfinished", linesOf(kept.filter((run) => Number.isNaN(hueOf(run))))),
    ...coloured,
    path("chosen", ""),
    ...axes.flatMap((axis, k) => parallelAxis(axis, k, gap, width)),
  );
  root.style.setProperty("--width", `${width}px`);
  root.addEventListener("click", (event) => {
    if (!event.target.matches(".grip")) pickNearest(pointerIn(root, event), xs, kept, heightsOf);
  });
  host.replaceChildren(root);
  parallel = { root, axes };
  showFilters(kept);
  markDesign(state.point);
}

/** Neighbours' names stand on different lines, so that each has twice the room. */
function parallelAxis(axis, k, gap, width) {
  const { column, range, x, y } = axis;
  const name = abridged(titleOf(column), Math.min(1.9 * gap, 300) / BOLD_LETTER);
  const half = (BOLD_LETTER * name.length) / 2;
  const isRaised = k % 2 && columns.some((own) => titleOf(own).length * BOLD_LETTER > gap - 8);
  const title = label(
    `middle title ${column.output ? "strong" : ""}`,
    clamp(x, half, width - half),
    isRaised ? 14 : 32,
    name,
  );
  title.append(svg("title", {}, titleOf(column)));
  const { low = range.low, high = range.high, codes } = filters.get(column) ?? {};
  const stretches =
    codes?.map((code) => [code - 0.3, code + 0.3]) ?? (filters.has(column) ? [[low, high]] : []);
  const within = (value) => clamp(y(value) || AXES.bottom, AXES.top, AXES.bottom);
  const grip = {
    x: x - AXES.grip,
    y: AXES.top - 6,
    width: 2 * AXES.grip,
    height: AXES.bottom - AXES.top + 12,
  };
  return [
    path("spine", `M${x} ${AXES.top}V${AXES.bottom}`),
    path("brush", stretches.map(([from, to]) => `M${x} ${within(from)}V${within(to)}`).join("")),
    ...(column.output ? boundsInSight(column.output) : []).map((bound) =>
      path("bound", `M${x - 9} ${y(bound)}h18`),
    ),
    ...ticks(range, range.levels ? 16 : 5).map((tick) =>
      label("haloed", x + 5, y(tick) + 4, tickOf(range, tick, 8)),
    ),
    title,
    svg("rect", { class: "grip", ...grip, onpointerdown: (event) => brush(axis, event) }),
  ];
}

/** Dragging along an axis keeps that stretch; a click on it keeps all again. */
function brush({ column, range, x, y }, down) {
  const [{ root }, grip, mark] = [parallel, down.target, path("brush", "")];
  const heightOf = (event) => clamp(pointerIn(root, event)[1], AXES.top, AXES.bottom);
  const start = heightOf(down);
  root.append(mark);
  grip.setPointerCapture(down.pointerId);
  grip.onpointermove = (event) => mark.setAttribute("d", `M${x} ${start}V${heightOf(event)}`);
  grip.onpointerup = (event) => {
    const ends = [start, heightOf(event)];
    const [low, high] = extent(
      ends.map((end) => rounded(y.valueAt(end), (range.high - range.low) * 10, 3)),
    );
    const codes =
      range.levels && upTo(range.levels.length).filter((code) => code >= low && code <= high);
    const stretch = {
      low: ends.includes(AXES.bottom) ? undefined : low,
      high: ends.includes(AXES.top) ? undefined : high,
    };
    const isKept =
      Math.abs(ends[1] - start) > 3 && Math.abs(ends[1] - start) < AXES.bottom - AXES.top;
    setFilter(column, isKept && (codes ? { codes } : stretch));
    showFilterForm();
  };
}

function pickNearest([x, y], xs, kept, heightsOf) {
  const gaps = kept.map((run) => Math.abs(interpolated(xs, heightsOf(run), x) - y));
  const [least] = extent(gaps);
  if (gaps.includes(least) && least < AXES.grip) pickRun(kept[gaps.indexOf(least)]);
}

/** A run that was picked has its own outputs, and any other design the predicted ones. */
function markDesign(point) {
  if (!parallel) return;
  const heights = parallel.axes.map(({ column: { output, at }, values, y }) => {
    const value =
      state.run !== null ? values[state.run] : output ? predicted(output, point) : point[at];
    return clamp(y(value), AXES.top - 8, AXES.bottom + 8);
  });
  find(".chosen", parallel.root).setAttribute(
    "d",
    through(
      parallel.axes.map((own) => own.x),
      heights,
    ),
  );
  find("#picked").value = state.run ?? "";
}
