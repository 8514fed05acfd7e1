// Keeps the answers to a chapter's quiz, each under its question's text.

import { workReminder } from "./backup.js";
import { book } from "./built/book.js";
import { load, save, storageWarning } from "./storage.js";
import { isAt, quizKey } from "./work.js";

const inputsOf = (form) => [...form.querySelectorAll("input")];
const questionOf = (form) => form.querySelector("legend").textContent.replace(/^\d+\. /, "");
const propertyOf = (input) => (input.type === "radio" ? "checked" : "value");

function restore(form, values) {
  if (values?.length !== inputsOf(form).length) return;
  inputsOf(form).forEach((input, k) => (input[propertyOf(input)] = values[k]));
  form.querySelector("button").click();
}

export function keepQuiz() {
  const quiz = document.querySelector("scanedu-quiz");
  const chapter = book.chapters.find((each) => isAt(each, location));
  if (!quiz || !chapter) return;
  const key = quizKey(chapter);
  const forms = [...quiz.shadowRoot.querySelectorAll("form")];
  quiz.after(storageWarning(key), workReminder(() => load(key) !== null));

  for (const form of forms) {
    restore(form, load(key)?.answers?.[questionOf(form)]?.values);
    form.addEventListener("scanedu-answered", ({ detail: { right } }) => {
      const values = inputsOf(form).map((input) => input[propertyOf(input)]);
      const answers = { ...load(key)?.answers, [questionOf(form)]: { values, right } };
      save(key, { total: forms.length, answers });
    });
  }
}
