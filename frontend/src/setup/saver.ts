/**
 * Saves a study's edits in order, each as a change that the server merges with other tabs'.
 * Unsent edits outlast an outage, a reload and a visit to another page.
 */
import { api, isOutage, queryClient, type Schemas, unwrap } from "../api";
import type { Study } from "../start/upload";

type Settings = Pick<Study, "recipe" | "suggested" | "files">;
type Edit = { before: Partial<Settings>; after: Partial<Settings> };
type State = {
  saved: Study;
  unsent: Edit[];
  history: Edit[];
  offline: boolean;
  refusal?: Error;
};

const RETRY_MS = 500;
const savers = new Map<string, Saver>();
const otherTabs = new BroadcastChannel("edits");

otherTabs.onmessage = ({ data }) => savers.get(data)?.refresh();
addEventListener("beforeunload", (event) => {
  if ([...savers.values()].some(({ state }) => state.unsent.length)) event.preventDefault();
});

export function saverOf(study: Study): Saver {
  const saver = savers.get(study.id) ?? new Saver(study);
  savers.set(study.id, saver);
  return saver;
}

const settingsOf = ({ recipe, suggested, files }: Settings) => ({
  recipe,
  suggested,
  files,
});

/** The study as it will be once every edit is saved. */
export const withUnsent = ({ saved, unsent }: State): Study =>
  Object.assign({}, saved, ...unsent.map(({ after }) => after));

class Saver {
  state: State;
  private readonly listeners = new Set<() => void>();
  private readonly key: string;
  private outdated = false;
  private working?: Promise<void>;

  constructor(saved: Study) {
    this.key = `unsent edits of ${saved.id}`;
    const unsent = JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
    this.state = { saved, unsent, history: unsent, offline: false };
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  edit = (after: Partial<Settings>) => {
    const shown = withUnsent(this.state);
    const parts = Object.keys(after) as (keyof Settings)[];
    const edit = { before: Object.fromEntries(parts.map((part) => [part, shown[part]])), after };
    this.send(edit, [...this.state.history, edit]);
  };

  undo = () => {
    const last = this.state.history.at(-1);
    if (last)
      this.send({ before: last.after, after: last.before }, this.state.history.slice(0, -1));
  };

  /** Takes note of an upload, so that it can be undone. */
  added = (study: Schemas["Addition"]) => {
    this.set({
      history: [...this.state.history, { before: study.before, after: settingsOf(study) }],
    });
    this.announce();
    return this.refresh();
  };

  /** Resolves once every edit is saved and the study is up to date. */
  refresh = () => {
    this.outdated = true;
    return this.start();
  };

  private send(edit: Edit, history: Edit[]) {
    this.set({ unsent: [...this.state.unsent, edit], history, refusal: undefined });
    this.start();
  }

  private start() {
    this.working ??= this.work();
    return this.working;
  }

  /** One request at a time, so that no answer is older than the one before. */
  private async work() {
    while (this.state.unsent.length || this.outdated) {
      const [edit] = this.state.unsent;
      const rest = () => this.state.unsent.filter((other) => other !== edit);
      this.outdated = false;
      try {
        const saved = await this.ask(edit);
        this.set({ saved, unsent: rest(), offline: false });
        queryClient.setQueryData(["study", saved.id], saved);
        if (edit) this.announce();
      } catch (error) {
        if (isOutage(error)) {
          this.outdated = true;
          this.set({ offline: true });
          await new Promise((wake) => setTimeout(wake, RETRY_MS));
        } else {
          this.outdated ||= Boolean(edit);
          const history = this.state.history.filter((other) => other !== edit);
          this.set({ unsent: rest(), history, offline: false, refusal: error as Error });
        }
      }
    }
    this.working = undefined;
  }

  private ask(edit: Edit | undefined) {
    const params = { path: { study_id: this.state.saved.id } };
    return unwrap(
      edit
        ? api.POST("/api/studies/{study_id}/edits", { params, body: edit as Schemas["Edit"] })
        : api.GET("/api/studies/{study_id}", { params }),
    );
  }

  /** Finished fits follow the study's reference and names. */
  private announce() {
    otherTabs.postMessage(this.state.saved.id);
    for (const key of ["view", "analysis"]) queryClient.invalidateQueries({ queryKey: [key] });
  }

  private set(changes: Partial<State>) {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
    sessionStorage.removeItem(this.key);
    try {
      if (this.state.unsent.length) {
        sessionStorage.setItem(this.key, JSON.stringify(this.state.unsent));
      }
    } catch {
      // With its storage full, the browser still asks before the page is left.
    }
  }
}
