// An output over two inputs, the others being as the sliders set them.

const MAP_POINTS = [37, 27]; // across and up, at which the models are asked
const mapChoices = findAll("#map select"); // the output, and the inputs across and up
let mapped = DATA.map; // what those are set to

function addMap() {
  const choose = (chosen) => {
    mapped = chosen;
    for (const [k, choice] of mapChoices.entries()) choice.value = mapped[k];
    redraw();
  };
  for (const [k, choice] of mapChoices.entries()) {
    choice.value = mapped[k];
    choice.addEventListener("change", () => {
      const [output, across, up] = changed(mapped, k, Number(choice.value));
      choose(across === up ? [output, mapped[2], mapped[1]] : [output, across, up]);
    });
  }
  for (const link of findAll("[data-map]")) {
    link.addEventListener("click", () => choose(JSON.parse(link.dataset.map)));
  }
}

/** What the models say at each point of the grid, row after row. */
function* fieldsOver(point, output, [a, xs], [b, ys]) {
  const limited = outputs.filter((own) => own.limits.length);
  const margins = limited.flatMap((own) => own.limits.map(() => []));
  const fields = { value: [], remote: [], success: [], margins };
  for (const up of ys) {
    for (const across of xs) {
      const moved = changed(changed(point, a, across), b, up);
      const value = predicted(output, moved);
      const found = limited.flatMap((own) => {
        const result = own === output ? value : predicted(own, moved);
        return own.limits.map((limit) => marginOf(limit, result));
      });
      found.forEach((margin, k) => margins[k].push(margin));
      fields.value.push(value);
      fields.remote.push(Number(leavesRuns(moved)));
      fields.success.push(successAt(moved));
    }
    yield;
  }
  return fields;
}

function* drawMap(point) {
  if (!mapChoices.length) return;
  const [output, a, b] = [outputs[mapped[0]], mapped[1], mapped[2]];
  const [xs, ys] = [valuesOf(inputs[a], MAP_POINTS[0]), valuesOf(inputs[b], MAP_POINTS[1])];
  const fields = yield* fieldsOver(point, output, [a, xs], [b, ys]);
  const host = find("#map .plot");
  const [width, height] = [widthOf(host), clamp(0.6 * widthOf(host), 280, 480)];
  const made = chart({
    ...{ width, height, across: inputs[a], up: inputs[b] },
    margins: { left: 72, right: 84, top: 26, bottom: 40 },
    description: `${nameOf(output)} over ${inputs[a].name} and ${inputs[b].name}`,
  });
  const range = between(padded(extent(fields.value), 1e-6));
  const levels = ticks(range, 14);
  const ground = yield* painted(made, [inputs[a], xs], [inputs[b], ys], fields, levels);
  made.area.append(svg("image", { ...made.box, href: ground, preserveAspectRatio: "none" }));
  made.root.append(...runsOnMap(made, a, b), ...colourBar(made.box, levels, range));
  titleMap(made, nameOf(output), inputs[a].name, inputs[b].name);
  made.root.append(
    ...["halo", "design"].map((x) => path(x, dotAt(made.x(point[a]), made.y(point[b])))),
  );
  made.root.addEventListener("click", (event) => {
    const [x, y] = pointerIn(made.root, event);
    const moved = changed(state.point, a, snapped(inputs[a], made.x.valueAt(x)));
    setDesign(changed(moved, b, snapped(inputs[b], made.y.valueAt(y))));
  });
  host.replaceChildren(made.root);
}

function runsOnMap({ x, y }, a, b) {
  const marks = { runs: "", breaking: "", failed: "" };
  for (const [run, point] of runs.X.entries()) {
    if (!runs.good[run]) marks.failed += crossAt(x(point[a]), y(point[b]));
    else marks[meetsLimits(run) ? "runs" : "breaking"] += dotAt(x(point[a]), y(point[b]));
  }
  const size = new Set(runs.X.map((point) => `${point[a]} ${point[b]}`)).size > 200 ? " many" : "";
  const rims = path(`rims${size}`, marks.runs + marks.breaking);
  return [rims, ...Object.entries(marks).map(([kind, d]) => path(kind + size, d))];
}

function colourBar(box, levels, range) {
  const [x, y] = [box.x + box.width + 14, scale(range, box.y + box.height, box.y)];
  const ends = [range.low, ...levels, range.high].map(y);
  const blocks = ends.slice(1).map((top, k) => {
    const fill = `rgb(${shade(k / levels.length)})`;
    return svg("rect", { x, y: top, width: 12, height: Math.max(ends[k] - top, 0), fill });
  });
  return [...blocks, ...levels.map((level) => label("", x + 17, y(level) + 4, written(level)))];
}

function titleMap({ root, box }, output, across, up) {
  const upright = label("middle title", 0, 0, abridged(up, box.height / LETTER));
  upright.setAttribute("transform", `translate(12 ${box.y + box.height / 2}) rotate(-90)`);
  root.append(
    label("end title", box.x + box.width + 70, 14, abridged(output, box.width / LETTER)),
    label(
      "middle title",
      box.x + box.width / 2,
      box.y + box.height + 35,
      abridged(across, box.width / LETTER),
    ),
    upright,
  );
}
