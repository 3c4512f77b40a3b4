// Each run beside what a model predicted that had not seen it.

function drawAgreement() {
  for (const host of findAll("[data-agreement]")) {
    const output = outputs[host.dataset.agreement];
    host.replaceChildren(...(output.steps ? heldOutCurves : heldOutPoints)(output, widthOf(host)));
  }
}

function heldOutPoints(output, width) {
  const range = between(padded(extent([...output.observed, ...output.heldOut])));
  const { root, area, x, y, box } = chart({
    ...{ width, height: Math.min(width, 300), across: range, up: range },
    margins: { top: 20, bottom: 38 },
    description: `${output.name}: predicted against observed`,
  });
  const placeOf = (run) => [x(output.observed[run] ?? NaN), y(output.heldOut[run] ?? NaN)];
  const dotsOf = (some) => some.map((run) => dotAt(...placeOf(run))).join("");
  area.append(
    path("axis", `M${box.x} ${box.y + box.height}l${box.width} ${-box.height}`),
    path("points", dotsOf(upTo(runs.X.length))),
    path("worst", dotsOf(output.worst)),
  );
  const named = [];
  for (const run of output.worst) {
    const [left, top] = placeOf(run);
    if (named.every(([a, b]) => Math.abs(a - left) > 30 || Math.abs(b - top) > 12)) {
      const isLeft =
        output.heldOut[run] > output.observed[run] ? left > box.x + 30 : left > width - 44;
      root.append(
        label(
          `haloed strong ${isLeft ? "end" : ""}`,
          left + (isLeft ? -7 : 7),
          top + 4,
          runs.rows[run],
        ),
      );
      named.push([left, top]);
    }
  }
  root.append(
    label("title", box.x, 12, "Predicted"),
    label("middle title", box.x + box.width / 2, box.y + box.height + 34, "Observed"),
  );
  return [root];
}

function heldOutCurves(output, width) {
  const across = width > 700 ? output.examples.length : 1;
  return output.examples.map(({ run, kind, heldOut }) => {
    const [title, curves] = [
      `${kind}: ${DATA.noun} ${runs.rows[run]}`,
      [output.observed[run], heldOut],
    ];
    const { root, area, box, along } = curveChart(output, width / across, 220, curves, title);
    area.append(path("observed", along(curves[0])), path("line", along(heldOut)));
    root.append(label("haloed title", box.x + 4, 16, title));
    root.style.width = `${100 / across}%`;
    return root;
  });
}
