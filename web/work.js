// What is stored of an exercise and of a quiz, and how far the reader has come.

import { load, save, SITE } from "./storage.js";

const MOST_ASIDE = 20; // versions of one text

export const answerKey = (name) => `answer:${name}`; // the text in the editor
export const downloadKey = (key) => `downloaded:${key}`; // when that was last saved as a file
export const quizKey = (chapter) => `quiz:${chapter.page}`; // {total, answers: {question: {values, right}}}
export const asideKey = (key) => `aside:${key}`; // the texts that a button or a loaded file has replaced
const bestKey = (name) => `best:${name}`; // {share, elements, device, source}, of the fastest answer
const verdictKey = (name) => `verdict:${name}`; // the latest verdict, with the text that it judged
const passKey = (name) => `pass:${name}`; // the latest that passed, once another has taken its place

export const addressOf = (chapter) => new URL(chapter.path, SITE);

// Some hosts leave out ".html".
export function isAt(chapter, address) {
  const bare = (url) => new URL(url).pathname.replace(/\.html$/, "");
  return bare(addressOf(chapter)) === bare(address);
}

export const asideOf = (key) => [load(asideKey(key))].flat().filter((text) => typeof text === "string");
export const keepAside = (key, texts) => save(asideKey(key), [...new Set(texts)].slice(0, MOST_ASIDE));

export const verdictsOf = (name) => [load(verdictKey(name)), load(passKey(name))].filter(Boolean);

export const latestVerdict = (name) => load(verdictKey(name));
export const latestPass = (name) => verdictsOf(name).find(({ status }) => status === "passed");
export const verdictOn = (name, text) => verdictsOf(name).find(({ source }) => source === text);

// A slow check may end after another tab has changed the answer, and checked that. It must not replace that verdict.
export function keepVerdict(name, verdict) {
  const kept = { ...verdict, scene: null, profile: null }; // those are too large, so they come back only with the next check
  const answer = load(answerKey(name));
  if (verdict.source !== answer && verdictOn(name, answer)) {
    if (verdict.status === "passed" && statusOf(name) !== "passed") save(passKey(name), kept);
    return;
  }
  const pass = latestPass(name);
  save(passKey(name), verdict.status === "passed" || pass?.source === verdict.source ? null : (pass ?? null));
  save(verdictKey(name), kept);
}

export const bestOf = (name) => load(bestKey(name));

// A short input may lie in the cache, so a share that was timed on a longer one always takes its place.
export function keepIfBest(name, found) {
  const isWhole = found?.share > 0 && found.elements > 0 && typeof found.source === "string";
  const best = bestOf(name);
  const isBetter = () => found.elements > best.elements || (found.elements === best.elements && found.share > best.share);
  if (isWhole && (!best || isBetter())) save(bestKey(name), found);
}

// "passed", "failed", "edited" if no verdict is about the present text, or "not started".
export function statusOf(name) {
  const answer = load(answerKey(name));
  if (answer === null) return "not started";
  return verdictOn(name, answer)?.status ?? "edited";
}

export const countPassed = (chapter) => chapter.exercises.filter(({ name }) => statusOf(name) === "passed").length;
