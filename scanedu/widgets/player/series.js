// Live controls replace a player with a new one of the same series, which carries on where the reader was.

/* exported carryOn */

const LATEST = new Map(); // for each series: its player, and the values with which that one's fields began

function fieldsOf(player) {
  const labels = [...player.form.element.querySelectorAll("label")];
  return new Map(labels.map((label) => [label.firstChild.textContent, label.lastChild]));
}

function enter(player, field, value) {
  const [before, run] = [field.value, player.preset];
  const send = () => field.dispatchEvent(new Event(field.options ? "change" : "input"));
  field.value = value;
  if (field.value === value) send();
  if (field.value === value && field.getAttribute("aria-invalid") !== "true" && player.preset === run) return;
  field.value = before; // it does not suit the new run
  send();
}

function carryOn(player) {
  const { series } = player.scene;
  if (!series) return;
  const earlier = LATEST.get(series);
  const fields = fieldsOf(player);
  const began = new Map([...fields].map(([name, field]) => [name, field.value]));
  LATEST.set(series, { player, began });
  if (!earlier) return;

  // The numbers come first in the form, but last here, as choosing an operator can reset them.
  for (const [name, { value }] of [...fieldsOf(earlier.player)].reverse()) {
    if (fields.has(name) && value !== earlier.began.get(name)) enter(player, fields.get(name), value);
  }
  const { step, frames } = earlier.player;
  if (step !== null) player.transport.seek(step > 0 && step === frames - 1 ? Infinity : step);
}
