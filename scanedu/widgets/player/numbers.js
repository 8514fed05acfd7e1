// Reading the numbers that a reader types, and writing numbers short enough for a cell.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const BRACKETS = { "[": "]", "(": ")", "{": "}" };

// Returns the numbers, or throws an Error whose message is meant for the reader.
function parseNumbers(typed) {
  if (/\t *(\t|\r?\n|$)|(^|\n)\t|\d\s*\n\s*\n\s*\S/.test(typed) && !/[,;[]/.test(typed)) {
    throw new Error("A cell is blank. Put a number there, such as 0, or take the cell out.");
  }
  let text = typed.replace(/[−–﹣－]/g, "-").trim();
  if (text && BRACKETS[text[0]] === text.at(-1)) text = text.slice(1, -1).trim();
  text = text.replace(/\s*[,;]$/, "");
  if (!text) throw new Error("Type some numbers, such as 3, 1, 7, 0.");

  const spaced = text.match(/\d+([\u00a0\u2009\u202f]\d{3})+(?!\d)/); // as some languages group their thousands
  if (spaced) throw new Error(`“${spaced[0]}” could be one number or several. Take out the space, or put a comma and a space.`);
  const tight = text.match(/[^\s;]*\d,\d[^\s;,]*/);
  if (tight && (/[\s;]/.test(text) || THOUSANDS.test(text))) {
    const asOne = THOUSANDS.test(tight[0]) ? tight[0].replaceAll(",", "") : "a decimal as 1.5";
    throw new Error(`“${tight[0]}” could be one number or several. For one, write ${asOne}. For several, put a space after each comma.`);
  }
  return text.split(/\s*[,;]\s*|\s+/).map((word) => {
    if (!word) throw new Error("A number is missing beside a comma or semicolon.");
    if (!NUMBER.test(word)) throw new Error(`“${word}” is not a number. Separate numbers with commas or spaces.`);
    if (/^[+-]?0\d/.test(word)) throw new Error(`“${word}” looks like part of a longer number. Write 1000, not 1 000.`);
    if (Math.abs(Number(word)) > Number.MAX_SAFE_INTEGER) throw new Error(`“${word}” is too large. Stay below 9e15.`);
    return Number(word);
  });
}

// A recorded value is text as NumPy wrote it.
const recordedNumber = (text) => Number(text.replace("inf", "Infinity"));

// All of a number's digits. Fifteen hide the noise of binary fractions, as in 0.1 + 0.2.
function exactNumber(number) {
  const isTooLarge = Number.isFinite(number) && Math.abs(number) > Number.MAX_SAFE_INTEGER;
  const text = String(Number.isInteger(number) && !isTooLarge ? number : Number(number.toPrecision(15)));
  return (isTooLarge ? "≈" : "") + tidy(text);
}

const tidy = (text) => text.replace(/Infinity|inf/, "∞").replace("e+", "e").replaceAll("-", "−");

// NumPy's digits are kept, since it has integers that are too long for ours. A sum of floats pads with -0.0.
const exactRecorded = (text) => tidy(text.replace(/\.0$/, "").replace(/^-0$/, "0"));

// The text itself if it has at most that many characters, or if it is no number. Otherwise a shorter one, marked ≈.
// That keeps two digits at least, so a text that it would not shorten stays as it is.
function fitted(text, most) {
  const number = Number(text.replace("≈", "").replaceAll("−", "-"));
  if (text.length <= most || !Number.isFinite(number)) return text;
  const forms = [];
  for (let digits = Math.max(most, 2); digits > 1; digits--) {
    const notation = Math.abs(number) >= 1e15 || Math.abs(number) < 1e-3 ? "scientific" : "compact";
    const form = number.toLocaleString("en", { notation, maximumSignificantDigits: digits, useGrouping: false });
    forms.push(`≈${tidy(form.replace("E", "e").replace("K", "k").replace("B", "G"))}`);
  }
  const best = forms.find((form) => form.length <= most) ?? forms.at(-1);
  return best.length < text.length ? best : text;
}
