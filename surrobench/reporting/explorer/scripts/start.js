// Sets the page going.

function drawAll() {
  drawRuns();
  drawAgreement();
  redraw();
}

state.point = startingPoint();
addControls();
addCurves();
addMap();
if (runs.X.length) addFilters();
for (const link of findAll("[data-run]")) {
  link.addEventListener("click", () => pickRun(Number(link.dataset.run)));
}
for (const link of findAll("[data-design]")) {
  link.addEventListener("click", () => setDesign(JSON.parse(link.dataset.design)));
}
showControls();
drawAll();

let pageWidth = document.body.clientWidth;
addEventListener("resize", () => {
  if (pageWidth !== (pageWidth = document.body.clientWidth)) drawAll();
});
