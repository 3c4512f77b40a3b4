// An output that is a curve, whole, at the design.

const MOST_RUNS_BEHIND = 60;
const GOLDEN = 0.618034; // Its multiples pick evenly, where every k-th run would follow a grid.

function addCurves() {
  for (const slider of findAll("[data-curve] [type=range]")) {
    const output = outputs[slider.closest("[data-curve]").dataset.curve];
    const { steps } = output;
    const [min, max] = extent(steps);
    const moveTo = (step) => {
      output.step = clamp(step, 0, steps.length - 1);
      slider.value = steps[output.step];
      drawRuns();
      redraw();
    };
    Object.assign(slider, { min, max, step: "any", value: steps[output.step] });
    slider.addEventListener("input", () =>
      moveTo(steps.indexOf(snapped({ stops: steps }, slider.valueAsNumber))),
    );
    slider.addEventListener("keydown", (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      moveTo(output.step + ARROWS[event.key] * Math.sign(steps.at(-1) - steps[0]));
    });
  }
}

function curveChart(output, width, height, curves, description) {
  const across = between(extent(output.steps));
  const up = between(padded(extent(curves.flat())));
  const made = chart({ width, height, across, up, description, margins: { bottom: 38 } });
  const xs = output.steps.map(made.x);
  made.root.append(
    label("middle title", made.box.x + made.box.width / 2, height - 4, output.along),
  );
  return {
    ...made,
    xs,
    along: (curve) =>
      through(
        xs,
        curve.map((own) => made.y(own ?? NaN)),
      ),
  };
}

function drawCurves(point) {
  for (const card of findAll("[data-curve]")) {
    const [output, host] = [outputs[card.dataset.curve], find(".plot", card)];
    const [means, reaches] = [Array.from(output.predict(point)), reachesOf(output, point)];
    const known = output.observed.filter(Boolean);
    const behind = known.filter((_, at) => (at * GOLDEN) % 1 < MOST_RUNS_BEHIND / known.length);
    const picked = output.observed[state.run] ?? [];
    const { root, area, xs, y, box, along } = curveChart(
      ...[output, widthOf(host), 280, [...behind, picked, means]],
      `${output.name} along ${output.along}, at the design`,
    );
    const [lows, highs] = [-1, 1].map((sign) =>
      means.map((own, k) => y(own + sign * widened(output, reaches[k], own, k))),
    );
    area.append(
      path("others", behind.map(along).join("")),
      path("band", bandOf(xs, lows, highs)),
      path("line", along(means)),
      path("observed", along(picked)),
      path("here", `M${xs[output.step]} ${box.y}v${box.height}`),
    );
    root.append(path("design", dotAt(xs[output.step], y(means[output.step]))));
    host.replaceChildren(root);
    find(".step", card).textContent = output.steps[output.step];
    find("[type=range]", card).setAttribute("aria-valuetext", output.steps[output.step]);
  }
}
