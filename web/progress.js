// The progress page: what is done, and the reader's work as a file.

import { counted, downloadWork, EXERCISES, hasWork, loadWork, WORK } from "./backup.js";
import { book } from "./built/book.js";
import { html } from "./built/dom.js";
import { ask, CHECK_SECONDS } from "./python.js";
import { reminder } from "./reminder.js";
import { load, onChange } from "./storage.js";
import { addressOf, answerKey, countPassed, keepVerdict, quizKey, statusOf } from "./work.js";

const SIGNS = { passed: "✓", failed: "✗", edited: "✎", "not started": "○" };
const WORDS = { passed: "passed", failed: "failed", edited: "not checked yet", "not started": "not started" };

const shownStatus = ({ name, starter }) => (load(answerKey(name)) === starter ? "not started" : statusOf(name));

function exerciseItem(chapter, exercise) {
  const { name, title } = exercise;
  const status = shownStatus(exercise);
  const sign = html("span", { role: "img", "aria-label": WORDS[status], title: WORDS[status] }, SIGNS[status]);
  const link = html("a", { href: `${addressOf(chapter)}#exercise-${name}` }, title);
  return html("li", { "data-status": status }, sign, link);
}

function quizResult(chapter) {
  const quiz = load(quizKey(chapter));
  if (!quiz?.answers) return "Quiz: not tried";
  const right = Object.values(quiz.answers).filter((answer) => answer.right).length;
  return `Quiz: ${right} of ${quiz.total} right`;
}

function overview() {
  const passed = book.chapters.map(countPassed).reduce((sum, count) => sum + count);
  const cards = book.chapters.map((chapter) =>
    html(
      "div",
      { class: "chapter" },
      html("a", { href: addressOf(chapter) }, chapter.title),
      html("ul", {}, chapter.exercises.map((exercise) => exerciseItem(chapter, exercise))),
      html("small", {}, quizResult(chapter)),
    ),
  );
  return [
    html("p", { class: "total" }, `${passed} of ${EXERCISES.length} exercises passed`),
    html("progress", { value: passed, max: EXERCISES.length, "aria-label": "Exercises passed" }),
    html("div", { class: "chapters" }, cards),
  ];
}

const isUnchecked = (name) => statusOf(name) === "edited";
const unchecked = () => EXERCISES.filter((exercise) => shownStatus(exercise) === "edited").map(({ name }) => name);

// Gives false if Python did not start, in which case no other check will.
async function checkOne(name) {
  const source = load(answerKey(name));
  let timer;
  const onStart = () => (timer = setTimeout(() => job.stop("It takes too long."), CHECK_SECONDS * 1000));
  const job = ask({ exercise: name, source }, { onStart, onPrint() {} });
  try {
    keepVerdict(name, { ...JSON.parse(await job.reply), source });
  } catch {
    return timer !== undefined;
  } finally {
    clearTimeout(timer);
  }
  return true;
}

async function checkAll(names, say) {
  for (const [k, name] of names.entries()) {
    say(`Checking ${k + 1} of ${names.length}…`);
    if (isUnchecked(name) && !(await checkOne(name))) return say("Python could not be loaded. Check your connection.");
  }
  const left = names.filter(isUnchecked).length;
  say(left ? `${counted(left, "check")} did not end. Look for an endless loop.` : "");
}

export function setUp(element) {
  const status = html("p", { role: "status" });
  const checking = html("p", { "aria-live": "polite" });
  const check = (names) => book.downloads && checkAll(names, (text) => (checking.textContent = text));

  const chooser = html("input", { type: "file", accept: ".ipynb,.json", hidden: "", "aria-label": "A notebook" });
  chooser.onchange = async () => {
    const { said, taken } = await loadWork(chooser.files[0]);
    status.textContent = said;
    chooser.value = ""; // or the same file could not be chosen again
    check(taken.filter(isUnchecked));
  };
  const saveFile = async () => (status.textContent = await downloadWork());
  const checkButton = html("button", { type: "button", onclick: () => check(unchecked()) }, "Check the unchecked");
  const buttons = html(
    "div",
    { class: "buttons" },
    html("button", { type: "button", class: "primary", onclick: saveFile }, "Download my work"),
    html("button", { type: "button", onclick: () => chooser.click() }, "Load my work"),
    checkButton,
    chooser,
  );

  const list = html("div");
  const update = () => {
    list.replaceChildren(...overview());
    checkButton.hidden = !book.downloads || !unchecked().length;
  };
  update();
  onChange(update);
  element.replaceChildren(buttons, reminder({ key: WORK, hasWork }), status, checking, list);
}
