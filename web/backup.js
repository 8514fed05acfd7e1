// The reader's work as a file, and back again.

import { book } from "./built/book.js";
import { download } from "./built/dom.js";
import { notebookOf, readNotebook } from "./notebook.js";
import { noteDownload, reminder } from "./reminder.js";
import { isSaved, load, save } from "./storage.js";
import { answerKey, asideKey, keepVerdict, latestPass, quizKey, verdictOn } from "./work.js";

export const EXERCISES = book.chapters.flatMap((chapter) => chapter.exercises);
export const WORK = "work"; // the key of its downloads

export const counted = (number, thing, things = `${thing}s`) => `${number} ${number === 1 ? thing : things}`;

function ownAnswers() {
  const pairs = EXERCISES.map(({ name, starter }) => [name, load(answerKey(name)) ?? starter, starter]);
  return new Map(pairs.filter(([, text, starter]) => text !== starter));
}

// An editor that has been reset still has the answer that passed.
function answersToSave() {
  const own = ownAnswers();
  const pairs = EXERCISES.map(({ name }) => [name, own.get(name) ?? latestPass(name)?.source]);
  return new Map(pairs.filter(([, text]) => text !== undefined));
}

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
  const verdicts = Object.fromEntries([...answers].map(([name, text]) => [name, verdictOn(name, text)]));
  const quizzes = ownQuizzes();
  try {
    download("my-scan-work.ipynb", "application/x-ipynb+json", await notebookOf(answers, { verdicts, quizzes }));
  } catch (error) {
    return `The notebook could not be made (${error.message}). Check your connection, and try again.`;
  }
  noteDownload(WORK);
  return `The notebook has ${listed(answers.size, Object.keys(quizzes).length)}.`;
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

// The answer may have been edited in the notebook since its verdict.
function takeAnswer(name, text, verdict, own) {
  if (own !== undefined && own !== text) save(asideKey(answerKey(name)), own);
  save(answerKey(name), text);
  const fits = verdict?.source === text && ["passed", "failed"].includes(verdict.status);
  if (fits && !verdictOn(name, text)) keepVerdict(name, verdict);
}

// Gives a sentence on what it has done, and the names of the exercises whose answers it took.
export async function loadWork(file) {
  let found;
  try {
    found = readNotebook(await file.text());
  } catch {
    return { said: `${file.name} is not a notebook. Nothing has changed.`, taken: [] };
  }
  const { answers, progress } = found;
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
  for (const name of taken) takeAnswer(name, answers.get(name), progress?.verdicts?.[name], own.get(name));
  for (const chapter of quizzed) takeQuiz(chapter, progress.quizzes[chapter.page]);

  if (![...taken.map(answerKey), ...quizzed.map(quizKey)].every(isSaved)) {
    const said = "The browser's storage is full or blocked, so not all your work could be loaded. Keep the notebook.";
    return { said, taken: [] };
  }
  const remark = kept.length ? `, and kept ${kept.length} of yours` : "";
  return { said: `Loaded ${listed(taken.length, quizzed.length)}${remark}.`, taken };
}
