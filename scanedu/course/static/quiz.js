// A quiz. Each question is a form, so the keyboard works as it does anywhere.

const WORD = /[a-z]{2,}(\/[a-z]+)?/gi;
const CHANGING = ["not", "no", "half", "log", "times", "over", "thousand", "million", "billion"]; // what a number means

const sameNumbers = (a, b) => a.length === b.length && a.every((number, k) => Math.abs(number - b[k]) < 0.01);

// Each kind of question gives its fields, and a function that returns [whether it is right, the reason].
function choice({ options }) {
  const buttons = options.map(() => html("input", { type: "radio", name: "option" }));
  const judge = () => {
    const chosen = options[buttons.findIndex((button) => button.checked)];
    if (!chosen) throw new Error("Choose an answer first.");
    return [chosen.right, chosen.why];
  };
  return [options.map(({ text }, k) => html("label", {}, buttons[k], html("span", {}, withCode(text)))), judge];
}

// "4n" is the natural way to write 4, where the answer is a multiple of n. So are "200 GB/s" and "tile 2", if the question
// has those words, and a table's rows in brackets.
function readAnswer({ unit, text: asked }, typed) {
  const wordsOf = (text) => text.toLowerCase().match(WORD) ?? [];
  const known = new Set(["and", ...wordsOf(asked).flatMap((word) => [word, `${word}s`, word.replace(/s$/, "")])]);
  let text = unit ? typed.replace(new RegExp(`(\\d)\\s*[*×·]?\\s*${unit}\\b`, "gi"), "$1") : typed;
  text = text.replace(WORD, (word) => (known.has(word.toLowerCase()) && !CHANGING.includes(word.toLowerCase()) ? " " : word));
  return parseNumbers(text.replace(/[\])]\s*[,;]?\s*[[(]/g, ", ").replace(/^\s*[[(]\s*([[(].*[\])])\s*[\])]\s*$/s, "$1"));
}

function judgeNumbers({ answer, traps, why }, typed) {
  if (sameNumbers(typed, answer)) return [true, why];
  const trap = traps.find((each) => sameNumbers(typed, each.answer));
  if (trap) return [false, trap.why];
  if (typed.length !== answer.length) return [false, `The answer has ${answer.length} number${answer.length > 1 ? "s" : ""}. ${why}`];
  const first = answer.findIndex((number, k) => !sameNumbers([number], [typed[k]]));
  return [false, answer.length > 1 ? `Your number ${first + 1}, ${typed[first]}, is the first wrong one. ${why}` : why];
}

const textField = (label) => html("input", { type: "text", autocomplete: "off", spellcheck: false, "aria-label": label });

function prediction(question) {
  const input = textField("Your answer");
  return [input, () => judgeNumbers(question, readAnswer(question, input.value))];
}

function level(question) {
  const { before, blanks } = question;
  const inputs = blanks.map((k) => textField(`Cell ${k}`));
  const after = before.map((value, k) => inputs[blanks.indexOf(k)] ?? html("span", { class: "kept" }, value));
  const indices = before.map((_, k) => html("small", {}, k));
  const grid = html("div", { class: "level", style: `--cells: ${before.length}` }, indices, before.map((value) => html("span", {}, value)), after);
  const judge = () => {
    const typed = inputs.map((input) => {
      input.ariaInvalid = "true"; // in case it holds no number
      const numbers = parseNumbers(input.value);
      input.ariaInvalid = null;
      return numbers;
    });
    inputs.forEach((input, k) => (input.ariaInvalid = sameNumbers(typed[k], [question.answer[k]]) ? null : "true"));
    return judgeNumbers(question, typed.flat());
  };
  return [grid, judge];
}

function ask(question, k) {
  const [fields, judge] = (question.options ? choice : question.blanks ? level : prediction)(question);
  const reply = html("p", { role: "status" });
  const say = (kind, start, text) => fill(reply, { class: kind }, []).replaceChildren(html("b", {}, start), " ", ...withCode(text));
  const onsubmit = (event) => {
    event.preventDefault();
    try {
      const [right, why] = judge();
      say(right ? "right" : "wrong", right ? "✓ Right." : "✗ Not yet.", why);
      reply.dispatchEvent(new CustomEvent("scanedu-answered", { bubbles: true, detail: { right } }));
    } catch (error) {
      say("wrong", "", error.message);
    }
  };
  // A sandboxed frame, such as Colab's, may refuse to submit a form, so clicks and Enter are taken directly.
  const onkeydown = (event) => event.key === "Enter" && event.target.matches("input") && onsubmit(event);
  const reveal = () => say("", "Answer:", `${question.answer.join(", ")}. ${question.why}`);
  const buttons = [html("button", { type: "button", onclick: onsubmit }, "Check")];
  if (question.answer) buttons.push(html("button", { type: "button", onclick: reveal }, "Show the answer"));
  const legend = html("legend", {}, html("b", {}, `${k + 1}. `), withCode(question.text));
  // A reply is about the answer as it was.
  const oninput = ({ target }) => {
    target.ariaInvalid = null;
    reply.replaceChildren();
  };
  return html("form", { onkeydown, oninput }, html("fieldset", {}, legend, fields, html("div", { class: "buttons" }, buttons), reply));
}

defineElement("scanedu-quiz", (questions) => html("div", { class: "frame" }, questions.map(ask)));
