// A browser allows only a few 3D plots at once, so each is a picture until it is clicked.
const options = { displayModeBar: false, responsive: true };

async function freeze(box, data, layout) {
  const picture = new Image();
  picture.src = await Plotly.toImage(box, { format: "png", width: box.clientWidth, height: layout.height, scale: 2 });
  Object.assign(picture, { className: "still", alt: "Response surface", title: "Click to turn it" });
  picture.onclick = () => (picture.remove(), Plotly.newPlot(box, data, layout, options));
  Plotly.purge(box);
  box.append(picture);
}

// One plot at a time, so that the page answers while the rest are drawn.
(async () => {
  const plots = [...document.querySelectorAll(".plot")].map((box) => ({ box, ...JSON.parse(box.textContent) }));
  plots.sort((a, b) => !!a.layout.scene - !!b.layout.scene); // 3D plots are slow, so they come last
  for (const { box, data, layout } of plots) {
    await Plotly.newPlot(box, data, layout, options);
    if (layout.scene) await freeze(box, data, layout).catch(() => {}); // without WebGL, Plotly's own message stays
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
})();
