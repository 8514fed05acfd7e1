// The fields above a player: the ready-traced run, the numbers, the operator, and what the cells show.

const field = (name, control, kind = "") => html("label", { class: kind }, html("span", {}, name), control);

// Calls changed() after each change to `state`: {preset, numbers and operator (null while as recorded), ranges, and
// isRefused if the fields hold something that the picture does not show}.
function makeForm(scene, changed) {
  const state = { preset: scene.presets[scene.chosen], numbers: null, operator: null, ranges: Boolean(scene.ranges), isRefused: false };
  const element = html("div", { class: "form" });
  const first = () => state.preset.panels[0];
  const recorded = () => recordedValues(first()).slice(0, first().inputs);

  const settings = Object.entries(state.preset.settings).map(([name, value]) => {
    const options = new Set(scene.presets.map((preset) => String(preset.settings[name])));
    const control = select([...options].map((option) => [option, option]), value, choosePreset);
    element.append(field(name.replaceAll("_", " "), control));
    return { name, control };
  });

  const message = html("p", { class: "message", id: "message", role: "alert" });
  const numbers = html("textarea", { rows: 1, spellcheck: false, "aria-describedby": "message", oninput: readNumbers });
  numbers.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault()); // a pasted column may have lines
  const own = knowsAll() ? [] : [["", `${first().operator} (as recorded)`]];
  const known = Object.entries(OPERATORS).map(([name, { note }]) => [name, note ? `${name} ${note}` : name]);
  const operator = select([...own, ...known], own.length ? "" : first().operator, readNumbers);

  function knowsAll() {
    return state.preset.panels.every((panel) => panel.cells && panel.operator === first().operator && knowsOperator(panel));
  }

  function resetNumbers() {
    if (!first().cells) return;
    numbers.value = recorded().map((value, k) => state.numbers?.[k] ?? value).join(", "); // the reader's own are kept
    if (state.numbers) return readNumbers();
    complain("");
    numbers.disabled = !operator.value;
  }

  function choosePreset() {
    state.preset = scene.presets.find((preset) => settings.every(({ name, control }) => String(preset.settings[name]) === control.value));
    if (state.isRefused || state.numbers?.length !== first().inputs) resetNumbers();
    changed();
  }

  // The run that differs from the present one in as few settings as possible, and has that many inputs.
  function presetFor(count) {
    const differences = (preset) => settings.filter(({ name }) => preset.settings[name] !== state.preset.settings[name]).length;
    const [nearest] = scene.presets.filter((preset) => preset.panels[0].inputs === count).sort((a, b) => differences(a) - differences(b));
    if (nearest) return nearest;
    const lengths = scene.presets.map((preset) => preset.panels[0].inputs);
    const [least, most] = [Math.min(...lengths), Math.max(...lengths)];
    const elsewhere = least === most ? " The player under “Any length”, in chapter 3a, takes 1 to 16." : "";
    throw new Error(`That makes ${count}, but the kernel was recorded on ${least === most ? least : `${least} to ${most}`} numbers.${elsewhere}`);
  }

  function complain(text) {
    message.textContent = text && `${text} The greyed picture is the old one.`;
    state.isRefused = Boolean(text);
    numbers.setAttribute("aria-invalid", Boolean(text));
  }

  function readNumbers() {
    if (!operator.value) {
      state.numbers = state.operator = null;
      resetNumbers();
      return changed();
    }
    numbers.disabled = false;
    try {
      const typed = parseNumbers(numbers.value);
      if (OPERATORS[operator.value].integers && !typed.every(Number.isInteger)) throw new Error(`“${operator.value}” needs whole numbers.`);
      Object.assign(state, { preset: presetFor(typed.length), numbers: typed, operator: operator.value });
    } catch (error) {
      complain(error.message);
      return changed();
    }
    for (const { name, control } of settings) control.value = state.preset.settings[name];
    complain("");
    changed();
  }

  if (first().cells) {
    if (state.preset.panels.every((panel) => panel.replayable && panel.inputs === first().inputs)) {
      element.append(field("numbers", numbers, "wide"), field("operator", operator));
      resetNumbers();
    }
    const show = select([["", "values"], ["ranges", "index ranges"]], scene.ranges ? "ranges" : "", () => {
      state.ranges = Boolean(show.value);
      changed();
    });
    if (first().operator) element.append(field("cells show", show));
    element.append(message);
  }

  function choose(name, value) {
    settings.find((setting) => setting.name === name).control.value = value;
    choosePreset();
  }
  return { element, state, choose };
}
