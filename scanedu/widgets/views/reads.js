// The reads view: a grid, in which each cell that the thread has read is marked.

/* global VIEWS, makeGrid, setTense */

VIEWS.reads = ({ name, shape, values, reads }) => {
  const { element, boxes } = makeGrid(name, shape);
  boxes.forEach((box, i) => box.write(values[i]));

  function update(step) {
    boxes.forEach((box, i) => {
      box.element.classList.toggle("apply", reads.slice(0, step).includes(i));
      setTense(box.element, reads[step - 1] === i ? step : -1, step);
    });
  }
  return { element, update };
};
