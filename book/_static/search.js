// The search page. A definition comes first, and then the pages that say most about the words, each with an excerpt.

/* global PASSAGES */

const BEFORE = 70;
const AFTER = 170;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A word matches from its start, in the singular, and with or without a hyphen. So "lookbacks" finds "look-back".
function patternOf(word) {
  const singular = word.replace(/(?<=\p{L}{2}[^s\P{L}])s(?=\P{L}*$)/iu, "");
  const parts = singular.match(/[\p{L}\p{N}]+(\+\+|#)?/gu) ?? [];
  const spelt = parts.map((part) => [...part].map((letter) => (letter === "+" ? "\\+" : letter)).join("-?"));
  return parts.length ? `(?<![\\p{L}\\p{N}])${spelt.join("[-_. ]?")}` : "";
}

function score({ heading, text, defines }, patterns) {
  const count = (where) => Math.min(...patterns.map((pattern) => where.match(new RegExp(pattern, "giu"))?.length ?? 0));
  const inPassage = count(`${heading} ${text}`);
  const asPhrase = patterns.length > 1 && new RegExp(patterns.join("\\p{L}*[- ]"), "iu").test(text) ? 20 : 0;
  if (heading === "Sources") return inPassage / 100; // titles of papers, and no explanation
  if (!count(heading)) return inPassage + asPhrase;
  if (defines) return 1000 - heading.length;
  return count(text) ? inPassage + asPhrase + 10 : inPassage;
}

// A page is listed once, by its best passage. Each definition that is asked for is listed by itself.
function ranked(patterns) {
  const results = new Map();
  for (const passage of PASSAGES) {
    const points = score(passage, patterns);
    if (!points) continue;
    const key = points > 500 ? passage.address : passage.page;
    const { best = passage, most = 0, total = 0 } = results.get(key) ?? {};
    results.set(key, { best: points > most ? passage : best, most: Math.max(most, points), total: total + points });
  }
  return [...results.values()].sort((a, b) => b.total - a.total).map(({ best }) => best);
}

function excerpt(text, patterns) {
  const any = new RegExp(`(${patterns.join("|")})`, "iu");
  const at = Math.max(0, text.search(any));
  const start = at > BEFORE ? text.lastIndexOf(" ", at - BEFORE) + 1 : 0;
  const space = text.indexOf(" ", at + AFTER);
  const end = space < 0 ? text.length : space;
  const pieces = text.slice(start, end).split(any);
  const marked = pieces.map((piece, k) => (k % 2 ? element("mark", piece) : piece));
  return element("p", start ? "… " : "", ...marked, end < text.length ? " …" : "");
}

function entry({ page, heading, address, text }, patterns) {
  const link = element("a", heading === page ? page : `${page}: ${heading}`);
  link.href = address;
  return element("li", link, excerpt(text, patterns));
}

function search(query) {
  const patterns = query.split(/\s+/).map(patternOf).filter(Boolean);
  const found = patterns.length ? ranked(patterns) : [];
  const summary = found.length ? `${found.length} found for “${query}”.` : `Nothing in the book has all the words of “${query}”.`;
  const list = element("ol", ...found.map((passage) => entry(passage, patterns)));
  document.getElementById("search-results").replaceChildren(element("p", summary), list);
  for (const field of document.querySelectorAll("input[name=q]")) field.value = query;
}

const asked = new URLSearchParams(location.search).get("q")?.trim();
if (asked) search(asked);
