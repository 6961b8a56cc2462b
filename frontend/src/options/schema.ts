import type { Limits } from "../ui/numbers";

/** The part of JSON Schema that pydantic writes for a class of options. */
export type JsonSchema = {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: (string | number)[];
  anyOf?: JsonSchema[];
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  advanced?: boolean;
  properties?: Record<string, JsonSchema>;
  required?: string[];
};

export type Option = JsonSchema & { name: string; needed: boolean };

/** Each property, with `X | None` read as X: an empty control stands for None. */
export function optionsOf(schema: JsonSchema): Option[] {
  return Object.entries(schema.properties ?? {}).map(([name, property]) => ({
    ...property.anyOf?.find(({ type }) => type !== "null"),
    ...property,
    name,
    needed: schema.required?.includes(name) ?? false,
    advanced: property.advanced || name === "seed",
  }));
}

export const limitsOf = (option: JsonSchema): Limits => ({
  whole: option.type === "integer",
  min: option.minimum,
  max: option.maximum,
  above: option.exclusiveMinimum,
  below: option.exclusiveMaximum,
});

const holdsPairs = (option: JsonSchema) => option.items?.type === "array";
const ARROW = /\s*(?:-+>|→|,|\t)\s*/;

/** One item a line, and a pair as "a -> b". */
export function listToText(value: unknown): string {
  const items = (value ?? []) as unknown[];
  return items.map((item) => (Array.isArray(item) ? item.join(" -> ") : item)).join("\n");
}

export function textToList(text: string, option: JsonSchema): unknown[] | undefined {
  const items = text
    .split(holdsPairs(option) ? "\n" : /[\n,\t]/)
    .map((item) => item.trim())
    .filter(Boolean);
  if (!items.length) return undefined;
  if (holdsPairs(option)) return items.map((item) => item.split(ARROW));
  // What is not a number goes on as text, so that the server can name it.
  const numeric = ["number", "integer"].includes(option.items?.type ?? "");
  return items.map((item) => (numeric && Number.isFinite(Number(item)) ? Number(item) : item));
}

export function listHint(option: JsonSchema): string {
  return holdsPairs(option) ? "One a line, as: from -> to" : "One a line, or with commas";
}
