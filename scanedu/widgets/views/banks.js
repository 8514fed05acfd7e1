// The banks view: each lane stands on the bank that it asks for. The tallest stack is the number of passes.

VIEWS.banks = ({ frames }) => {
  const [left, pitch, level] = [50, 24, 14];
  const worst = frames.reduce((a, b) => (b.passes > a.passes ? b : a));
  const floor = 6 + level * worst.passes;
  const x = (bank) => left + pitch * (bank + 0.5);
  const element = canvas(x(32), floor + (frames.length > 1 ? 80 : 22), "The bank of shared memory that each lane asks for");

  const stacks = (frame) =>
    frame.stacks.map((lanes, bank) =>
      lanes.map((lane, height) => {
        const box = valueBox(x(bank), floor - level * (height + 0.5), pitch - 2, level - 1, height ? "apply conflict" : "apply");
        box.write(String(lane), "", `lane ${lane}`);
        return box.element;
      }),
    );

  const shadow = svg("g", { class: "shadow" }, stacks(worst));
  const lanes = svg("g");
  element.append(shadow, lanes, svg("path", { class: "wire", d: `M${left} ${floor + 2} H${x(31.5)}` }));
  for (let bank = 0; bank < 32; bank++) element.append(svg("text", { class: "index", x: x(bank), y: floor + 12 }, bank));
  const labels = { lane: floor - level / 2, bank: floor + 12 };
  if (frames.length > 1) labels["The passes that each step of the kernel takes:"] = floor + 41;
  for (const [name, y] of Object.entries(labels)) element.append(svg("text", { class: "row", x: 0, y }, name));

  // Below the banks: the passes of every step.
  const room = (32 * pitch) / frames.length;
  const steps = frames.map((frame, k) => {
    const box = valueBox(left + room * (k + 0.5), floor + 64, Math.min(room - 3, 40), 22, "copy");
    box.write(String(frame.passes), "", frame.title);
    return element.appendChild(box.element);
  });

  function update(step, { resting }) {
    lanes.replaceChildren(...stacks(frames[step]).flat());
    steps.forEach((box, k) => setTense(box, resting && k !== step ? -1 : k, step));
  }
  return { element, update };
};
