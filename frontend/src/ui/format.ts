/** With a true minus sign, and never "−0.00". */
export function decimal(value: number, digits = 2): string {
  const text = Math.abs(value).toFixed(digits);
  return value < 0 && Number(text) !== 0 ? `−${text}` : text;
}

/** As Python rounds: the number's exact value, with halves going to the even digit. */
function rounded(value: number, digits: Intl.NumberFormatOptions): string {
  const format = new Intl.NumberFormat("en-GB", {
    ...digits,
    roundingMode: "halfEven",
    useGrouping: false,
  });
  return format.format(value.toFixed(100) as `${number}`);
}

export const fixed = (value: number, digits: number) =>
  rounded(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const significant = (value: number, digits: number) =>
  rounded(value, { maximumSignificantDigits: digits });

/** An estimated probability, which is never rounded to a certainty. */
export function percent(probability: number): string {
  if (probability >= 0.995) return ">99%";
  if (probability < 0.005) return "<1%";
  return `${Math.round(100 * probability)}%`;
}

/** With commas between the thousands. */
export const grouped = (amount: number) => amount.toLocaleString("en-GB");

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

const LIST = new Intl.ListFormat("en-GB");

/** As in "a, b and c". */
export const listing = (names: string[]) => LIST.format(names);

export function dateTime(iso: string): string {
  return new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

const LONGEST_LABEL = 32;
const KEPT_END = 11;

/** A name to draw, without its middle if it is long. views/graph/labels.py does the same. */
export function shortened(name: string): string {
  const letters = [...name];
  if (letters.length <= LONGEST_LABEL) return name;
  return letters
    .toSpliced(LONGEST_LABEL - KEPT_END - 1, letters.length - LONGEST_LABEL + 1, "…")
    .join("");
}

/** Sorts CD8 before CD45. */
export const byName = new Intl.Collator("en-GB", { numeric: true }).compare;

/** "partial_correlation" becomes "Partial correlation". */
export function sentenceCase(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** An expected count. */
export const roughly = (value: number) => fixed(value, value < 10 ? 1 : 0);
