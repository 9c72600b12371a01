// Plotly's marker symbols as SVG paths of radius about 1, for what is drawn without Plotly.

function polygon(radii, repeats, turn = 0) {
  const count = radii.length * repeats;
  const corners = Array.from({ length: count }, (_, at) => {
    const [reach, angle] = [radii[at % radii.length], 2 * Math.PI * (at / count + turn)];
    return [reach * Math.sin(angle), -reach * Math.cos(angle)].map((part) => part.toFixed(2));
  });
  return `M${corners.join("L")}Z`;
}

export const SYMBOLS = {
  circle: "M1,0A1,1 0 1 1 -1,0A1,1 0 1 1 1,0Z",
  square: polygon([1.27], 4, 1 / 8),
  diamond: polygon([1.3], 4),
  "triangle-up": polygon([1.35], 3),
  cross: "M-.4,-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8Z",
  x:
    "M0,-.57l.57,-.57l.57,.57l-.57,.57l.57,.57l-.57,.57l-.57,-.57l-.57,.57l-.57,-.57" +
    "l.57,-.57l-.57,-.57l.57,-.57Z",
  "triangle-down": polygon([1.35], 3, 1 / 2),
  star: polygon([1.45, 0.62], 5),
  // For legends.
  line: "M-1.5,-.3h3v.6h-3Z",
  dashes: "M-1.5,-.3h1.2v.6h-1.2ZM.3,-.3h1.2v.6h-1.2Z",
  ring: "M1.3,0A1.3,1.3 0 1 1 -1.3,0A1.3,1.3 0 1 1 1.3,0M1,0A1,1 0 1 0 -1,0A1,1 0 1 0 1,0Z",
};
