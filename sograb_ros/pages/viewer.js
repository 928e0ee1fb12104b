// Draws each viewer's chosen shape. `uirevision` keeps the viewpoint when the choice changes.
for (const viewer of document.querySelectorAll(".viewer")) {
  const [choice, canvas, source] = viewer.children;
  const {shapes, reach, coloraxis} = JSON.parse(source.textContent);
  const axis = name => ({title: {text: `${name} (mm)`}, range: [-reach, reach], showspikes: false});
  const layout = {
    coloraxis,
    uirevision: "kept",
    showlegend: false,
    margin: {l: 0, r: 0, t: 0, b: 0},
    scene: {
      xaxis: axis("x"),
      yaxis: axis("y"),
      zaxis: axis("z"),
      aspectmode: "cube",
      camera: {eye: {x: 0.9, y: -2, z: 0.9}},
    },
  };
  const options = {displaylogo: false, responsive: true, modeBarButtons: [["toImage", "resetCameraDefault3d"]]};
  choice.onchange = () => Plotly.react(canvas, shapes[choice.selectedIndex], layout, options);
  // Without a graphics card the first drawing takes seconds, so it waits until it is looked at.
  const watcher = new IntersectionObserver(changes => {
    if (changes.some(change => change.isIntersecting)) {
      watcher.disconnect();
      choice.onchange();
    }
  });
  watcher.observe(canvas);
}
