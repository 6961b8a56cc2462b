/** Numbers as people type them. */

export type Limits = {
  whole?: boolean;
  min?: number;
  max?: number;
  above?: number;
  below?: number;
};

const GROUPED = /^-?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/;
const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** "1,000" is a thousand and "0,5" a half. NaN if it is no number. */
export function readNumber(typed: string): number {
  const text = typed.trim().replace("−", "-");
  const bare = GROUPED.test(text) ? text.replace(/[,'’\s]/g, "") : text.replace(",", ".");
  return PLAIN.test(bare) ? Number(bare) : Number.NaN;
}

/** For `setCustomValidity`: empty if the text is empty or will do. */
export function numberFault(typed: string, { whole, min, max, above, below }: Limits): string {
  if (!typed.trim()) return "";
  const value = readNumber(typed);
  const spelled = (limit: number) => limit.toLocaleString("en-GB", { maximumFractionDigits: 12 });
  if (!Number.isFinite(value)) return "Enter a number.";
  // Whoever types "1.000" for a count does not mean 1.
  if (whole && (!Number.isInteger(value) || /\.\d{3}/.test(typed)))
    return "Enter a whole number, such as 20 or 1,000.";
  if (min !== undefined && value < min) return `Enter at least ${spelled(min)}.`;
  if (max !== undefined && value > max) return `Enter at most ${spelled(max)}.`;
  if (above !== undefined && value <= above) return `Enter more than ${spelled(above)}.`;
  if (below !== undefined && value >= below) return `Enter less than ${spelled(below)}.`;
  return "";
}

/** A comma parts two numbers only before a space. */
export const splitNumbers = (text: string) => text.split(/[,;]?\s+|;|,$/).filter(Boolean);
