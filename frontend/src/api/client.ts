import { QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { linkToken } from "../state/address";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** The server's own sentence, or one saying that it could not be reached. */
class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

const UNREACHABLE = "Edgewise cannot be reached. Check that it is still running, then try again.";

/** The server is down or restarting, so asking again may work. */
export function isOutage(error: unknown): boolean {
  return error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    const token = linkToken();
    if (token) request.headers.set("X-Edgewise-Link", encodeURIComponent(token));
  },
});

type Outcome<Data> = { data?: Data; error?: unknown; response: Response };

/** `await unwrap(api.GET(...))` gives the data, or throws an ApiError. */
export async function unwrap<Data>(call: Promise<Outcome<Data>>): Promise<Data> {
  const { data, error, response } = await call.catch((cause) => {
    // A broken connection is a TypeError, also when it breaks in the middle of the body.
    throw cause instanceof TypeError ? new ApiError(UNREACHABLE, 0) : cause;
  });
  if (response.ok) return data as Data;
  const detail = (error as { detail?: string } | undefined)?.detail;
  throw new ApiError(detail ?? `The server answered ${response.status}.`, response.status);
}

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // A laptop without a network still reaches its own server.
      networkMode: "always",
      retry: (_, error) => isOutage(error),
      retryDelay: (attempt) => Math.min(250 * 2 ** attempt, 3000),
      refetchOnWindowFocus: false,
    },
    mutations: { networkMode: "always" },
  },
});
