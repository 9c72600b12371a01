// The timer for Play. While the steps are playing, it asks Python for each next step.

const PACE = 1100; // milliseconds a step

export default function mount(root, { send }) {
  let timer;
  root.className = "knn-empty";
  return {
    draw({ playing }) {
      clearInterval(timer);
      if (playing) timer = setInterval(() => send({}), PACE);
    },
    destroy: () => clearInterval(timer),
  };
}
