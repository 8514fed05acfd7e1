// Reading the numbers that a reader types, and writing numbers short enough for a cell.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const BRACKETS = { "[": "]", "(": ")", "{": "}" };

// Returns the numbers, or throws an Error whose message is meant for the reader.
function parseNumbers(typed) {
  let text = typed.replace(/[−–﹣－]/g, "-").trim();
  if (text && BRACKETS[text[0]] === text.at(-1)) text = text.slice(1, -1).trim();
  text = text.replace(/\s*[,;]$/, "");
  if (!text) throw new Error("Type some numbers, such as 3, 1, 7, 0.");

  const spaced = text.match(/\d+([\u00a0\u2009\u202f]\d{3})+(?!\d)/); // as some languages group their thousands
  if (spaced) throw new Error(`“${spaced[0]}” could be one number or several. Take out the space, or put a comma and a space.`);
  const tight = text.match(/[^\s;]*\d,\d[^\s;,]*/);
  if (tight && (/[\s;]/.test(text) || THOUSANDS.test(text))) {
    throw new Error(`“${tight[0]}” could be one number or several. Put a space after each comma, and write decimals as 1.5.`);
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
function fitted(text, most) {
  const number = Number(text.replace("≈", "").replaceAll("−", "-"));
  if (text.length <= most || !Number.isFinite(number)) return text;
  const forms = [];
  for (let digits = most; digits > 0; digits--) {
    if (Math.abs(number) < 10 ** digits) forms.push(String(Number(number.toPrecision(digits))));
    forms.push(number.toExponential(digits - 1));
  }
  const marked = forms.map((form) => `≈${tidy(form)}`);
  return marked.find((form) => form.length <= most) ?? marked.at(-1);
}
