// The reader's work as a file, and back again.

import { book } from "./built/book.js";
import { download } from "./built/dom.js";
import { notebookOf, readNotebook } from "./notebook.js";
import { noteDownload, reminder } from "./reminder.js";
import { isSaved, load, save } from "./storage.js";
import { answerKey, asideOf, bestOf, keepAside, keepIfBest, keepVerdict, latestPass, quizKey, verdictOn, verdictsOf } from "./work.js";

export const EXERCISES = book.chapters.flatMap((chapter) => chapter.exercises);
export const WORK = "work"; // the key of its downloads

export const counted = (number, thing, things = `${thing}s`) => `${number} ${number === 1 ? thing : things}`;

function ownAnswers() {
  const pairs = EXERCISES.map(({ name, starter }) => [name, load(answerKey(name)) ?? starter, starter]);
  return new Map(pairs.filter(([, text, starter]) => text !== starter));
}

// For an editor that has been reset, it is the answer that passed, or else the version that was put aside.
function textToSave({ name, starter }) {
  const texts = [load(answerKey(name)), latestPass(name)?.source, ...asideOf(answerKey(name))];
  return texts.find((text) => typeof text === "string" && text !== starter);
}

function answersToSave() {
  const pairs = EXERCISES.map((exercise) => [exercise.name, textToSave(exercise)]);
  return new Map(pairs.filter(([, text]) => text !== undefined));
}

export const hasWorkOn = (name) => textToSave(EXERCISES.find((each) => each.name === name)) !== undefined;

function ownQuizzes() {
  const pairs = book.chapters.map((chapter) => [chapter.page, load(quizKey(chapter))]);
  return Object.fromEntries(pairs.filter(([, quiz]) => quiz));
}

export const hasWork = () => answersToSave().size > 0 || Object.keys(ownQuizzes()).length > 0;

const listed = (answers, quizzes) =>
  counted(answers, "answer") + (quizzes ? ` and ${counted(quizzes, "quiz", "quizzes")}` : "");

export async function downloadWork() {
  if (!hasWork()) return "There is no answer to download yet.";
  const answers = answersToSave();
  const historyOf = (name) => ({ verdicts: verdictsOf(name), aside: asideOf(answerKey(name)), best: bestOf(name) });
  const exercises = Object.fromEntries([...answers.keys()].map((name) => [name, historyOf(name)]));
  const quizzes = ownQuizzes();
  try {
    download("my-scan-work.ipynb", "application/x-ipynb+json", await notebookOf(answers, { exercises, quizzes }));
  } catch (error) {
    return `The notebook could not be made (${error.message}). Check your connection, and try again.`;
  }
  noteDownload(WORK);
  const changed = EXERCISES.filter(({ name }) => latestPass(name) && latestPass(name).source !== answers.get(name));
  const titles = changed.map(({ title }) => title).join("; ");
  const remark = titles && ` It has your latest text for these, not the one that passed: ${titles}.`;
  return `The notebook has ${listed(answers.size, Object.keys(quizzes).length)}.${remark}`;
}

export const workReminder = (hasWork) => reminder({ key: WORK, hasWork, label: "Download my work", download: downloadWork });

// Where the browser and the file have both answered a question, the browser's stays, unless only the file's is right.
function takeQuiz(chapter, quiz) {
  const own = load(quizKey(chapter));
  const answers = { ...own?.answers };
  for (const [question, answer] of Object.entries(quiz.answers)) {
    if (!Array.isArray(answer?.values)) continue;
    if (!answers[question] || (answer.right && !answers[question].right)) answers[question] = answer;
  }
  save(quizKey(chapter), { total: own?.total ?? quiz.total, answers });
}

// A verdict holds the text that it judged, so it gives no tick to an answer that has been edited in the notebook.
function takeAnswer(name, text, history, own) {
  const key = answerKey(name);
  const versions = [own, ...asideOf(key), history?.aside].flat();
  keepAside(key, versions.filter((each) => typeof each === "string" && each !== text));
  save(key, text);
  keepIfBest(name, history?.best);
  for (const verdict of [history?.verdicts].flat().reverse()) {
    const isWhole = typeof verdict?.source === "string" && ["passed", "failed"].includes(verdict.status);
    if (isWhole && !verdictOn(name, verdict.source)) keepVerdict(name, verdict);
  }
}

// Gives a sentence on what it has done, and the names of the exercises whose answers it took.
export async function loadWork(file) {
  let found;
  try {
    found = readNotebook(await file.text());
  } catch {
    return { said: `${file.name} is not a notebook. Nothing has changed.`, taken: [] };
  }
  const { answers, others, progress } = found;
  const offered = EXERCISES.filter(({ name, starter }) => answers.has(name) && answers.get(name) !== starter);
  const quizzed = book.chapters.filter(({ page }) => progress?.quizzes?.[page]?.answers);
  if (!offered.length && !quizzed.length) {
    return { said: `${file.name} has no answer to this book's exercises. Nothing has changed.`, taken: [] };
  }

  const own = ownAnswers();
  const clashing = offered.filter(({ name }) => own.has(name) && own.get(name) !== answers.get(name));
  const titles = clashing.map(({ title }) => title).join("\n");
  const question = `Replace your answers to these with the notebook's? Cancel keeps yours, and loads the rest.\n\n${titles}`;
  const kept = !clashing.length || confirm(question) ? [] : clashing;
  const taken = offered.filter((exercise) => !kept.includes(exercise)).map(({ name }) => name);
  for (const name of taken) takeAnswer(name, answers.get(name), progress?.exercises?.[name], own.get(name));
  for (const chapter of quizzed) takeQuiz(chapter, progress.quizzes[chapter.page]);

  if (![...taken.map(answerKey), ...quizzed.map(quizKey)].every(isSaved)) {
    const said = "The browser's storage is full or blocked, so not all your work could be loaded. Keep the notebook.";
    return { said, taken: [] };
  }
  const remark = kept.length ? `, and kept ${kept.length} of yours` : "";
  const left = others ? ` Left out: ${counted(others, "cell")} with no check line. Copy in what an answer needs.` : "";
  return { said: `Loaded ${listed(taken.length, quizzed.length)}${remark}.${left}`, taken };
}
