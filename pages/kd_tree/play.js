// The clock behind Play: while Python says that it is playing, it asks for the next step.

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
