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

function shortNumber(number) {
  const plain = String(Number(number.toPrecision(Number.isInteger(number) ? 16 : 4)));
  const text = plain.length <= 7 || !Number.isFinite(number) ? plain : number.toExponential(1).replace("e+", "e");
  return text.replace("Infinity", "∞").replace("-", "−");
}

const shortRecorded = (text) => shortNumber(recordedNumber(text));
