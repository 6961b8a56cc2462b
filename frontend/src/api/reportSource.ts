import { Unavailable } from "../ui/feedback";
import type { FitName, Source } from "./source";

const NOT_STORED = "This is not in the offline file. The study’s owner can open it in Edgewise.";

type Fields = Record<string, unknown>;
type Answers = Record<string, { question: Fields; answer: unknown }[]>;

/** What edgewise.exports.report writes into the file. */
export type Report = {
  title: string | null;
  view: string;
  fits: FitName[];
  views: Record<string, Answers>;
  /** By population of the first fit. */
  own_views: Record<string, Answers>;
  analyses: Record<string, Fields>;
  methods: Source["methods"];
};

export async function unpackReport(base64: string): Promise<Report> {
  const bytes = Uint8Array.from(atob(base64.trim()), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(text).json();
}

/** Stored questions also spell out the defaults that the page leaves to the server. */
function answers(stored: Fields, asked: object): boolean {
  return Object.entries(asked).every(
    ([name, value]) => value == null || JSON.stringify(stored[name]) === JSON.stringify(value),
  );
}

export function reportSource(report: Report): Source {
  return {
    access: "report",
    async view(fitId, name, asked) {
      const { population, ...rest } = asked as { population?: string };
      const own = population === undefined ? undefined : report.own_views[population];
      const found = (own ?? report.views[fitId])?.[name]?.find(({ question }) =>
        answers(question, own ? rest : asked),
      );
      if (!found) throw new Unavailable(NOT_STORED);
      return found.answer;
    },
    holds: (fitId, name, population) =>
      Boolean((population ? report.own_views[population] : report.views[fitId])?.[name]?.length),
    async analysis(fitId, name) {
      const answer = report.analyses[fitId]?.[name];
      if (!answer) return null;
      return { status: "done", stage: "", fraction: 1, error: null, question: null, answer };
    },
    export: () => Promise.reject(new Unavailable(NOT_STORED)),
    methods: report.methods,
  };
}
