// One plot at a time, so that the page answers while the rest are drawn.
(async () => {
  for (const box of document.querySelectorAll(".plot")) {
    const { data, layout } = JSON.parse(box.firstElementChild.textContent);
    await Plotly.newPlot(box, data, layout, { displayModeBar: false, responsive: true });
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
})();
