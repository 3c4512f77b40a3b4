// The map's colours, pixel by pixel, between the points at which the models were asked.

const DOTS = 1.5; // for each of the page's pixels, so that edges are sharp in print
const [WHITE, VERMILION, SLATE] = [
  [255, 255, 255],
  [196, 70, 0],
  [150, 153, 160],
];

/** For each pixel along an axis: the point before it, the next, and how far it is towards that. */
function neighbours([input, values], place, from, count) {
  const places = values.map(place);
  return upTo(count).map((pixel) => {
    const at = from + (pixel + 0.5) / DOTS;
    const exact = interpolated(values, upTo(values.length), place.valueAt(at));
    const index = input.levels ? Math.round(exact) : exact;
    return [Math.floor(index), Math.min(Math.floor(index) + 1, places.length - 1), index % 1];
  });
}

/** An image of the output's contours, with the regions that break a limit, fail or have no run. */
function* painted({ x, y, box }, across, up, fields, levels) {
  const [width, height] = [box.width, box.height].map((size) =>
    Math.max(Math.round(size * DOTS), 1),
  );
  const [columns, rows] = [neighbours(across, x, box.x, width), neighbours(up, y, box.y, height)];
  const [image, count] = [new ImageData(width, height), across[1].length];
  const colours = upTo(levels.length + 1).map((k) => shade(k / levels.length));
  const isBroken = new Uint8Array(width * height);
  for (const [row, [below, above, v]] of rows.entries()) {
    const lineOf = (field) => {
      const line = across[1].map(
        (_, k) => (1 - v) * field[below * count + k] + v * field[above * count + k],
      );
      return columns.map(([left, right, u]) => (1 - u) * line[left] + u * line[right]);
    };
    const [value, remote, success] = [fields.value, fields.remote, fields.success].map(lineOf);
    const margins = fields.margins.map(lineOf);
    for (let column = 0, at = row * width; column < width; column++, at++) {
      let level = 0;
      while (value[column] >= levels[level]) level++;
      let colour = colours[level];
      if (remote[column] > 0.5) colour = mixed(colour, WHITE, (column - row) & 8 ? 0.85 : 0.6);
      if (success[column] < 0.5) colour = mixed(colour, SLATE, 0.85);
      isBroken[at] = margins.some((own) => own[column] < 0);
      const isEdge = (back) => isBroken[at] !== isBroken[at - back];
      if ((column > 2 && isEdge(3)) || (row > 2 && isEdge(3 * width))) colour = VERMILION;
      else if (isBroken[at] && success[column] >= 0.5 && (column + row) % 14 < 2)
        colour = mixed(colour, VERMILION, 0.8);
      for (let part = 0; part < 4; part++)
        image.data[4 * at + part] = part < 3 ? colour[part] : 255;
    }
    yield;
  }
  const canvas = html("canvas", { width, height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas.toDataURL();
}

const mixed = (one, other, share) => one.map((part, k) => part + share * (other[k] - part));
